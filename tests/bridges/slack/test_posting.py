"""Posting to Slack: once, in its thread, in its own markup."""

import time

import pytest

from bridges.slack import working
from core.ports.bridge import (
    BadRequest,
    Closed,
    Gone,
    OutcomeUnknown,
    Post,
    Section,
    TokenRefused,
)
from tests.support.chat import Fault
from tests.support.waiting import until


@pytest.mark.parametrize("mishap", [None, "lost reply", "failed removal"])
async def test_a_deleted_root_leaves_no_post_in_the_channel(chat, bot, place, mishap, room):
    chat.delete(room)
    (part,) = bot.bridge.render(Post("The build is green."))
    if mishap == "lost reply":
        chat.faults.append(Fault.LOST_REPLY)
    if mishap == "failed removal":
        chat.refusals["chat.delete"].append("ratelimited")
    if mishap:
        with pytest.raises(OutcomeUnknown):
            await bot.bridge.send(place, part, "key", None)
    with pytest.raises(Gone, match="thread was deleted"):
        await bot.bridge.send(place, part, "key", time.time() if mishap else None)
    assert [post.deleted for post in chat.posts] == [True]


async def test_a_thread_outlives_a_root_that_became_a_tombstone(chat, bot, room, ada, place):
    await chat.delete_root_only(room)
    await bot.stop()
    await chat.say(room, ada, "still here", mention=False)
    await bot.start_again()
    await bot.post(place, Post("Done."))
    assert (bot.inbox.texts, bot.inbox.closures) == (["hello", "still here"], [])
    assert [post.text for post in chat.shown(room)] == ["Done."]


async def test_a_lost_post_is_found_beyond_the_first_page(chat, bot, place, room, ada):
    for _ in range(20):
        chat.write(room, ada, "chatter")
    (part,) = bot.bridge.render(Post("The build is green."))
    first = await bot.bridge.send(place, part, "key", None)
    assert await bot.bridge.send(place, part, "key", time.time()) == first


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("is_archived", Closed),
        ("channel_not_found", Closed),
        ("not_in_channel", Closed),
        ("restricted_action_thread_locked", Closed),
        ("token_revoked", TokenRefused),
        ("internal_error", OutcomeUnknown),
        ("msg_too_long", BadRequest),
    ],
)
async def test_slacks_refusals_are_translated(chat, bot, place, code, kind):
    chat.refusals["chat.postMessage"].append(code)
    with pytest.raises(kind, match=code) as caught:
        await bot.post(place, Post("Hello"))
    assert caught.type is kind


@pytest.mark.parametrize("answered", [True, False])
async def test_a_thread_has_a_status_while_it_is_worked_on(chat, bot, room, place, answered):
    for _ in range(3):
        await bot.bridge.show_working(place)
    await until(lambda: bot.clock.next_alarm() == working.LAPSE_SECONDS)
    assert (chat.statuses, chat.reactions) == ({room.thread: "is working…"}, set())
    if answered:
        await bot.post(place, Post("Done."))
    else:
        bot.clock.advance(working.LAPSE_SECONDS)
    await until(lambda: chat.statuses == {room.thread: ""})
    assert chat.calls["assistant.threads.setStatus"] == 2


@pytest.mark.parametrize("direct", [True, False])
@pytest.mark.parametrize("answered", [True, False])
async def test_without_a_status_the_message_gets_a_reaction(chat, bot, room, ada, answered, direct):
    place = await bot.place_of(await chat.direct(ada) if direct else room, ada)
    chat.refusals["assistant.threads.setStatus"].append("method_deprecated")
    for _ in range(3):
        await bot.bridge.show_working(place)
    await until(lambda: chat.reactions and bot.clock.next_alarm() == working.LAPSE_SECONDS)
    if answered:
        await bot.post(place, Post("Done."))
    else:
        bot.clock.advance(working.LAPSE_SECONDS)
    await until(lambda: not chat.reactions)
    assert chat.calls["reactions.add"] == 1


async def test_text_shows_as_written_with_times_in_the_readers_zone(chat, bot, place):
    text = "2 \\*3\\* **bo**ld `` a`b `` at [14:32 UTC](time:1798209120)\n\n````\n```\n````"
    footer = "\\*not bold\\* snake_case_name · [Fri 1 Jan 09:00 UTC](time:1798794000)"
    await bot.post(place, Post(text, (Section("Details", "More"),), footer))
    (post,) = chat.shown()
    assert post.text.splitlines() == [
        "2 *3* bold a`b at 14:32 UTC",
        "```",
        "Details",
        "More",
        "*not bold* snake_case_name · Fri 1 Jan 09:00 UTC",
    ]
    body, details, small_print = post.raw["blocks"]
    assert body["elements"][0]["elements"][-1]["timestamp"] == 1798209120
    assert details["default_collapsed"]
    assert "<!date^1798794000^{date_short_pretty} {time}|" in small_print["elements"][0]["text"]
    assert "<!date^1798209120^{time}|14:32 UTC>" in post.raw["text"]


async def test_ten_calls_go_at_once_and_then_one_a_second(bot, place):
    assert all(window.calls >= 10 for window in bot.bridge.windows(place))
    rates = [
        window.calls / window.seconds for window in bot.bridge.windows(place) if window.per_channel
    ]
    assert min(rates) == 1
