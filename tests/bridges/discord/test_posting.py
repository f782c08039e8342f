"""Posting to Discord: once, in threads of any state, in its own markup."""

import pytest

from bridges.discord.render import render
from core.ports.bridge import (
    BadRequest,
    Closed,
    Mention,
    OutcomeUnknown,
    Post,
    RetryAfter,
    Section,
)
from tests.support.chat import Fault
from tests.support.discord_api import NONCE_SECONDS, RETRY_SECONDS, SILENT

(RUNNING,) = render(Post("Still running."))


async def lose_the_reply(chat, bot, place, key):
    chat.faults.append(Fault.LOST_REPLY)
    with pytest.raises(OutcomeUnknown):
        await bot.bridge.send(place, RUNNING, key, None)
    return bot.clock.now()


async def test_after_the_nonce_has_lapsed_history_finds_the_post(chat, bot, clock, room, place):
    since = await lose_the_reply(chat, bot, place, "7")
    await bot.stop()
    clock.advance(NONCE_SECONDS + 1)
    await bot.start_again()
    sent = await bot.bridge.send(place, RUNNING, "7", since)
    assert len(chat.shown(room)) == 1
    await bot.bridge.delete(place, sent.ref)
    assert chat.shown(room) == []


async def test_the_same_words_in_history_are_not_the_missing_post(
    chat, bot, clock, room, ada, place
):
    await bot.bridge.send(place, RUNNING, "6", None)
    since = clock.now()
    await chat.say(room, ada, RUNNING.content, mention=False)
    clock.advance(NONCE_SECONDS + 1)
    await bot.bridge.send(place, RUNNING, "7", since)
    assert len(chat.shown(room)) == 2


async def test_a_post_deleted_before_the_retry_stays_deleted(chat, bot, place):
    since = await lose_the_reply(chat, bot, place, "7")
    del chat.messages[chat.posts.pop().id]
    sent = await bot.bridge.send(place, RUNNING, "7", since)
    await bot.bridge.edit(place, sent.ref, RUNNING)
    assert chat.posts == []


async def test_a_rate_limit_is_left_to_the_outbox(chat, bot, place):
    chat.faults.append(Fault.RATE_LIMIT)
    with pytest.raises(RetryAfter) as caught:
        await bot.post(place, Post("Hello"))
    assert (caught.value.seconds, chat.posts) == (RETRY_SECONDS, [])


@pytest.mark.parametrize("pause", [0, NONCE_SECONDS + 1])
async def test_a_request_in_a_channel_opens_one_thread_however_often_it_is_tried(
    chat, bot, clock, ada, pause
):
    await chat.slash(chat.general, ada, "run make *")
    command = await bot.inbox.event()
    assert (command.whole_channel, command.place.channel) == (True, chat.general.channel)
    assert command.may_hide_threads
    since = await lose_the_reply(chat, bot, command.place, "7")
    clock.advance(pause)
    chat.faults.extend([None, Fault.RATE_LIMIT] if not pause else [Fault.RATE_LIMIT])
    with pytest.raises(RetryAfter):
        await bot.bridge.send(command.place, RUNNING, "7", since)
    sent = await bot.bridge.send(command.place, RUNNING, "7", since)

    starter, answer = chat.posts
    assert starter.room is chat.general
    assert starter.text.startswith("Ada: run make *")
    assert sent.address == answer.room.thread == starter.id
    await chat.say(answer.room, ada, "stop checking", mention=False)
    await chat.reply(chat.general, ada, "and this", to=starter.id)
    await bot.inbox.event(3)
    assert {said.place.address for said in bot.inbox.events[1:]} == {sent.address}


async def test_an_archived_thread_is_reopened_and_ends_nothing(chat, bot, room, ada, place):
    chat.set_thread(room, archived=True)
    (sent,) = await bot.post(place, Post("Started."))
    chat.set_thread(room, archived=True)
    await bot.bridge.edit(place, sent.ref, RUNNING)
    assert [post.text for post in chat.shown(room)] == ["Still running."]
    chat.set_thread(room, archived=True)
    await bot.bridge.delete(place, sent.ref)
    chat.set_thread(room, archived=True)
    assert await bot.place_of(room, ada) == place
    assert (chat.shown(room), bot.inbox.closures) == ([], [])


async def test_a_locked_thread_is_closed(chat, bot, room, place):
    (sent,) = await bot.post(place, Post("Started."))
    chat.set_thread(room, archived=True, locked=True)
    with pytest.raises(Closed, match="locked") as posting:
        await bot.post(place, Post("Done."))
    with pytest.raises(Closed, match="locked") as editing:
        await bot.bridge.edit(place, sent.ref, RUNNING)
    assert posting.type is editing.type is Closed


async def test_only_the_part_with_the_ping_makes_a_sound(chat, bot, ada, place):
    await bot.post(place, Post("word " * 500, pings=(Mention(ada.id, "Ada"),)))
    heard = [(post.pinged, bool(post.raw["flags"] & SILENT)) for post in chat.posts]
    assert heard == [([ada.id], False), ([], True)]


async def test_a_target_may_be_pasted_as_discord_gives_it(chat, bot, room, place):
    id = room.thread
    for target in (f" {id} ", f"<#{id}>", f"https://discord.com/channels/{chat.guild}/{id}"):
        assert await bot.bridge.locate(target) == place
    with pytest.raises(BadRequest, match="takes no messages"):
        await bot.bridge.locate(chat.forum.channel)
    with pytest.raises(BadRequest, match="cannot write to 12345"):
        await bot.bridge.locate("12345")


@pytest.mark.parametrize(
    ("markdown", "content"),
    [
        ("[14:32 UTC](time:1798209120)", "<t:1798209120:t>"),
        ("[Fri 25 Dec 14:32 CET](time:1798209120)", "<t:1798209120:f>"),
        ("**a** _b_ ~~c~~ `d_e`", "**a** *b* ~~c~~ `d_e`"),
        ("a_b_c || d <t:1:R>", r"a\_b\_c \|\| d \<t:1:R>"),
        ("-# small\n1\\. one", "\\-# small\n1\\. one"),
        ("see https://example.com/a_b_c.", "see <https://example.com/a_b_c>."),
        ("[docs](https://example.com/a_(b))", "[docs](<https://example.com/a_%28b%29>)"),
        ("`` `date` ``", "`` `date` ``"),
        ("````\na ``` b\n````", "```\na ``\u200b` b\n```"),
        ("> ```\n> a\n> ```", "```\na\n```"),
    ],
)
def test_markdown_is_written_in_discords_dialect(markdown, content):
    assert [part.content for part in render(Post(markdown))] == [content]


def test_sections_are_titled_and_the_footer_is_small_print():
    (part,) = render(Post("Done.", (Section("Details", "40 tables"),), footer="One\nTwo"))
    assert part.content == "Done.\n\n**Details**\n40 tables\n\n-# One\n-# Two"
