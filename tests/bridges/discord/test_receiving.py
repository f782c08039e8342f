"""What people write, run and press on Discord, as the engine gets it."""

import asyncio

import pytest

from core.ports.bridge import Post, Reach
from tests.support.chat import Fault, File
from tests.support.discord import VOICE_NOTE
from tests.support.discord_api import CREATE_THREADS
from tests.support.waiting import until


def threads(chat):
    return [room for room in chat.rooms.values() if room.thread]


async def test_a_mention_in_a_channel_opens_a_thread_that_needs_no_more(chat, bot, ada):
    asked = await chat.say(chat.general, ada, "run the migration " + "🙂" * 100)
    place = (await bot.inbox.event()).place
    (thread,) = threads(chat)
    assert place.address == thread.thread == asked["id"]
    assert chat.channel(thread)["name"].startswith("run the migration")
    await bot.post(place, Post("Started."))
    assert [post.room for post in chat.posts] == [thread]
    await chat.say(thread, ada, "thanks", mention=False)
    assert (await bot.inbox.event(2)).place == place


async def test_a_stranger_opens_no_thread_but_is_answered_in_a_direct_chat(chat, bot, ada):
    eve = chat.person("Eve")
    bot.inbox.strangers.add(eve.id)
    await chat.say(chat.general, eve, "hello")
    await chat.say(chat.general, ada, "stop checking", mention=False)
    assert (await bot.inbox.event(2)).reach is Reach.OVERHEARD
    bot.inbox.answer = "Your code is `ABCD`."
    await chat.say(await chat.direct(eve), eve, "let me in")
    assert (await chat.expect(containing="Your code is ABCD")).room.direct
    assert (threads(chat), bot.inbox.texts) == ([], ["hello", "stop checking", "let me in"])


async def test_without_the_right_to_open_threads_the_channel_is_the_place(chat, bot, ada):
    chat.permissions &= ~CREATE_THREADS
    await chat.say(chat.general, ada, "build it")
    said = await bot.inbox.event()
    await chat.slash(chat.general, ada, "list")
    command = await bot.inbox.event(2)
    assert said.place.address == command.place.address == chat.general.channel
    assert not command.whole_channel


async def test_a_forum_post_is_a_conversation(chat, bot, ada):
    post = chat.add_thread(chat.forum, chat.new_id(), "Nightly export fails")
    await chat.say(post, ada, "watch tonight's", id=post.thread)
    place = (await bot.inbox.event()).place
    assert (place.address, place.channel) == (post.thread, chat.forum.channel)
    assert place.title == "Nightly export fails"


async def test_a_reply_to_the_bot_in_a_channel_goes_on_there(chat, bot, ada):
    place = await bot.bridge.locate(chat.general.channel)
    await bot.post(place, Post("Your job has ended."))
    await chat.reply(chat.general, ada, "run it again", to=chat.posts[0].id)
    said = await bot.inbox.event()
    assert (said.place, said.reach, threads(chat)) == (place, Reach.ADDRESSED, [])


async def test_people_and_roles_that_are_mentioned_are_told_apart(chat, bot, room, ada):
    ben = chat.person("Ben")
    await chat.say(room, ada, f"remind <@{ben.id}> and <@&77>")
    await bot.inbox.event()
    await chat.slash(room, ada, f"remind <@{ben.id}> and <@&77>")
    await bot.inbox.event(2)
    for event in bot.inbox.events:
        person, role = event.mentioned
        assert event.text == f"remind {person.typed} and {role.typed}"
        assert (person.person.id, role.person) == (ben.id, None)


async def test_a_reply_with_no_ping_is_still_for_the_colleague_it_answers(chat, bot, room, ada):
    hers = await chat.say(room, ada, "watch the deploy")
    for person in (chat.person("Ben"), ada):
        await chat.reply(room, person, "you can stop watching", hers["id"])
    await bot.inbox.event(3)
    assert [said.mentions_person for said in bot.inbox.events] == [False, True, False]


async def test_names_stand_where_discord_put_ids(chat, bot, room, ada):
    ben, me = chat.person("Ben"), chat.bot.id
    typed = {
        f"<@!{me}>, stop checking": "stop checking",
        f"<@&{chat.role}> stop checking": "stop checking",
        f"stop checking <@{me}>": "stop checking",
        f"hey <@{me}> run a  b": "hey run a  b",
        f"<@{me}> </checkin:12> list <:party:34>": "/checkin list :party:",
        f"<@{me}> tell <@{ben.id}> in <#{room.channel}>, <@5>": "tell @Ben in #general, <@5>",
    }
    for text in typed:
        await chat.say(room, ada, text, mention=False)
    await bot.inbox.event(len(typed))
    assert bot.inbox.texts == list(typed.values())
    assert {said.reach for said in bot.inbox.events} == {Reach.ADDRESSED}
    assert [said.mentions_person for said in bot.inbox.events] == [False] * 5 + [True]


async def test_notices_and_webhooks_are_nobodys_words(chat, bot, room, ada):
    await chat.say(room, ada, "a new name for the thread", type=4)
    await chat.say(room, ada, "from a webhook", webhook_id="7")
    await chat.say(room, ada, "typed")
    assert (await bot.inbox.event()).text == "typed"


@pytest.mark.parametrize(
    ("file", "flags", "media_type"),
    [
        (File("voice-message.ogg", "audio/ogg", b"OggS"), VOICE_NOTE, "audio/ogg"),
        (File("graph.png", None, b"\x89PNG"), 0, "image/png"),
        (File("message.txt", "text/plain; charset=utf-8", b"long"), 0, "text/plain"),
    ],
)
async def test_a_file_needs_no_words(chat, bot, room, ada, file, flags, media_type):
    await chat.say(room, ada, "", mention=False, file=file, flags=flags)
    (upload,) = (await bot.inbox.event()).uploads
    assert (upload.media_type, upload.voice) == (media_type, bool(flags))
    assert (upload.size, await upload.fetch()) == (4, file.content)


async def test_a_command_answered_by_a_post_leaves_nothing_thinking(chat, bot, room, ada):
    interaction = await chat.slash(room, ada, "")
    await until(lambda: interaction.answered and not interaction.thinking)
    command = await bot.inbox.event()
    assert (command.text, command.whole_channel, chat.posts) == ("", False, [])


async def test_a_slow_command_is_deferred_and_its_long_answer_is_private(
    chat, bot, clock, room, ada
):
    stored = asyncio.Event()

    async def slowly(event):
        bot.inbox.events.append(event)
        await stored.wait()
        return "word " * 500 + "end"

    bot.inbox.receive = slowly
    interaction = await chat.slash(room, ada, "list")
    await bot.inbox.event()
    assert not interaction.answered
    clock.advance(2)
    await until(lambda: interaction.thinking)
    stored.set()
    await chat.expect(room, "end")
    assert [post.private for post in chat.posts] == [True, True]


async def test_a_command_that_could_not_be_stored_says_so(chat, bot, room, ada):
    bot.inbox.failures = 1
    await chat.slash(room, ada, "stop")
    assert (await chat.expect(room, "did not go through")).private


@pytest.mark.parametrize("fault", Fault)
async def test_an_answer_to_a_message_outlasts_a_fault_and_comes_once(chat, bot, clock, ada, fault):
    bot.inbox.answer = "word " * 500 + "end"
    chat.faults.append(fault)
    await chat.say(await chat.direct(ada), ada, "let me in")
    clock.advance(await until(clock.next_alarm))
    await chat.expect(containing="end")
    assert sum(post.text.count("word") for post in chat.posts) == 500
