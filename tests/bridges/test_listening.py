"""What `listen` owes the engine, over each transport of each platform."""

from contextlib import suppress

import pytest

from bridges.revocation import TOKEN_CHECK_SECONDS
from core.ports.bridge import TokenRefused
from tests.support.bridge import Bot
from tests.support.chat import stand_in
from tests.support.clock import FakeClock
from tests.support.waiting import until

TRANSPORTS = {
    "slack by socket": ("slack", {}),
    "slack by webhook": ("slack", {"http": True}),
    "telegram by polling": ("telegram", {}),
    "telegram by webhook": ("telegram", {"http": True}),
    "discord": ("discord", {}),
    "google_chat by webhook": ("google_chat", {}),
    "google_chat by Pub/Sub": ("google_chat", {"pull": True}),
}


@pytest.fixture(params=TRANSPORTS)
async def chat(request):
    name, options = TRANSPORTS[request.param]
    async with stand_in(name, **options) as chat:
        chat.retries = False  # Slack's may all come while the database is down
        yield chat
    assert chat.violations == []


async def fail_to_store(bot, room, person, text):
    bot.inbox.unstorable.add(text)
    await bot.chat.say(room, person, text)
    await until(lambda: text in [said.text for said in bot.inbox.deliveries])


async def say_later(bot, rooms, person):
    """Some transports hold these back behind the failed message, and others store them."""
    texts = [f"later {number}" for number in range(len(rooms))]
    for room, text in zip(rooms, texts, strict=True):
        await bot.chat.say(room, person, text)
    with suppress(TimeoutError):
        await until(lambda: set(texts) <= set(bot.inbox.texts), within=0.2)
    return texts


async def has_all(bot, texts):
    await until(lambda: len(bot.inbox.texts) >= len(texts))
    return sorted(bot.inbox.texts) == sorted(texts)


@pytest.mark.parametrize("where", ["a conversation", "a new thread", "a new direct chat"])
async def test_listening_again_brings_what_could_not_be_stored(chat, bot, room, ada, place, where):
    here = room
    if where != "a conversation":
        here = await (chat.thread() if where == "a new thread" else chat.direct(ada))
    await fail_to_store(bot, here, ada, "stop checking")
    later = await say_later(bot, [here, room, await chat.thread()], ada)
    await bot.stop_listening()
    bot.inbox.unstorable.clear()
    await bot.listen()
    assert await has_all(bot, ["hello", "stop checking", *later])


async def test_no_cursor_passes_what_could_not_be_stored(chat, bot, room, ada, place):
    await fail_to_store(bot, room, ada, "stop checking")
    later = await say_later(bot, [room, await chat.thread()], ada)
    await bot.stop()
    bot.inbox.unstorable.clear()
    await bot.start_again()
    assert await has_all(bot, ["hello", "stop checking", *later])


async def test_a_revoked_token_is_reported(chat):
    chat.revoked = True
    async with Bot(chat, listening=False) as bot:
        with pytest.raises(TokenRefused) as caught:
            await bot.bridge.listen(bot.inbox)
    assert bot.inbox.troubles == [str(caught.value)]


async def test_a_token_that_is_revoked_while_listening_is_reported(chat):
    async with Bot(chat, clock=FakeClock()) as bot:
        chat.revoked = True
        if chat.name != "slack":  # whose socket has a token of its own, and stays open
            await chat.drop_connection()

        def refusals():
            bot.clock.advance(TOKEN_CHECK_SECONDS)
            return [error for error in bot.crashes if isinstance(error, TokenRefused)]

        assert str((await until(refusals))[0]) in bot.inbox.troubles
