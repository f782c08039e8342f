"""Google Chat's stand-in, as a classic app unless a test names one of `APPS`."""

import pytest

from tests.bridges.google_chat.helpers import APPS
from tests.support.bridge import Bot
from tests.support.clock import FakeClock
from tests.support.google_chat import StandIn


@pytest.fixture
async def chat(request):
    async with StandIn(**APPS[getattr(request, "param", "classic")]) as chat:
        yield chat
    assert chat.violations == []


@pytest.fixture
async def bot(chat):
    async with Bot(chat, clock=FakeClock()) as bot:
        yield bot


@pytest.fixture
def ada(chat):
    return chat.person("Ada", "Europe/Berlin")
