"""What people write, run and press on Telegram, as the engine gets it."""

import pytest

from bridges.telegram.client import COMMANDS
from bridges.telegram.render import render
from core.ports.bridge import (
    MAX_FILE_BYTES,
    BadRequest,
    Button,
    Closed,
    Commanded,
    Post,
    Reach,
    Said,
)
from tests.support.chat import Fault, File
from tests.support.telegram import BOT, Refusal
from tests.support.telegram_html import entity
from tests.support.waiting import until


def from_(room, user):
    chat = {"id": int(room.channel), "type": "group"}
    return {"message_id": 1, "date": 1, "chat": chat, "from": user}


async def test_a_plain_group_is_overheard_unless_the_bot_is_addressed(chat, heard):
    group = chat.group()
    assert (await heard(group, "stop checking")).reach is Reach.OVERHEARD
    assert (await heard(group, "@CheckBack_bot, hello")).reach is Reach.ADDRESSED
    reply = await heard(group, "and now?", reply_to_message=from_(group, BOT), message_thread_id=1)
    assert (reply.reach, reply.place.address) == (Reach.ADDRESSED, group.channel)


async def test_a_topic_that_the_bot_opened_is_not_one_long_reply_to_it(room, heard):
    said = await heard(room, "lunch?")
    assert (said.reach, said.mentions_person) == (Reach.IN_THREAD, False)
    assert said.place.title == "Team / Topic 1"


async def test_general_is_a_topic_that_is_posted_to_without_its_number(chat, bot, heard):
    said = await heard(chat.general, "hello")
    numbered = await heard(chat.general, "again", message_thread_id=1, is_topic_message=True)
    assert (said.reach, said.place) == (Reach.IN_THREAD, numbered.place)
    await bot.post(said.place, Post("Hello."))
    assert chat.shown(chat.general, "Hello.")


async def test_a_username_is_looked_for_among_those_who_never_wrote(chat, bot, room, heard):
    ben, cal = chat.person("Ben"), chat.person("Cal")
    chat.user(ben)["username"] = "Ben_B"
    bot.inbox.unmet = ["404", cal.id, ben.id]
    text = "remind Cal and @ben_b and @nobody"
    by_id = entity(text, "text_mention", 7, 10, user=chat.user(cal))
    by_name = [entity(text, "mention", 15, 21), entity(text, "mention", 26, 33)]
    said = await heard(room, text, entities=[by_id, *by_name])
    found = [(each.typed, each.person.id, each.person.handle) for each in said.mentioned]
    assert found == [("@Cal", cal.id, ""), ("@ben_b", ben.id, "Ben_B")]


async def test_naming_or_answering_a_person_is_noticed(chat, room, heard):
    ben = chat.user(chat.person("Ben"))
    by_id = entity("🙂 Ben, look", "text_mention", 2, 5, user=ben)
    said = await heard(room, "🙂 Ben, look", entities=[by_id])
    assert (said.text, said.mentions_person) == ("🙂 @Ben, look", True)
    assert (await heard(room, "@ben_b look")).mentions_person
    assert (await heard(room, "yes", reply_to_message=from_(room, ben))).mentions_person


async def test_the_bots_name_goes_wherever_it_stands(room, heard):
    for typed, meant in {
        "🙂 @checkback_bot run it": "🙂 run it",
        "@checkback_bot: stop checking": "stop checking",
        "stop checking @checkback_bot": "stop checking",
        "@checkback_bot": "",
        "@checkback_bot2 hello": "@checkback_bot2 hello",
    }.items():
        assert (await heard(room, typed)).text == meant


async def test_marks_that_the_app_took_for_formatting_are_put_back(room, heard):
    for shown, marked, typed in [
        ("run a  b  c", [("spoiler", 6, 9)], "run a || b || c"),
        ("🙂 cat init.py", [("italic", 6, 10)], "🙂 cat __init__.py"),
        ("run make", [("code", 4, 8), ("bold", 0, 8)], "**run `make`**"),
        ("make\ntest", [("pre", 0, 9)], "```\nmake\ntest\n```"),
    ]:
        entities = [entity(shown, *mark) for mark in marked]
        assert (await heard(room, shown, entities=entities)).text == typed
    link = entity("watch this", "text_link", 6, 10, url="https://example.com/a")
    said = await heard(room, "watch this", entities=[link])
    assert said.text == "watch this (https://example.com/a)"


