"""Posting to Google Chat: once, in its thread, in its own markup."""

import asyncio

import pytest

from bridges.google_chat.render import render
from core.ports.bridge import (
    Button,
    Closed,
    Gone,
    Mention,
    Post,
    RetryAfter,
    Section,
)
from tests.support import google_chat_reading as reading
from tests.support.chat import Fault
from tests.support.google_chat_auth import ApiError


async def test_the_first_post_to_a_space_opens_a_thread_even_if_its_reply_is_lost(chat, bot):
    space = await bot.bridge.locate("team")
    chat.faults.append(Fault.LOST_REPLY)
    (sent,) = await bot.post(space, Post("Started."))
    (post,) = chat.posts
    assert sent.address == post.raw["thread"]["name"]


async def test_a_post_is_not_repeated_once_google_has_forgotten_the_request(chat, bot, place):
    (part,) = bot.bridge.render(Post("Done."))
    await bot.bridge.send(place, part, "outbox-1", None)
    chat.requests.clear()
    again = await bot.bridge.send(place, part, "outbox-1", 0.0)
    assert len(chat.posts) == 1
    await bot.bridge.delete(place, again.ref)
    assert chat.shown() == []


async def test_only_a_post_without_a_ping_or_a_thread_is_silent(chat, bot, place, ada):
    direct = await bot.place_of(await chat.direct(ada), ada)
    await bot.post(direct, Post("Still running."))
    await bot.post(direct, Post("Done.", pings=(Mention(ada.id, "Ada"),)))
    await bot.post(place, Post("In a thread."))
    await bot.post(await bot.bridge.locate("team"), Post("Opening a thread."))
    assert [post.raw["silent"] for post in chat.posts] == [True, False, False, False]


@pytest.mark.parametrize("status", [400, 403, 404])
async def test_a_post_arrives_where_google_allows_no_silence(chat, bot, ada, status):
    room = await chat.direct(ada)
    place = await bot.place_of(room, ada)
    chat.silence_refusal = status
    chat.writes_a_minute = 3  # so only the first post may be tried twice
    await bot.post(place, Post("One"))
    await bot.post(place, Post("Two"))
    assert [post.text for post in chat.shown(room)] == ["One", "Two"]


@pytest.mark.parametrize("status", [403, 404])
async def test_a_refusal_that_covers_the_whole_space_is_no_deletion(chat, bot, place, status):
    chat.refusal = ApiError(status, "Permission denied, or it does not exist.")
    with pytest.raises(Closed) as caught:
        await bot.post(place, Post("Anyone?"))
    assert not isinstance(caught.value, Gone)


async def test_posts_sent_at_once_all_arrive(chat, bot, place):
    await asyncio.gather(*(bot.post(place, Post(f"Post {n}")) for n in range(8)))
    assert sorted(post.text for post in chat.posts) == [f"Post {n}" for n in range(8)]


@pytest.mark.parametrize(
    "refusal",
    [
        ApiError(403, "Google Chat API has not been used in project 1 before or it is disabled."),
        ApiError(404, "Google Chat app not found. To create a Chat app, configure it."),
    ],
)
async def test_a_fault_in_the_project_ends_no_conversation(chat, bot, place, refusal):
    chat.refusal = refusal
    with pytest.raises(RetryAfter, match=str(refusal)):
        await bot.post(place, Post("Anyone?"))


async def test_an_edit_in_a_closed_space_is_refused(chat, bot, ada):
    room = await chat.direct(ada)
    place = await bot.place_of(room, ada)
    (sent,) = await bot.post(place, Post("Started."))
    room.closed = True
    with pytest.raises(Closed):
        await bot.bridge.edit(place, sent.ref, bot.bridge.render(Post("Ended."))[0])


async def test_folded_text_is_in_collapsed_sections_and_the_buttons_are_not(chat, bot, place):
    folded = (Section("Details", "a <b> & **c**"), Section("Progress notes", "one\ntwo"))
    await bot.post(place, Post("Summary", folded, buttons=(Button("Stop", "stop"),)))
    (post,) = chat.posts
    assert post.text == "Summary\nDetails\na <b> & c\nProgress notes\none\ntwo"
    assert [each.get("collapsible") for each in reading.sections(post.raw)] == [True, True, None]


async def test_a_post_past_the_size_and_widget_limits_is_split(chat, bot, place):
    words = [f"語{n:05}" for n in range(5000)]
    folded = tuple(Section(f"Part {n}", f"note{n}") for n in range(120))
    await bot.post(place, Post(" ".join(words), folded))
    shown = " ".join(post.text for post in chat.posts).split()
    assert [word for word in shown if word.startswith("語")] == words
    assert [word for word in shown if word.startswith("note")] == [each.text for each in folded]


@pytest.mark.parametrize(
    ("markdown", "seen"),
    [
        ("one\ntwo", "one\ntwo"),
        ("- a\n- b\n\n7. c\n8. d", "• a\n• b\n7. c\n8. d"),
        (
            r"2 \* 3 \* 4, \_x\_, a_b, \~\~y\~\~, &amp;lt; <b>",
            "2 * 3 * 4, _x_, a_b, ~~y~~, &lt; <b>",
        ),
        ("\\# one\n\\- two\n\\===", "# one\n- two\n==="),
        ("`` `date` `` and\n\n````\n```\n````", "`date` and\n```"),
        ("```\nsort <users/list >out\n```", "sort <users/list >out"),
        ("Look\\![here](https://example.com/a_(b))", "Look!here"),
    ],
)
def test_text_is_read_as_it_was_meant(markdown, seen):
    (part,) = render(Post(markdown))
    assert reading.read(part.message(""), {}) == seen


def test_neither_form_of_mention_survives_in_text_or_code():
    shouts = '<users/all> <chat-user data-user="users/all"> <users/7>'
    (part,) = render(Post(f"{shouts} `{shouts}`\n\n```\n{shouts}\n```"))
    assert reading.mentioned(part.message("")) == []
