"""Telegram's stand-in, and a way to speak through it."""

import pytest

from tests.support.telegram import StandIn
from tests.support.waiting import until


@pytest.fixture
async def chat():
    async with StandIn() as chat:
        yield chat
    assert chat.violations == []


@pytest.fixture
def heard(chat, bot, ada):
    """Type something, and get the event that it made, or None."""

    async def heard(room, text=None, **fields):
        before = len(bot.inbox.events)
        if text is None:
            chat.write(room, ada, **fields)
        else:
            await chat.say(room, ada, text, mention=False, **fields)
        await until(lambda: not chat.pending)
        return next(iter(bot.inbox.events[before:]), None)

    return heard
