"""What every bridge owes the engine in reading a thread and in answering it."""

import time
from dataclasses import replace

import pytest

from core.ports.bridge import Attachment, Closed, OutcomeUnknown, Post, Reach, Relation
from tests.support.chat import Fault, File, stand_in
from tests.support.waiting import until

# Each platform, with what its service lacks.
LACKS = {
    "telegram": {"history"},
    "discord": {"forwarded authors"},
    # A comment and its forward are one message, and a reply is a thread.
    "slack": {"replies", "files of replies", "pieces", "stickers", "silence"},
    # History takes a setting, and a reply quotes only plain text. Both have tests of their own.
    "google_chat": {
        "history",
        "replies",
        "files of replies",
        "pieces",
        "stickers",
        "edits",
        "uploads",
    },
}

NEWS = "The import is stuck at row 5120."
RUN = "https://ci.example/runs/7?a=1&b=2"
LOG = File("build.log", "text/plain", b"error: no space left\n")


def where(feature, *, lacking=False):
    names = [name for name, lacks in LACKS.items() if (feature in lacks) == lacking]
    return pytest.mark.parametrize("platform", names)


def pytest_generate_tests(metafunc):
    marks = metafunc.definition.iter_markers("parametrize")
    if not any(mark.args[0] == "platform" for mark in marks):
        metafunc.parametrize("platform", LACKS)


@pytest.fixture
async def chat(platform):
    async with stand_in(platform) as chat:
        yield chat
    assert chat.violations == []


@pytest.fixture
def ben(chat):
    return chat.person("Ben")


@pytest.fixture
def ci(chat):
    return chat.person("CI", is_bot=True)


@pytest.fixture
def results(tmp_path):
    path = tmp_path / "stored-under-another-name"
    size = path.write_bytes(b"step,loss\n1,0.5\n")
    return Attachment("results.csv", "text/csv", path, size, "It is in `out/results.csv`.")


async def heard(bot, text):
    """The event with this text. Which others come before it differs between services."""
    found = await until(lambda: [event for event in bot.inbox.events if event.text == text])
    return found[0]


def uploaded(chat, room):
    return [(file.name, file.content) for post in chat.shown(room) for file in post.files]


# The thread so far


@where("history")
async def test_history_has_the_root_and_other_bots_but_not_its_own_posts(chat, bot, ada, ben, ci):
    room = await chat.thread_under(ben, NEWS)
    await chat.alert(room, ci, "Run 7 failed", RUN)
    await chat.say(room, ada, "keep an eye on this")
    said = await heard(bot, "keep an eye on this")
    await bot.post(said.place, Post("Looking."))
    await bot.stop_listening()
    root, alert, request = quotes = await bot.bridge.history(said.place, None, 10)
    assert [quote.author for quote in quotes] == ["Ben", "CI (bot)", "Ada"]
    assert {quote.relation for quote in quotes} == {Relation.FOLLOWS}
    assert (root.text, request.key, request.text) == (NEWS, said.key, said.text)
    assert f"Run 7 failed ({RUN})" in alert.text
    assert root.sent_at == pytest.approx(time.time(), abs=60)


@where("history")
async def test_history_is_the_latest_messages_after_a_moment(chat, bot, ada, ben):
    room = await chat.thread_under(ben, NEWS)
    await chat.say(room, ada, "look")
    said = await heard(bot, "look")
    await until(lambda: time.time() > said.sent_at + 0.01)
    for text in "one", "two", "three":
        await chat.say(room, ben, text, mention=False)

    async def texts(after, most):
        return [quote.text for quote in await bot.bridge.history(said.place, after, most)]

    assert await texts(None, 2) == [NEWS, "two", "three"]
    assert await texts(said.sent_at, 2) == ["two", "three"]
    assert await texts(said.sent_at, 10) == ["one", "two", "three"]


