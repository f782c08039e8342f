"""Google Chat's events and posts, as a classic app and as an add-on."""

import asyncio

import pytest

from bridges.google_chat.render import render
from core.seams.bridge import (
    MAX_FILE_BYTES,
    BadRequest,
    Button,
    Gone,
    Mention,
    Post,
    RetryAfter,
    Said,
    Section,
)
from tests.support import google_chat_reading as reading
from tests.support.bridge import Bot
from tests.support.chat import Fault, File, Room
from tests.support.clock import FakeClock
from tests.support.google_chat import TEAM, StandIn
from tests.support.google_chat_auth import ApiError
from tests.support.waiting import until

APPS = {
    "classic": {},
    "classic by URL": {"url_audience": True},
    "classic by Pub/Sub": {"pull": True},
    "add-on": {"add_on": True},
    "add-on by Pub/Sub": {"add_on": True, "pull": True},
}
every_app = pytest.mark.parametrize("chat", APPS, indirect=True)
both_shapes = pytest.mark.parametrize("chat", ["classic", "add-on"], indirect=True)


@pytest.fixture
async def chat(request):
    async with StandIn(**APPS[getattr(request, "param", "classic")]) as chat:
        chat.ada = chat.person("Ada", "Europe/Berlin")
        chat.room = await chat.thread()
        yield chat
    assert chat.violations == []


@pytest.fixture
async def bot(chat):
    async with Bot(chat, clock=FakeClock()) as bot:
        yield bot


@pytest.fixture
async def place(chat, bot):
    return await bot.place_of(chat.room, chat.ada)


@every_app
async def test_a_button_posted_before_any_event_works_and_tells_the_zone(chat):
    async with Bot(chat, listening=False) as bot:
        place = await bot.bridge.locate(chat.room.thread)
        await bot.post(place, Post("Started.", buttons=(Button("Cancel", "cancel:7"),)))
        await bot.listen()
        bot.inbox.answer = "Stopped."
        await chat.press(chat.posts[0], "Cancel", chat.ada)
        press = await bot.inbox.event()
        assert (press.action, press.sender.zone) == ("cancel:7", "Europe/Berlin")
        assert (await chat.expect(chat.room, "Stopped.")).private


@every_app
async def test_a_command_in_a_thread_is_answered_there_to_its_sender_alone(chat, bot, place):
    bot.inbox.answer = "Nothing is waiting."
    await chat.slash(chat.room, chat.ada, "")
    command = await bot.inbox.event(2)
    assert (command.text, command.place, command.whole_channel) == ("", place, False)
    answer = await chat.expect(chat.room, "Nothing is waiting.")
    assert answer.raw["privateMessageViewer"] == {"name": chat.ada.id}


async def test_only_a_command_outside_any_thread_is_for_the_whole_space(chat, bot):
    await chat.slash(Room(TEAM), chat.ada, "list")
    await chat.slash(await chat.direct(chat.ada), chat.ada, "list")
    await bot.inbox.event(2)
    assert [command.whole_channel for command in bot.inbox.events] == [True, False]


async def test_an_answer_outlasts_a_rate_limit(chat, bot):
    bot.inbox.answer = "Your code is 1234."
    chat.faults.append(Fault.RATE_LIMIT)
    await chat.say(await chat.direct(chat.ada), chat.ada, "hello")
    bot.clock.advance(await until(bot.clock.next_alarm))
    assert (await chat.expect()).text == "Your code is 1234."


@pytest.mark.parametrize("chat", ["add-on"], indirect=True)
async def test_a_zone_counts_only_if_it_is_a_real_one(chat, bot):
    for zone in ("Asia/Kolkata", "GMT+05:30", "../etc/passwd"):
        await chat.say(chat.room, chat.person("Ravi", zone), "hello")
    await bot.inbox.event(3)
    assert [said.sender.zone for said in bot.inbox.events] == ["Asia/Kolkata", None, None]


async def test_a_bare_mention_is_empty_and_a_colleagues_mention_stays(chat, bot):
    await chat.say(chat.room, chat.ada, "")
    message = chat.message(chat.room, chat.ada, "ask @Ben")
    message["annotations"].append({"userMention": {"user": {"name": "users/9", "type": "HUMAN"}}})
    chat.deliver(chat.event("message", chat.room, chat.ada, message))
    await bot.inbox.event(2)
    heard = [(said.text, said.mentions_person) for said in bot.inbox.events]
    assert heard == [("", False), ("ask @Ben", True)]


async def test_the_mention_that_adds_the_app_to_a_space_is_heard(chat, bot):
    chat.deliver(chat.event("addedToSpace", chat.room, chat.ada))
    message = chat.message(chat.room, chat.ada, "build it")
    chat.deliver(chat.event("addedToSpace", chat.room, chat.ada, message))
    said = await bot.inbox.event()
    assert isinstance(said, Said)
    assert (said.text, said.place.title) == ("build it", "Team")


@both_shapes
async def test_being_removed_closes_the_space(chat, bot):
    chat.deliver(chat.event("removedFromSpace", chat.room, chat.ada))
    closures = await until(lambda: bot.inbox.closures)
    assert closures == [("Checkback was removed from the space", TEAM, "")]


@pytest.mark.parametrize("kind", ["GROUP_CHAT", "DIRECT_MESSAGE"])
async def test_a_chat_among_people_is_one_conversation_and_not_a_direct_one(chat, bot, kind):
    room = chat.flat_chat("spaces/few", spaceType=kind)
    first, second = [await bot.place_of(room, chat.ada) for _ in range(2)]
    assert (first, first.direct) == (second, False)
    await bot.post(first, Post("Hello."))
    assert len(chat.shown(room)) == 1


async def test_a_huge_file_and_a_drive_file_are_refused_with_the_reason(chat, bot):
    await chat.say(
        chat.room, chat.ada, "", file=File("a.m4a", "audio/mp4", bytes(MAX_FILE_BYTES + 1))
    )
    message = chat.message(chat.room, chat.ada, "read this")
    message["attachment"] = [{"contentName": "Plan", "driveDataRef": {"driveFileId": "1"}}]
    chat.deliver(chat.event("message", chat.room, chat.ada, message))
    await bot.inbox.event(2)
    (recording,), (document,) = (said.uploads for said in bot.inbox.events)
    assert (recording.voice, document.voice) == (True, False)
    with pytest.raises(BadRequest, match="larger than 20 MB"):
        await recording.fetch()
    with pytest.raises(BadRequest, match="Google Drive"):
        await document.fetch()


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


async def test_only_a_post_with_a_ping_makes_a_sound(chat, bot, place):
    await bot.post(place, Post("Still running."))
    await bot.post(place, Post("Done.", pings=(Mention(chat.ada.id, "Ada"),)))
    assert [(post.raw["silent"], post.text) for post in chat.posts] == [
        (True, "Still running."),
        (False, "@Ada Done."),
    ]


async def test_a_post_arrives_where_google_allows_no_silence(chat, bot, place):
    chat.allows_silence = False
    chat.writes_a_minute = 3  # so only the first post may be tried twice
    await bot.post(place, Post("One"))
    await bot.post(place, Post("Two"))
    assert [post.text for post in chat.shown(chat.room)] == ["One", "Two"]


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


async def test_an_edit_in_a_lost_space_is_gone(chat, bot):
    room = await chat.direct(chat.ada)
    place = await bot.place_of(room, chat.ada)
    (sent,) = await bot.post(place, Post("Started."))
    room.gone = True
    with pytest.raises(Gone):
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
