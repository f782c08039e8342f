"""A wait lasts the night, remembers what it was asked, costs little and keeps the thread quiet."""

import asyncio

import pytest

from core.ports.runner import RunnerError
from storage.tables import Job
from tests.support.cast import Think, Use, check_in, done, job, waiting
from tests.support.waiting import until
from tests.support.world import BEN

QUIET_LOOK = (check_in(3600), "NO_REPLY")
FULL = RunnerError("The context is full.", retryable=False, context_full=True)


async def test_keep_waiting_at_a_limit_carries_on(world):
    asking = "Keep waiting?\n\nState: needs answer"
    await world.start(check_in(60), waiting("On."), asking, done("Green."), check_in_max_chain=1)
    await world.say("build it")
    await world.skip(60)
    await world.press("Keep waiting", BEN)
    assert world.last.post.text == "Green."
    assert not any(post.buttons for post in world.posts())


async def test_recurring_work_offers_keep_waiting_before_and_when_it_is_paused(world):
    work = Use("create_schedule", {"text": "report", "when": "every hour", "kind": "work"})
    await world.start(work, "Set.", *["NO_REPLY"] * 11, continuation_limit=10)
    await world.say("report hourly")
    for _ in range(11):
        await world.skip(3600)
    before, at = [post for post in world.posts() if "Keep waiting" in post.buttons]
    assert ("after 1 more run" in before.text, before.pinged, at.pinged) == (True, [], ["ada"])
    await world.press("Keep waiting")
    await world.skip(3600)
    assert len(world.agent.runs) == 12


@pytest.mark.parametrize("said", [["build it", "keep checking until 3pm"], ["watch it till 3pm"]])
async def test_keep_checking_until_lifts_both_limits_until_then(world, said):
    limits = {"check_in_max_chain": 1, "continuation_limit": 2}
    await world.start(check_in(3600), waiting("On."), *QUIET_LOOK * 9, **limits)
    for words in said:  # at 09:12
        await world.say(words)
    for _ in range(5):
        await world.skip(3600)
    assert (len(world.agent.runs), world.pings) == (6, [])
    for _ in range(3):
        await world.skip(3600)
    assert world.pings == ["ada"]


async def test_extension_has_a_stated_ceiling(world):
    await world.start(check_in(3600), waiting("On."))
    await world.say("build it")
    await world.say("keep checking for 3 days")
    [wait] = await world.open_check_ins()
    assert wait.extended_until == world.clock.now() + 86400
    assert "is the most at a time, with up to 200 looks" in world.last.text


async def test_looks_leave_the_history_as_it_was_and_recall_the_latest(world):
    looks = [step for n in range(6) for step in (check_in(60), waiting(f"At step {n}."))]
    await world.start(check_in(60), waiting("On."), *looks)
    await world.say("train it")
    for _ in range(6):
        await world.skip(60)
    _, first, *_, last = world.agent.runs
    assert (last.instructions, last.history) == (first.instructions, first.history)
    assert ("At step 4." in last.prompt, "At step 1." in last.prompt) == (True, False)


async def test_look_is_given_only_the_new_output(world):
    command = "seq 100 120; until [ -e go ]; do sleep 0.02; done; echo fresh; sleep 60"
    again = (check_in(60, "it"), "NO_REPLY")
    await world.start(job(command), *again * 3, approvals="auto")
    await world.say("train it")
    [started] = await world.rows(Job)

    async def look_after(printed):
        async def has_printed():
            return printed in (await world.ctx.jobs.output(started.id, 200)).text

        await until(has_printed)
        await world.skip(60)
        return world.agent.runs[-1].prompt.rpartition("instructions)")[2]

    assert "\n110\n" in await look_after("120")
    (world.folder / "go").touch()
    assert "```\nfresh\n```" in await look_after("fresh")
    await world.ctx.jobs.stop(started.id)


@pytest.mark.parametrize("pushed_out_by", ["chatter", "/checkin new"])
async def test_request_and_what_was_said_of_it_are_always_in_the_prompt(world, pushed_out_by):
    await world.start(check_in(600, "training"), waiting("On."), *["Ok."] * 9)
    await world.say("Train it; kill it if grad_norm goes over 5")
    await world.say("make that 7", BEN)
    for words in ["lorem ipsum " * 900] * 7 if pushed_out_by == "chatter" else [pushed_out_by]:
        await world.say(words)
    await world.skip(600)
    look = world.agent.runs[-1]
    assert "grad_norm" not in str(look.history)
    assert "kill it if grad_norm goes over 5" in look.prompt
    assert "make that 7" in look.prompt


async def test_full_context_shortens_the_history_for_good(world):
    await world.start(*["Read."] * 4, FULL, "Read it.", "Hello.")
    for number in range(6):
        await world.say(f"part {number} " + "x" * 1000)
    assert [len(run.history) for run in world.agent.runs] == [0, 1, 2, 3, 4, 1, 2]
    assert world.pings == []


async def test_context_that_is_full_with_no_history_is_an_error_with_its_cause(world):
    await world.start(FULL)
    await world.say("hello")
    assert "context is full" in world.last.text


async def test_status_that_says_nothing_new_goes_on_the_card(world):
    statuses = ["Still running after 2 min, at 40%.", "Running, 40%, 5 min in.", "At 60%."]
    looks = [step for status in statuses for step in (check_in(60), waiting(status))]
    await world.start(check_in(60), waiting("On."), *looks)
    await world.say("build it")
    await world.skip(60)
    await world.skip(60)
    assert (len(world.posts()), "5 min in" in world.last.post.footer) == (2, True)
    await world.skip(60)
    assert (world.last.post.text, "5 min in" in world.last.text) == ("At 60%.", False)


async def test_status_question_during_a_turn_is_answered_at_once_with_no_model(world):
    await world.start(Think(90), "Found.", "Nothing is going on.")
    await world.say("find it")
    await world.skip(60)
    await world.say("any update?", BEN)
    assert world.last.text == "The agent has been busy for 1 min, and is thinking."
    await world.skip(30)
    await world.say("status?")
    assert len(world.agent.runs) == 2


async def test_card_appears_while_its_turn_drags_on(world):
    await world.start(check_in(600), Think(100), waiting("On."))
    await world.say("build it")
    await world.live_through(6)
    assert len(world.posts("Waiting on the build")) == 1
    await world.skip(100)
    assert [post.post.text for post in world.posts()] == ["On."]


async def test_stop_checking_ends_a_turn_that_only_that_wait_woke(world):
    await world.start(check_in(60), waiting("On."), asyncio.Event(), "Hello.")
    await world.say("build it")
    await world.skip(60)
    await world.say("stop checking")
    await world.say("hello")
    assert world.last.text == "Hello."
