"""What happens when an agent promises a follow-up and arms nothing."""

import re

import pytest

from tests.support.cast import Use, check_in, done, waiting


def cancel_the_fallback(world):
    return Use(
        "cancel_check_in",
        lambda: {"id": re.search(r'the id "(\w+)"', world.agent.runs[-1].prompt)[1]},
    )


@pytest.mark.parametrize(
    "reply",
    [
        waiting("On it."),
        "I'll check back.",
        "I will let you know when it finishes.",
        "More soon.",
        "Ich melde mich, sobald der Build fertig ist.",
    ],
)
async def test_promise_without_a_check_in_gets_a_fallback_and_one_silent_question(world, reply):
    await world.start(reply, "I'll check back, I said.")
    await world.say("build it")
    [fallback] = await world.open_check_ins()
    assert (fallback.fallback, fallback.due_at) == (True, world.clock.now() + 600)
    assert [run.occasion.cause for run in world.agent.runs] == ["person", "estimate"]
    [post] = world.posts()
    assert "next look" in post.post.footer


@pytest.mark.parametrize(
    "reply",
    [
        "The log says:\n\n> I'll check back later",
        "```\nI will let you know when it finishes\n```",
        "Once you approve, I'll let you know how it goes.",
    ],
)
async def test_quoted_promise_or_one_that_waits_on_the_person_arms_nothing(world, reply):
    await world.start(reply)
    await world.say("build it")
    assert (await world.open_check_ins(), len(world.agent.runs)) == ([], 1)


async def test_promise_with_an_open_check_in_needs_no_fallback(world):
    await world.start(check_in(600), waiting("Started."), "I'll let you know when it is done.")
    await world.say("build it")
    await world.say("thanks")
    assert [wait.fallback for wait in await world.open_check_ins()] == [False]


async def test_real_estimate_replaces_the_fallback_on_the_same_card(world):
    await world.start(waiting("On it."), check_in(900, "the compile"), "Nobody reads this.")
    await world.say("build it")
    [wait] = await world.open_check_ins()
    assert (wait.fallback, wait.due_at) == (False, world.clock.now() + 900)
    [post] = world.posts()
    assert "the compile" in post.text


async def test_false_alarm_is_cancelled_without_a_word(world):
    await world.start("I'll check back.", cancel_the_fallback(world), "NO_REPLY")
    await world.say("say something")
    assert (await world.open_check_ins(), world.pings) == ([], [])
    assert [post.text for post in world.posts()] == ["I'll check back."]


@pytest.mark.parametrize("reply", ["Still going.", "NO_REPLY", "NO_REPLY\nState: done"])
async def test_woken_turn_that_leaves_the_wait_open_gets_a_fallback(world, reply):
    await world.start(check_in(60), check_in(900, "the render"), waiting("On."), reply, "NO_REPLY")
    await world.say("build it")
    await world.skip(60)
    waits = await world.open_check_ins()
    assert [(w.waiting_on, w.fallback) for w in waits] == [
        ("the build", True),
        ("the render", False),
    ]
    assert (world.agent.runs[-1].occasion.cause, world.pings) == ("estimate", [])


async def test_cancelling_a_woken_turns_fallback_ends_the_wait_with_a_ping(world):
    await world.start(
        check_in(60), waiting("On."), "It is green.", cancel_the_fallback(world), "Ok"
    )
    await world.say("build it")
    await world.skip(60)
    assert (await world.open_check_ins(), world.pings) == ([], ["ada"])
    assert "Stopped checking on the build" in world.last.text


async def test_agent_is_never_asked_twice_in_a_row(world):
    await world.start(
        waiting("On it."), "NO_REPLY", waiting("Still on it."),
        check_in(60), waiting("Nearly."), waiting("Hm."), "NO_REPLY", done("Green."),
    )  # fmt: skip
    await world.say("build it")
    for seconds in (600, 600, 60, 600):
        await world.skip(seconds)
    assert [run.occasion.cause for run in world.agent.runs] == [
        "person", "estimate", "check_in", "check_in", "check_in", "estimate", "check_in",
    ]  # fmt: skip
    assert world.pings == ["ada"]


async def test_agent_without_the_tool_is_not_told_of_check_ins_and_gets_no_fallback(world):
    agent = world.model_agent("quiet", tools=frozenset({"start_job", "ask_questions"}))
    await world.start(waiting("I'll check back."), agents=[agent])
    await world.say("build it")
    [run] = world.agent.runs
    told = run.instructions + run.prompt + " ".join(tool.description for tool in run.tools)
    assert not re.search("check.in", told, re.IGNORECASE)
    assert await world.open_check_ins() == []


@pytest.mark.parametrize(("subject", "open_after"), [("the build", 1), ("the render", 2)])
async def test_later_check_in_replaces_a_fallback_only_on_its_subject(world, subject, open_after):
    await world.start(waiting("On it."), "NO_REPLY", check_in(900, subject), waiting("Ok."))
    await world.say("build it")
    await world.say("and then?")
    assert len(await world.open_check_ins()) == open_after