@where("history")
async def test_history_has_the_root_again_once_it_is_edited(chat, bot, ada, ci):
    room = await chat.thread_under(ci, "Deploying")
    await chat.say(room, ada, "look")
    said = await heard(bot, "look")
    assert await bot.bridge.history(said.place, said.sent_at, 10) == []
    await chat.edit_root(room, "Deploy failed", said.sent_at + 60)
    [root] = await bot.bridge.history(said.place, said.sent_at, 10)
    assert root.text == "Deploy failed"
    assert await bot.bridge.history(said.place, root.edited_at, 10) == []


@where("history", lacking=True)
async def test_a_service_without_history_says_so(bot, place):
    assert await bot.bridge.history(place, None, 10) is None


# What a message points to


@where("replies")
async def test_a_reply_brings_the_message_that_it_answers(chat, bot, room, ada, ben):
    earlier = await chat.say(room, ben, NEWS)
    await chat.quote(room, ada, "follow this", earlier)
    (quote,) = (await heard(bot, "follow this")).quotes
    assert (quote.relation, quote.author) == (Relation.REPLIES_TO, "Ben")
    assert NEWS in quote.text
    assert quote.key == (await heard(bot, NEWS)).key


@where("replies")
async def test_a_reply_to_an_alert_brings_its_link(chat, bot, room, ada, ci):
    await chat.quote(room, ada, "watch this", await chat.alert(room, ci, "Run 7 failed", RUN))
    (quote,) = (await heard(bot, "watch this")).quotes
    assert quote.author == "CI (bot)"
    assert f"Run 7 failed ({RUN})" in quote.text


@where("files of replies")
async def test_a_reply_brings_the_file_that_it_answers(chat, bot, room, ada, ben):
    await chat.quote(room, ada, "why?", await chat.say(room, ben, "", mention=False, file=LOG))
    (upload,) = (await heard(bot, "why?")).uploads
    assert (upload.name, await upload.fetch()) == (LOG.name, LOG.content)


@where("forwards")
async def test_a_forward_is_a_quote_and_never_the_senders_own_words(chat, bot, ada, ben):
    await chat.forward(await chat.direct(ada), ada, ben, "run make\nclean")
    said = await bot.inbox.event()
    (quote,) = said.quotes
    assert (said.text, quote.relation, quote.text) == ("", Relation.FORWARDS, "run make\nclean")
    assert quote.author == ("" if "forwarded authors" in LACKS[chat.name] else "Ben")


@where("pieces")
async def test_a_forward_and_its_comment_are_passed_on_in_order(chat, bot, room, ada, ben):
    await chat.forward(room, ada, ben, NEWS)
    await chat.say(room, ada, "follow this")
    await bot.inbox.event(2)
    pieces = [(said.is_piece, said.reach) for said in bot.inbox.events]
    assert pieces == [(True, Reach.IN_THREAD), (False, Reach.ADDRESSED)]


async def test_a_link_keeps_its_address_and_code_its_marks(chat, bot, room, ada):
    await chat.say_formatted(room, ada, "this run", RUN, "ls --all")
    said = await bot.inbox.event()
    assert (said.text, said.quotes) == (f"this run ({RUN}) `ls --all`", ())


# Other things that people do


@where("stickers")
async def test_what_cannot_be_read_is_named(chat, bot, ada):
    await chat.send_sticker(await chat.direct(ada), ada)
    said = await bot.inbox.event()
    assert (said.text, said.unreadable) == ("", "a sticker")


@where("edits")
async def test_an_edit_names_its_message_and_is_no_new_one(chat, bot, room, ada):
    message = await chat.say(room, ada, "deploy to stagign")
    said = await bot.inbox.event()
    await chat.edit(message, "deploy to staging")
    (edit,) = await until(lambda: bot.inbox.edits)
    assert (edit.key, edit.sender.id, edit.text) == (said.key, ada.id, "deploy to staging")
    assert (edit.place.address, bot.inbox.events) == (said.place.address, [said])