async def test_commands_are_taken_only_when_they_are_meant_for_this_bot(chat, ada, room, heard):
    direct = await chat.direct(ada)
    for where, typed, meant in [
        (room, "/checkin@Checkback_Bot snooze 20m", "snooze 20m"),
        (room, "/CheckIn\nlist", "list"),
        (room, "/stop@checkback_bot the deploy", "stop the deploy"),
        (direct, "/checkin", ""),
        (direct, "/start from-a-link", "help"),
        *((direct, f"/{name}", name) for name in COMMANDS if name != "checkin"),
    ]:
        command = await heard(where, typed)
        assert (type(command), command.text) == (Commanded, meant)
    assert await heard(room, "/checkin@other_bot stop") is None
    assert (await heard(room, "/stop")).reach is Reach.OVERHEARD
    path = await heard(direct, "/var/log is full")
    assert (type(path), path.text) == (Said, "/var/log is full")


async def test_channels_and_service_messages_are_dropped(room, heard):
    assert await heard(room, "hello", sender_chat={"id": -5, "type": "channel"}) is None
    assert await heard(room, new_chat_title="Crew") is None


async def test_a_photo_comes_in_its_largest_size(chat, room, heard):
    sizes = [
        chat.store(content) | {"width": side, "height": side}
        for content, side in [(b"large", 1280), (b"small", 90)]
    ]
    (upload,) = (await heard(room, photo=sizes)).uploads
    assert (upload.media_type, upload.voice, await upload.fetch()) == (
        "image/jpeg",
        False,
        b"large",
    )


async def test_a_voice_note_is_marked_as_one(chat, room, heard):
    voice = chat.store(b"OggS") | {"duration": 2, "mime_type": "audio/ogg"}
    (upload,) = (await heard(room, voice=voice)).uploads
    assert (upload.name, upload.voice, await upload.fetch()) == ("voice.ogg", True, b"OggS")


async def test_a_file_over_the_limit_is_refused_unfetched(chat, room, heard):
    said = await heard(room, document=chat.store(b"") | {"file_size": MAX_FILE_BYTES + 1})
    with pytest.raises(BadRequest, match="larger than 20 MB"):
        await said.uploads[0].fetch()
    assert not chat.calls["getFile"]


async def test_a_command_in_a_caption_keeps_its_file(room, heard):
    said = await heard(room, "/checkin@checkback_bot read it", file=File("a", "text/plain", b"a"))
    assert (said.text, said.reach, len(said.uploads)) == ("/checkin read it", Reach.ADDRESSED, 1)


async def test_a_long_answer_is_split_and_outlasts_a_rate_limit(chat, bot, ada, room):
    bot.inbox.answer = "word " * 1000 + "the end"
    chat.faults.append(Fault.RATE_LIMIT)
    await chat.slash(room, ada, "list")
    await chat.expect(room, "the end")
    assert sum(post.text.count("word") for post in chat.shown(room)) == 1000


async def test_a_press_is_answered_with_nothing_to_say_and_counts_when_too_old(
    chat, bot, ada, place
):
    await bot.post(place, Post("Waiting", buttons=(Button("Cancel", "cancel:1"),)))
    chat.refusals["answerCallbackQuery"].append(Refusal(400, "Bad Request: query is too old"))
    for _ in range(2):
        await chat.press(chat.posts[0], "Cancel", ada)
    await until(lambda: len(chat.calls["answerCallbackQuery"]) == 2)
    assert [press.action for press in bot.inbox.events[1:]] == ["cancel:1"] * 2
    assert bot.crashes == []


async def test_a_group_that_becomes_a_supergroup_is_followed(chat, bot, ada):
    group = chat.group()
    old = await bot.place_of(group, ada)
    (card,) = await bot.post(old, Post("Waiting"))
    supergroup = chat.migrate(group, ada)
    new = await bot.place_of(supergroup, ada)
    assert set(bot.inbox.moves) == {(old.channel, new)}

    await bot.bridge.show_working(old)
    await bot.bridge.edit(new, card.ref, render(Post("Ended"))[0])
    (sent,) = await bot.post(old, Post("Done"))
    assert sent.address == new.address
    assert [post.text for post in chat.shown(supergroup)] == ["Done"]
    assert await bot.bridge.locate(group.channel) == new


async def test_removing_the_bot_closes_the_chat(chat, bot, ada):
    group = chat.group()
    chat.remove_bot(group, ada)
    closures = await until(lambda: bot.inbox.closures)
    assert closures == [(Closed, "the bot was removed from the group", group.channel, "")]
