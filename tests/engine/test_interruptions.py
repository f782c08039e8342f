"""A retry, a stop or a kill that comes in the middle of something else loses nothing."""

import asyncio

import pytest

from core.model import usage
from core.ports.runner import RunnerError, TokensUsed
from storage.errors import StorageError
from storage.tables import Job
from tests.support.cast import Use, check_in, done, job, waiting
from tests.support.world import archive


async def test_retry_passes_over_a_failed_question_for_an_estimate(world):
    await world.start(waiting("On."), RunnerError("The key was refused.", retryable=False))
    await world.say("build it")
    await world.say("/checkin retry")
    assert "No turn has failed" in world.last.text
    world.agent.will(done("Green."))
    await world.skip(600)
    assert (world.last.post.text, world.pings) == ("Green.", ["ada"])


@pytest.mark.parametrize("ended_by", ["stop checking", "archiving"])
async def test_scheduled_check_that_waits_for_its_turn_is_stopped_and_named(world, ended_by):
    work = {"text": "check on the deploy", "when": "in 1 minute", "kind": "work"}
    busy = asyncio.Event()
    await world.start(Use("create_schedule", work), busy, "Scheduled.")
    await world.say("look at it in a minute")
    await world.skip(60)
    await (world.write_in(archive) if ended_by == "archiving" else world.say(ended_by))
    assert "“check on the deploy”" in world.posts("Stopped")[-1].text
    busy.set()
    await world.settle()
    assert len(world.agent.runs) == 1


async def test_wait_that_the_agent_cancelled_is_told_of_when_its_reply_is_cut_off(world):
    await world.start(check_in(60), waiting("On."))
    await world.say("build it")
    [wait] = await world.open_check_ins()
    world.agent.will(Use("cancel_check_in", {"id": wait.id}), asyncio.Event())
    await world.skip(60)
    await world.say("stop")
    assert len(world.posts("Stopped checking on the build")) == 1


async def look_at_a_job(world):
    await world.start(job("sleep 20 # build"), check_in(60), waiting("On."), approvals="auto")
    await world.say("build it")
    [running] = await world.rows(Job)
    return running


async def test_kill_beats_the_check_in_that_a_look_is_about_to_arm(world):
    running, looking = await look_at_a_job(world), asyncio.Event()
    world.agent.will(looking, check_in(60), waiting("Still going."))
    await world.skip(60)
    await world.say(f"/checkin kill {running.id}")
    await world.expect("killed by")
    looking.set()
    await world.settle()
    assert await world.waited_on() == []


async def test_check_in_that_an_agent_arms_after_killing_a_job_outlives_that_job(world):
    running = await look_at_a_job(world)
    kill = Use("stop_job", {"job_id": running.id})
    world.agent.will(kill, check_in(60), waiting("It hung, so I sent it to the cluster."))
    await world.skip(60)
    await world.expect("killed by")
    assert [(w.waiting_on, w.job_id) for w in await world.open_check_ins()] == [("the build", None)]


async def test_database_fault_during_a_countdown_does_not_fail_the_turn(world, monkeypatch):
    await world.start(asyncio.Event(), "Thought.")
    await world.say("think hard")
    await world.skip(300)
    assert world.posts("In 30 s I will ask the agent")

    async def away_once(work, locks=None):
        monkeypatch.undo()
        raise StorageError("The database is unavailable.")

    monkeypatch.setattr(world.ctx.db, "write", away_once)
    await world.live_through(40)
    assert (len(world.posts("Thought.")), world.pings) == (1, [])


async def test_check_now_on_one_wait_leaves_no_other_paused_for_the_question(world):
    asking = "Which disk?\n\nState: needs answer"
    await world.start(check_in(60), check_in(61, "the render"), waiting("On."), asking)
    await world.say("do both")
    await world.skip(61)
    reasons = [wait.pause_reason for wait in await world.open_check_ins()]
    assert reasons == ["question", "side_question"]
    world.agent.will(done("One."), done("Two."))
    await world.press("Check now")
    assert await world.waited_on() == []


async def test_turn_runs_again_if_a_write_that_it_did_not_wait_for_fails(world, monkeypatch):
    def away_once(*_):
        monkeypatch.undo()
        raise StorageError("The database is unavailable.")

    await world.start(TokensUsed(5, 5), asyncio.Event(), "Thought.")
    monkeypatch.setattr(usage, "record", away_once)
    await world.say("think hard")
    await world.live_through(5)
    assert (len(world.agent.runs), len(world.posts("Thought.")), world.pings) == (2, 1, [])
