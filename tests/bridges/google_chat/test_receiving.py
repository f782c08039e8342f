"""What people write, run and press on Google Chat, as the engine gets it."""

import pytest

from core.ports.bridge import (
    MAX_FILE_BYTES,
    BadRequest,
    Button,
    Closed,
    Post,
    Said,
)
from tests.bridges.google_chat.helpers import both_shapes, every_app
from tests.support.bridge import Bot
from tests.support.chat import Fault, File, Room
from tests.support.google_chat import TEAM
from tests.support.waiting import until


@every_app
async def test_a_button_posted_before_any_event_works_and_tells_the_zone(chat, room, ada):
    async with Bot(chat, listening=False) as bot:
        place = await bot.bridge.locate(room.thread)
        await bot.post(place, Post("Started.", buttons=(Button("Cancel", "cancel:7"),)))
        await bot.listen()
        bot.inbox.answer = "Stopped."
        await chat.press(chat.posts[0], "Cancel", ada)
        press = await bot.inbox.event()
        assert (press.action, press.sender.zone) == ("cancel:7", "Europe/Berlin")
        assert (await chat.expect(room, "Stopped.")).private


@every_app
async def test_a_command_in_a_thread_is_answered_there_to_its_sender_alone(
    chat, bot, place, room, ada
):
    bot.inbox.answer = "Nothing is waiting."
    await chat.slash(room, ada, "")
    command = await bot.inbox.event(2)
    assert (command.text, command.place, command.whole_channel) == ("", place, False)
    answer = await chat.expect(room, "Nothing is waiting.")
    assert answer.raw["privateMessageViewer"] == {"name": ada.id}


async def test_only_a_command_outside_any_thread_is_for_the_whole_space(chat, bot, ada):
    await chat.slash(Room(TEAM), ada, "list")
    await chat.slash(await chat.direct(ada), ada, "list")
    await bot.inbox.event(2)
    assert [command.whole_channel for command in bot.inbox.events] == [True, False]


@both_shapes
async def test_a_request_by_command_gets_a_thread_of_its_own(chat, bot, room, ada):
    bot.inbox.answer = "Only for you."
    await chat.slash(room, ada, "run make")  # it is the first message there
    await chat.slash(Room(TEAM), ada, "run make")
    command, other = await bot.inbox.event(1), await bot.inbox.event(2)
    assert command.place.address != other.place.address
    assert (await chat.expect(room, "Only for you.")).private
    (sent,) = await bot.post(command.place, Post("Started."))
    (post,) = chat.shown(containing="Started.")
    assert (post.private, post.raw["threadReply"]) == (False, False)
    assert sent.address == post.raw["thread"]["name"] != room.thread


async def test_an_answer_outlasts_a_rate_limit(chat, bot, ada):
    bot.inbox.answer = "Your code is 1234."
    chat.faults.append(Fault.RATE_LIMIT)
    await chat.say(await chat.direct(ada), ada, "hello")
    await until(lambda: bot.clock.next_alarm() == 1)
    bot.clock.advance(1)
    assert (await chat.expect()).text == "Your code is 1234."


@pytest.mark.parametrize("chat", ["add-on"], indirect=True)
async def test_a_zone_counts_only_if_it_is_a_real_one(chat, bot, room):
    for zone in ("Asia/Kolkata", "GMT+05:30", "../etc/passwd"):
        await chat.say(room, chat.person("Ravi", zone), "hello")
    await bot.inbox.event(3)
    assert [said.sender.zone for said in bot.inbox.events] == ["Asia/Kolkata", None, None]


async def test_a_bare_mention_is_empty_and_a_colleagues_mention_stays(chat, bot, room, ada):
    await chat.say(room, ada, "")
    message = chat.message(room, ada, "ask @Ben")
    ben = {"name": "users/9", "displayName": "Ben", "type": "HUMAN"}
    message["annotations"].append({"userMention": {"user": ben}})
    chat.deliver(chat.event("message", room, ada, message))
    await bot.inbox.event(2)
    heard = [(said.text, said.mentions_person) for said in bot.inbox.events]
    assert heard == [("", False), ("ask @Ben", True)]
    [mention] = bot.inbox.events[1].mentioned
    assert (mention.typed, mention.person.id) == ("@Ben", "users/9")


async def test_the_mention_that_adds_the_app_to_a_space_is_heard(chat, bot, room, ada):
    chat.deliver(chat.event("addedToSpace", room, ada))
    message = chat.message(room, ada, "build it")
    chat.deliver(chat.event("addedToSpace", room, ada, message))
    said = await bot.inbox.event()
    assert isinstance(said, Said)
    assert (said.text, said.place.title) == ("build it", "Team")


@both_shapes
async def test_being_removed_closes_the_space(chat, bot, room, ada):
    chat.deliver(chat.event("removedFromSpace", room, ada))
    closures = await until(lambda: bot.inbox.closures)
    assert closures == [(Closed, "Checkback was removed from the space", TEAM, "")]


@pytest.mark.parametrize("kind", ["GROUP_CHAT", "DIRECT_MESSAGE"])
async def test_a_chat_among_people_is_one_conversation_and_not_a_direct_one(chat, bot, kind, ada):
    room = chat.flat_chat("spaces/few", spaceType=kind)
    first, second = [await bot.place_of(room, ada) for _ in range(2)]
    assert (first, first.direct) == (second, False)
    await bot.post(first, Post("Hello."))
    assert len(chat.shown(room)) == 1


async def test_a_huge_file_and_a_drive_file_are_refused_with_the_reason(chat, bot, room, ada):
    await chat.say(room, ada, "", file=File("a.m4a", "audio/mp4", bytes(MAX_FILE_BYTES + 1)))
    message = chat.message(room, ada, "read this")
    message["attachment"] = [{"contentName": "Plan", "driveDataRef": {"driveFileId": "1"}}]
    chat.deliver(chat.event("message", room, ada, message))
    await bot.inbox.event(2)
    (recording,), (document,) = (said.uploads for said in bot.inbox.events)
    assert (recording.voice, document.voice) == (True, False)
    with pytest.raises(BadRequest, match="larger than 20 MB"):
        await recording.fetch()
    with pytest.raises(BadRequest, match="Google Drive"):
        await document.fetch()
