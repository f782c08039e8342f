"""Slack's stand-in, and a bridge on an injected clock."""

import pytest

from tests.support.bridge import Bot
from tests.support.clock import FakeClock
from tests.support.slack import StandIn


@pytest.fixture
async def chat():
    async with StandIn() as chat:
        chat.retries = False  # Slack's come a minute late
        yield chat
    assert chat.violations == []


@pytest.fixture
async def bot(chat):
    async with Bot(chat, clock=FakeClock()) as bot:
        yield bot
