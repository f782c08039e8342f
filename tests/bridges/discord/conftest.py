"""Discord's ids hold the time, so its stand-in and the bridge share one injected clock."""

import pytest

from tests.support.bridge import Bot
from tests.support.clock import FakeClock
from tests.support.discord import StandIn


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
async def chat(clock):
    async with StandIn(clock.now) as chat:
        yield chat
    assert chat.violations == []


@pytest.fixture
async def bot(chat, clock):
    async with Bot(chat, clock=clock) as bot:
        yield bot
