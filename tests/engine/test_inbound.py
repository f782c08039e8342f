"""Who is heard, how often, and what the agent is shown of the past."""

import re

import pytest

from core.actions import admissions
from core.api.operations import owner
from core.errors import NotFound
from core.ports.bridge import MAX_FILE_BYTES, Place, Reach, RetryAfter, Said, Sender, Upload
from storage.tables import ConversationRow
from tests.support.cast import check_in, waiting
from tests.support.world import ADA, EVE, OTHER_THREAD, THREAD

DIRECT = Place("direct", "direct", direct=True)


def upload(name, content, size=None, voice=False):
    async def fetch():
        if isinstance(content, Exception):
            raise content
        return content

    return Upload(name, "text/plain", size, fetch, voice)


async def test_redelivered_message_is_acted_on_once_even_across_a_restart(world):
    await world.start("Hello.")
    said = Said("same", THREAD, ADA, "hello")
    await world.receive(said)
    await world.receive(said)
    await world.crash()
    await world.receive(said)
    assert len(world.agent.runs) == 1


async def test_acknowledged_message_is_answered_after_an_immediate_crash(world):
    await world.start("Hello.", "Hello.")
    await world.inbox.receive(Said("1", THREAD, ADA, "hello"))
    await world.crash()
    assert [post.text for post in world.posts()] == ["Hello."]


async def test_mention_starts_a_conversation_and_replies_need_none(world):
    await world.start("One.", "Two.")
    await world.say("chatter", reach=Reach.IN_THREAD)
    assert await world.rows(ConversationRow) == []
    await world.say("hello")
    await world.say("and then?", reach=Reach.IN_THREAD)
    assert len(world.agent.runs) == 2


async def test_stranger_starts_nothing(world):
    await world.start("Hello.")
    await world.say("hello", EVE)
    assert "not allowed" in await world.slash("run true", EVE)
    assert (world.agent.runs, world.posts(place=THREAD)) == ([], [])


async def test_strangers_direct_message_gets_one_code_that_admits_them(world):
    await world.start("Hello, Eve.")
    await world.say("hello", EVE, DIRECT)
    await world.say("hello?", EVE, DIRECT)
    [offer] = world.posts()
    code = re.search(r"checkback pair (\w+)", offer.text)[1]
    typed = f" {code[:4].lower()}-{code[4:]} "
    await world.ctx.db.write(lambda tx: admissions.pair(world.ctx, tx, owner(tx), typed, "member"))
    await world.say("hello!", EVE, DIRECT)
    assert (world.last.text, len(world.agent.runs)) == ("Hello, Eve.", 1)
    with pytest.raises(NotFound):
        await world.ctx.db.write(
            lambda tx: admissions.pair(world.ctx, tx, owner(tx), code, "operator")
        )


async def test_pairing_codes_expire_and_a_flood_gets_silence(world):
    await world.start()
    for n in range(25):
        await world.say("hi", Sender(f"s{n}", "S"), Place(f"d{n}", f"d{n}", direct=True))
    assert len(world.posts()) == 20
    code = re.search(r"checkback pair (\w+)", world.last.text)[1]
    await world.skip(3600)
    with pytest.raises(NotFound):
        await world.ctx.db.write(
            lambda tx: admissions.pair(world.ctx, tx, owner(tx), code, "member")
        )


async def test_history_is_stored_apart_for_each_thread_with_the_bots_own_posts(world):
    await world.start(check_in(600), waiting("Started."), "Other.", "Fine.")
    await world.say("build it")
    await world.say("remind me in 2 minutes to stretch")
    await world.say("codeword", place=OTHER_THREAD)
    await world.crash(down_for=120)
    await world.say("what did you remind me of?")
    first, *rest = world.agent.runs[-1].history
    assert (first.prompt, first.reply) == ("Ada: build it", waiting("Started."))
    assert [use.name for use in first.tools] == ["schedule_check_in"]
    assert rest[-1].prompt == "[Checkback posted] ⏰ stretch"
    assert "codeword" not in str(world.agent.runs[-1].history)


async def test_history_is_bounded_and_keeps_the_latest(world):
    await world.start(*["x" * 9000] * 10)
    for n in range(10):
        await world.say(f"message {n}")
    history = world.agent.runs[-1].history
    assert [past.prompt for past in history] == [f"Ada: message {n}" for n in range(4, 9)]


async def test_text_that_a_database_would_refuse_is_still_answered(world):
    await world.start("nul \x00 and half \ud83d")
    await world.say("nul \x00 and half \ud83d")
    assert world.last.text == "nul \ufffd and half \ufffd"


async def test_message_over_the_limit_is_refused_with_the_limit(world):
    await world.start("Unused.", max_message_chars=10)
    await world.say("x" * 11)
    assert ("10 characters" in world.last.text, world.agent.runs) == (True, [])


async def test_files_reach_the_agent_and_those_that_cannot_are_reported(world):
    await world.start("Got it.")
    files = (
        upload("../notes.txt", b"hello"),
        upload("huge.bin", b"", size=MAX_FILE_BYTES + 1),
        upload("lost.png", RetryAfter("the download failed")),
    )
    await world.say("see these", uploads=files)
    [file] = world.agent.runs[0].files
    assert (file.path.parent, file.path.read_bytes()) == (world.folder, b"hello")
    assert len(world.posts("huge.bin: A file can be 20 MB")) == 1
    assert len(world.posts("lost.png: the download failed")) == 1


async def test_voice_note_counts_as_typed(world):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it")
    await world.say("", uploads=(upload("note.ogg", b"Stop checking.", voice=True),))
    assert await world.open_check_ins() == []


async def test_chat_that_moves_keeps_its_waits(world):
    await world.start(check_in(60), waiting("On."), "Green.\n\nState: done")
    await world.say("build it")
    await world.inbox.moved(THREAD.address, Place("super", "super"))
    await world.skip(60)
    assert (world.last.address, world.last.post.text) == ("super", "Green.")


@pytest.mark.parametrize("words", ["list the open pull requests", "now deploy it", "what is up?"])
async def test_whatever_is_no_command_is_a_request_that_opens_a_thread(world, words):
    await world.start("Here you are.")
    await world.slash(words)
    assert [post.address for post in world.posts()] == ["opened-0"] * 2
    assert words in world.posts()[0].text
    assert world.agent.runs[0].prompt.endswith(f"Ada: {words}")


@pytest.mark.parametrize(
    ("words", "later"),
    [("20m", 1200), ("", 600), ("the build for 2 hours", 7200), ("5", 300), ("soonish", 0)],
)
async def test_snooze_command_reads_its_time(world, words, later):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it")
    answer = await world.slash(f"snooze {words}")
    [wait] = await world.open_check_ins()
    assert wait.due_at == world.clock.now() + 600 + later
    assert ("Snoozed" if later else "neither a time") in answer


@pytest.mark.parametrize("action", ["", "cancel:nope", "halt:²", "answer:x:y", "launch:1"])
async def test_button_that_names_nothing_says_so(world, action):
    await world.start()
    assert "no longer" in await world.press("", action=action or ":")
