"""People talk to each other, and not all of them are let in."""

import asyncio

import pytest

from core.ports.bridge import BadRequest, Closed, Gone, Place, Quote, Reach, Relation, Sender
from tests.support.cast import Use, check_in, done, waiting
from tests.support.world import ADA, BEN, EVE, THREAD

DIRECT = Place("ada", "ada", direct=True)


async def write(world, text, who):
    await world.say(text, who, reach=Reach.IN_THREAD)


@pytest.mark.parametrize("colleague", [BEN, EVE])
async def test_with_a_second_voice_a_message_without_a_mention_is_context(world, colleague):
    await world.start("One.", "Two.", "Three.")
    await world.say("hello")
    await write(world, "and again", ADA)
    await write(world, "lol same", colleague)
    await write(world, "the flaky one is test_login", ADA)
    assert (len(world.agent.runs), world.last.post.text) == (2, "Two.")
    await world.say("which is flaky?")
    assert "test_login" in str(world.agent.runs[-1])


@pytest.mark.parametrize("reach", [Reach.IN_THREAD, Reach.OVERHEARD])
async def test_a_stop_that_is_said_to_a_colleague_ends_nothing(world, reach):
    await world.start()
    await world.say("/checkin expect the deploy")
    for text in ("you can stop watching, I'm on it", "stop", "stop checking, I'm on it @Ada"):
        await world.say(text, BEN, reach=reach, mentions_person=True)
    assert await world.waited_on() == ["the deploy"]


async def test_a_stop_that_is_for_the_bot_counts_whoever_else_it_names(world):
    await world.start()
    alert = Quote(Relation.REPLIES_TO, "CI (bot)", "The deploy is retrying.")
    for text, reach, quotes in [
        ("Stop checking!", Reach.IN_THREAD, ()),
        ("checkback, stop watching", Reach.IN_THREAD, ()),
        ("stop watching @Ada's deploy", Reach.IN_THREAD, ()),
        ("stop watching", Reach.IN_THREAD, (alert,)),
        ("you can stop watching, I'm on it", Reach.ADDRESSED, ()),
    ]:
        await world.say("/checkin expect Ada's deploy")
        assert await world.waited_on()
        await world.say(text, BEN, reach=reach, mentions_person=True, quotes=quotes)
        assert await world.waited_on() == [], text


async def test_stops_commands_and_reminders_are_heard_and_any_message_resets_the_limits(world):
    await world.start(
        check_in(60), waiting("On."), check_in(60), waiting("Still."), check_in_max_chain=1
    )
    await world.say("build it")
    await write(world, "lol same", BEN)
    await world.skip(60)
    assert not world.posts("limit")
    await write(world, "checkin list", BEN)
    assert "Waiting on" in world.last.text
    await write(world, "remind me in 5 minutes to look", BEN)
    assert "I will remind you" in world.last.text
    await write(world, "stop checking", BEN)
    assert (await world.waited_on(), len(world.agent.runs)) == ([], 2)


@pytest.mark.parametrize(
    ("reply", "messages", "heard"),
    [
        ("Which?\n\nState: needs answer", [(BEN, "I'd say staging"), (ADA, "haha")], False),
        ("Which?\n\nState: needs answer", [(BEN, "no idea"), (ADA, "staging")], True),
        ("Shall I retry?", [(BEN, "yes please")], True),
        ("Shall I retry?", [(BEN, "yes, but only the unit tests")], True),
        ("Soll ich?\n\nState: needs answer", [(BEN, "Ja")], True),
        ("Shall I retry?", [(ADA, "only the unit tests")], True),
        ("Shall I retry?", [(BEN, "lunch?"), (ADA, "yes")], False),
        ("It is green.", [(BEN, "yes")], False),
    ],
)
async def test_what_plainly_answers_the_bot_is_heard(world, reply, messages, heard):
    await world.start(reply, "Heard.")
    await world.say("/checkin list", BEN)
    await world.say("deploy it")
    for who, text in messages:
        await write(world, text, who)
    assert bool(world.posts("Heard.")) == heard


async def test_small_talk_is_not_taken_for_the_answer_to_an_open_question(world):
    asking = Use("ask_questions", {"questions": [{"question": "Where?", "options": ["Staging"]}]})
    await world.start(asking, done("Deployed."))
    await world.say("deploy it")
    await write(world, "good question", BEN)
    await write(world, "lol", ADA)
    assert not world.posts("Deployed.")
    await write(world, "staging", BEN)
    assert world.posts("Deployed.")


async def test_a_colleague_is_told_once_and_an_operator_lets_them_in_with_a_button(world):
    await world.start("Hello, Eve.")
    assert "not let in yet" in await world.say("hello", EVE)
    await world.crash()
    assert await world.say("hello?", EVE) is None
    [request] = world.posts()
    assert (request.address != THREAD.address, request.pinged) == (True, ["ada"])
    assert "Only an operator" in await world.press("Let in", BEN)
    assert "Eve is in, as a member" in await world.press("Let in")
    assert (request.buttons, world.last.pinged, world.agent.runs) == ({}, ["eve"], [])
    await world.say("hello", EVE)
    await world.say("/checkin run true", EVE)
    assert world.posts("Hello, Eve.") and "Only an operator" in world.last.text


async def test_with_no_direct_chat_the_button_is_in_the_thread_and_a_flood_gets_silence(world):
    async def locate(target):
        raise BadRequest("chat not found")

    world.chat.locate = locate
    await world.start()
    answers = [await world.say("hi", Sender(f"s{n}", "S")) for n in range(21)]
    assert (answers.count(None), len(world.posts("not let in", THREAD))) == (1, 20)
    assert set(world.pings) == {"ada"}


@pytest.mark.parametrize("refusal", [Closed, Gone])
async def test_a_request_that_the_operators_direct_chat_refuses_goes_to_the_thread(world, refusal):
    world.chat.failing["ada"] = refusal("that person takes no direct messages from the bot")
    await world.start()
    await world.say("hello", EVE)
    await world.say("hello", Sender("dan", "Dan"))
    assert [request.pinged for request in world.posts("not let in", THREAD)] == [["ada"]] * 2
    world.chat.failing.clear()
    await world.live_through(60)
    assert len(world.posts("not let in")) == 2
    assert "Dan is in" in await world.press("Let in")


async def test_where_a_bot_cannot_write_first_only_a_chat_that_exists_gets_the_button(world):
    world.chat.can_write_first = False
    await world.start()
    await world.say("hello", EVE)
    [request] = world.posts("not let in", THREAD)
    assert (list(request.buttons), request.pinged) == (["Let in"], ["ada"])
    await world.say("/checkin list", place=DIRECT)
    await world.say("hello", Sender("dan", "Dan"))
    assert world.posts("not let in", DIRECT)


async def test_what_people_say_to_each_other_gets_no_answer_from_the_built_in_agent(world):
    await world.start()
    await world.say("/checkin list")
    await write(world, "let me know when lunch is ready", BEN)
    assert len(world.posts()) == 1


async def test_small_talk_is_not_refused_while_the_queue_is_full(world):
    await world.start(asyncio.Event(), max_queued_messages=1)
    await world.say("build it")
    await world.say("and test it", BEN)
    await write(world, "lol same", BEN)
    assert not world.posts("waiting here already")
