"""Fixtures that build on `chat`, the stand-in that each test module chooses."""

import pytest

from bridges.slack import directory, inbound, intake
from tests.support.bridge import Bot


@pytest.fixture(autouse=True)
def patient_lookups(monkeypatch):
    """A loaded machine is not a slow Slack."""
    for module in (directory, inbound, intake):
        monkeypatch.setattr(module, "LOOKUP_SECONDS", 30)


@pytest.fixture
async def bot(chat):
    async with Bot(chat) as bot:
        yield bot


@pytest.fixture
def ada(chat):
    return chat.person("Ada", "America/Los_Angeles")


@pytest.fixture
async def room(chat):
    return await chat.thread()


@pytest.fixture
async def place(bot, room, ada):
    return await bot.place_of(room, ada)