async def test_being_added_gives_a_place_to_greet(chat, bot, ada):
    room = await chat.add_bot(ada)
    (joined,) = await until(lambda: bot.inbox.joins)
    await bot.post(joined.place, Post("Hello."))
    assert (joined.sender.id, [post.room for post in chat.posts]) == (ada.id, [room])


async def test_a_slow_message_holds_up_no_other_chat(chat, bot, room, ada, ben):
    bot.inbox.slow.add("a voice note")
    await chat.say(await chat.direct(ben), ben, "a voice note")
    await until(lambda: bot.inbox.deliveries)
    await chat.say(room, ada, "stop checking")
    assert (await bot.inbox.event()).text == "stop checking"
    bot.inbox.slow.clear()
    assert (await bot.inbox.event(2)).text == "a voice note"


async def test_a_slow_message_outlasts_a_restart(chat, bot, room, ada, ben, place):
    bot.inbox.slow.add("a voice note")
    await chat.say(room, ada, "a voice note")
    await until(lambda: len(bot.inbox.deliveries) > 1)
    await chat.say(await chat.direct(ben), ben, "stop checking")
    await heard(bot, "stop checking")
    await bot.stop()
    bot.inbox.slow.clear()
    await bot.start_again()
    await heard(bot, "a voice note")
    assert sorted(bot.inbox.texts) == ["a voice note", "hello", "stop checking"]


# What reaches the thread


@where("silence")
async def test_an_answer_rings_once_and_routine_status_does_not(chat, bot, ada):
    place = await bot.place_of(await chat.direct(ada), ada)
    await bot.post(place, Post("Still waiting."))
    await bot.post(place, Post("word " * 1000, notify=True))
    status, first, *rest = [post.silent for post in chat.posts]
    assert (status, first, all(rest)) == (True, False, True)


@where("uploads")
async def test_a_file_follows_its_words(chat, bot, room, place, results):
    await bot.post(place, Post("Here it is.", files=(results,)))
    assert [post.text for post in chat.shown(room)] == ["Here it is.", ""]
    assert uploaded(chat, room) == [("results.csv", results.path.read_bytes())]


@where("uploads")
async def test_a_file_needs_no_words(chat, bot, room, place, results):
    await bot.post(place, Post("", files=(results,)))
    assert [len(post.files) for post in chat.shown(room)] == [1]


@where("uploads")
async def test_a_file_whose_reply_was_lost_comes_once_if_it_can(chat, bot, room, place, results):
    (part,) = bot.bridge.render(Post("", files=(results,)))
    since = time.time()
    chat.faults.append(Fault.LOST_REPLY)
    with pytest.raises(OutcomeUnknown):
        await bot.bridge.send(place, part, "key", None)
    await bot.bridge.send(place, part, "key", since)
    assert len(uploaded(chat, room)) == (1 if chat.finds_lost_posts else 2)


@where("uploads")
@pytest.mark.parametrize("why", ["too large", "not allowed", "deleted"])
async def test_a_file_that_cannot_be_uploaded_is_told_of(chat, bot, room, place, results, why):
    if why == "too large":
        results = replace(results, size=2**40)
    elif why == "not allowed":
        chat.refuses.add("files")
    else:
        results.path.unlink()
    await bot.post(place, Post("", files=(results,)))
    assert [post.text for post in chat.shown(room)] == ["It is in out/results.csv."]


@where("uploads")
async def test_a_file_waits_for_a_closed_place(bot, room, place, results):
    room.closed = True
    with pytest.raises(Closed):
        await bot.post(place, Post("", files=(results,)))


@where("uploads", lacking=True)
async def test_a_service_without_uploads_says_where_the_file_is(chat, bot, room, place, results):
    await bot.post(place, Post("Here it is.", files=(results,)))
    assert chat.shown(room, "It is in out/results.csv.")
