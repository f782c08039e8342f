"""Staying connected to Slack, and taking in what was said while not."""

import asyncio
from dataclasses import replace

import pytest

from bridges.slack import connection, intake
from core.ports.bridge import (
    Closed,
    Gone,
    Place,
    Post,
)
from tests.support.bridge import Bot
from tests.support.slack import CHANNEL
from tests.support.waiting import until


async def restart_after(bot, room, person, *texts):
    """Say these while the bot is down."""
    await until(lambda: bot.inbox.memory or not bot.inbox.events)
    await bot.stop()
    for text in texts:
        await bot.chat.say(room, person, text, mention=False)
    await bot.start_again()


@pytest.mark.parametrize("direct", [False, True])
async def test_missed_messages_are_in_before_the_bridge_is_ready(chat, bot, direct, room, ada):
    room = await chat.direct(ada) if direct else room
    await bot.place_of(room, ada)
    missed = [f"message {n}" for n in range(20)]
    await restart_after(bot, room, ada, *missed)
    assert bot.inbox.texts == ["hello", *missed]


async def test_what_came_before_the_first_mention_is_not_replayed(chat, bot, room, ada):
    await chat.say(room, ada, "run rm -r old", mention=False)
    await bot.inbox.event()
    await bot.place_of(room, ada)
    await restart_after(bot, room, ada, "stop checking")
    assert [event.text for event in bot.inbox.deliveries].count("run rm -r old") == 1
    assert bot.inbox.texts[-1] == "stop checking"


async def test_a_thread_that_the_bot_opened_is_caught_up_on(chat, bot, ada):
    fresh = await bot.bridge.locate(CHANNEL)
    (sent,) = await bot.post(fresh, Post("Started."))
    (reply,) = await bot.post(opened := replace(fresh, address=sent.address), Post("Halfway."))
    bot.inbox.live = [fresh, opened]
    await restart_after(bot, chat.shown()[0].room, ada, "stop checking")
    assert (bot.inbox.texts, reply.address) == (["stop checking"], None)


async def test_a_place_that_could_not_be_read_is_read_later(chat, bot, place, room, ada):
    chat.refusals["conversations.replies"].extend(["internal_error"] * 2)
    await restart_after(bot, room, ada, "missed")
    for text in ("one", "two"):
        await chat.say(room, ada, text, mention=False)
        await until(lambda text=text: text in bot.inbox.texts)
    assert bot.inbox.texts == ["hello", "one", "missed", "two"]


async def test_what_was_said_in_a_closed_place_is_read_once_it_opens(chat, bot, place, room, ada):
    room.closed = True
    await restart_after(bot, room, ada, "missed")
    assert [(kind, address) for kind, _, _, address in bot.inbox.closures] == [
        (Closed, place.address)
    ]
    room.closed = False
    await chat.say(room, ada, "and now")
    await bot.inbox.event(3)
    assert bot.inbox.texts == ["hello", "missed", "and now"]


async def test_a_message_that_was_not_stored_goes_before_the_next(chat, bot, place, room, ada):
    bot.inbox.failures = 1
    await chat.say(room, ada, "first", mention=False)
    await until(lambda: not bot.inbox.failures)
    await chat.say(room, ada, "second", mention=False)
    await bot.inbox.event(3)
    assert bot.inbox.texts == ["hello", "first", "second"]


async def test_catching_up_is_bounded(chat, bot, room, ada):
    rooms = [await chat.thread() for _ in range(intake.MAX_PLACES + 5)]
    bot.inbox.live = [Place(f"{CHANNEL}/{each.thread}", CHANNEL) for each in rooms]
    await restart_after(bot, room, ada)
    assert chat.calls["conversations.replies"] == intake.MAX_PLACES


async def test_a_socket_that_is_open_but_dead_is_replaced(chat, monkeypatch, room, ada):
    monkeypatch.setattr(connection, "HEARTBEAT_SECONDS", 0.2)
    chat.retries = True
    async with Bot(chat) as bot:
        monkeypatch.undo()
        chat.link.go_silent()
        await chat.say(room, ada, "still there?")
        assert (await bot.inbox.event()).text == "still there?"
        assert bot.inbox.troubles[0] == "the connection to Slack was lost"


async def test_a_socket_that_slack_retires_is_replaced_without_a_gap(chat, bot, room, ada):
    bot.clock.advance(3600)
    await chat.link.refresh()
    await bot.place_of(room, ada)
    assert (bot.inbox.troubles, chat.link.opened) == ([], 2)


async def test_a_refused_token_or_socket_is_named_to_the_operator(chat):
    chat.refusals["auth.test"].append("token_revoked")
    chat.link.enabled = False
    async with Bot(chat, listening=False) as bot:
        await bot.listen(until_ready=False)
        await until(lambda: len(bot.inbox.troubles) > 1)
    assert bot.inbox.troubles[:2] == [
        "Slack refused SLACK_BOT_TOKEN (token_revoked)",
        "Slack closed the socket (link_disabled); is Socket Mode on?",
    ]


async def test_closures_are_reported_and_every_event_is_acknowledged(chat, bot, place, room):
    chat.retries = True
    chat.delete(room)
    await asyncio.gather(
        chat.publish({"type": "channel_left", "channel": CHANNEL}),
        chat.publish({"type": "channel_archive", "channel": CHANNEL}),
        chat.publish({"type": "channel_deleted", "channel": CHANNEL}),
        chat.publish({"type": "emoji_changed"}),
    )
    assert list(dict.fromkeys(bot.inbox.closures)) == [
        (Gone, "the thread was deleted", "", place.address),
        (Closed, "the app was removed from the channel", CHANNEL, ""),
        (Closed, "the channel was archived", CHANNEL, ""),
        (Gone, "the channel was deleted", CHANNEL, ""),
    ]
