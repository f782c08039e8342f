"""What the Discord test files share."""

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
def ada(chat):
    return chat.person("Ada")


@pytest.fixture
async def bot(chat, clock):
    async with Bot(chat, clock=clock) as bot:
        yield bot


@pytest.fixture
async def room(chat):
    return await chat.thread()


@pytest.fixture
async def place(bot, room, ada):
    return await bot.place_of(room, ada)
