"""Discord's own shapes of threads, embeds, forwards and edits."""

import pytest

from core.ports.bridge import Attachment, OutcomeUnknown, Post, Relation
from tests.support.bridge import Bot
from tests.support.chat import Fault, File
from tests.support.waiting import until

URL = "https://ci.example/7"


async def history(bot, place, most=10):
    return [quote.text for quote in await bot.bridge.history(place, None, most)]


async def test_history_spells_out_what_a_ci_bot_shows(chat, bot, room, place):
    ci, role = chat.person("CI", is_bot=True), chat.new_id()
    chat.roles[role] = "oncall"
    embed = {
        "author": {"name": "Deploys"},
        "description": f"[[main] 1 commit]({URL}) at <t:0:R>",
        "fields": [{"name": "Tell", "value": f"<@&{role}> in <#{room.channel}>"}],
        "footer": {"text": "Try 2"},
    }
    button = {"type": 2, "style": 5, "label": "Logs", "url": URL}
    section = {"type": 9, "components": [{"type": 10, "content": "Red"}], "accessory": button}
    chat.add_message(room, ci.id, embeds=[embed], type=20)
    chat.add_message(room, ci.id, components=[{"type": 17, "components": [section]}])
    await chat.say(room, ci, "", mention=False, file=File("a.log", "text/plain", b"a"))
    assert await history(bot, place, 3) == [
        f"Deploys\n[main] 1 commit ({URL}) at 1970-01-01 00:00 UTC\n"
        "Tell: @oncall in #general\nTry 2",
        f"Red\nLogs ({URL})",
        "[file: a.log]",
    ]


async def test_a_forum_post_begins_with_its_first_message_once(chat, bot, ada):
    post = chat.add_thread(chat.forum, chat.new_id(), "Nightly export fails")
    await chat.say(post, ada, "first", id=post.thread)
    for text in "second", "third":
        await chat.say(post, ada, text)
    place = (await bot.inbox.event()).place
    assert await history(bot, place) == ["first", "second", "third"]
    assert await history(bot, place, 1) == ["first", "third"]


async def test_history_looks_past_a_page_of_the_bots_own_posts(chat, bot, room, place):
    await bot.stop_listening()
    for _ in range(120):
        chat.add_message(room, chat.bot.id, content="Still waiting.")
    assert await history(bot, place) == ["hello"]


async def test_without_the_content_intent_there_is_no_history(chat, clock, room, ada):
    chat.gateway.content_allowed = False
    async with Bot(chat, clock=clock, listening=False) as bot:
        await chat.say(room, ada, "the import is stuck", mention=False)
        assert await bot.bridge.history(await bot.bridge.locate(room.thread), None, 10) is None


async def test_code_stays_as_it_is(chat, bot, room, ada):
    code = f"`echo <#{room.channel}> [a]({URL})` ```\n<{URL}> <t:0>\n```"
    await chat.say(room, ada, f"{code} <{URL}>")
    assert (await bot.inbox.event()).text == f"{code} {URL}"


async def test_a_link_preview_is_a_quote_and_no_edit(chat, bot, room, ada):
    embeds = [{"title": "Run 7", "url": URL}]
    message = await chat.say(room, ada, URL, embeds=embeds)
    chat.update(message, embeds=embeds * 2)
    await bot.place_of(room, ada)
    await bot.inbox.event(2)
    (quote,) = bot.inbox.events[0].quotes
    assert (quote.relation, quote.text, bot.inbox.edits) == (Relation.EMBEDS, f"Run 7 ({URL})", [])


async def test_a_forward_goes_into_the_thread_that_its_comment_opens(chat, bot, clock, ada):
    shown = {"embeds": [{"title": "Run 7", "url": URL}]}
    shown["attachments"] = [chat.attachment(File("a.log", "text/plain", b"a"))]
    for sender, pause in (ada, 0), (ada, 60), (chat.person("Ben"), 0):
        await chat.forward(chat.general, sender, ada, "", **shown)
        clock.advance(pause)
        await chat.say(chat.general, ada, "watch this")
    await bot.inbox.event(6)
    comment, late, anothers = bot.inbox.events[1::2]
    assert [quote.text for quote in comment.quotes] == [f"Run 7 ({URL})\n[file: a.log]"]
    assert [await upload.fetch() for upload in comment.uploads] == [b"a"]
    assert late.quotes == anothers.quotes == ()


async def test_an_edit_follows_its_message_into_the_thread(chat, bot, ada):
    await chat.edit(await chat.say(chat.general, ada, "biuld it"), "build it")
    (edit,) = await until(lambda: bot.inbox.edits)
    assert edit.place.address == bot.inbox.events[0].place.address != chat.general.channel


async def test_a_slow_request_in_a_channel_holds_up_only_its_own_thread(chat, bot, room, ada):
    bot.inbox.slow.add("a large file")
    asked = await chat.say(chat.general, ada, "a large file")
    await until(lambda: bot.inbox.deliveries)
    await chat.say(chat.rooms[asked["id"]], ada, "and also", mention=False)
    await chat.say(room, ada, "stop checking", mention=False)
    await bot.inbox.event()
    bot.inbox.slow.clear()
    await bot.inbox.event(3)
    assert bot.inbox.texts == ["stop checking", "a large file", "and also"]


async def test_a_file_is_found_in_history_once_its_nonce_is_forgotten(
    chat, bot, clock, place, tmp_path
):
    path = tmp_path / "a.log"
    file = Attachment("a.log", "text/plain", path, path.write_text("a"), "Elsewhere.")
    (part,), since = bot.bridge.render(Post("", files=(file,))), clock.now()
    chat.faults.append(Fault.LOST_REPLY)
    with pytest.raises(OutcomeUnknown):
        await bot.bridge.send(place, part, "key", None)
    clock.advance(600)
    sent = await bot.bridge.send(place, part, "key", since)
    await bot.bridge.edit(place, sent.ref, part)
    assert [(len(post.files), post.text) for post in chat.posts] == [(1, "")]
