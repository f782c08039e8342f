"""An outage of the model, of a place or of the database pauses a wait, and ends none."""

from itertools import pairwise

import pytest

from core.ports.bridge import Closed, Gone, Place, Said, TokenRefused
from core.ports.runner import RunnerError
from storage.errors import StorageError
from storage.tables import Schedule, Transition
from tests.support.cast import check_in, done, waiting
from tests.support.world import ADA, THREAD

OVERLOADED = RunnerError("The model is overloaded.", retryable=True)
REFUSED = RunnerError("The key was refused.", retryable=False)
TRIES_IN_A_TURN = 5


async def fail_looks(world, count):
    """Let that many looks come due and fail, each after its own quick tries."""
    for _ in range(count):
        world.agent.will(*[OVERLOADED] * TRIES_IN_A_TURN)
        [wait, *_] = await world.open_check_ins()
        for seconds in (wait.due_at - world.clock.now(), 1, 2, 4, 8):
            await world.skip(seconds)


async def test_short_outage_of_the_model_pauses_a_wait_and_pings_nobody(world):
    await world.start(check_in(60), waiting("On."))
    await world.say("build it")
    await fail_looks(world, 1)
    [card] = world.posts()
    assert "paused while the model is failing, next try" in card.text
    world.agent.will(done("Green."))
    await world.skip(60)
    assert (world.last.post.text, world.pings) == ("Green.", ["ada"])


async def test_long_outage_is_retried_ever_more_rarely_and_pings_once(world):
    await world.start(check_in(60), waiting("On."), continuation_limit=2)
    await world.say("build it")
    await fail_looks(world, 7)
    assert world.pings == []
    await fail_looks(world, 2)
    tries = [step.at for step in await world.rows(Transition, Transition.status == "queued")]
    minutes = [(later - earlier - 15) / 60 for earlier, later in pairwise(sorted(tries))]
    assert minutes == [1, 2, 4, 8, 15, 15, 15, 15]
    [notice] = world.posts("overloaded")
    assert (world.pings, list(notice.buttons)) == (["ada"], ["Retry"])
    world.agent.will(check_in(60), waiting("Back."))
    await world.skip(900)
    assert (await world.waited_on(), notice.buttons) == (["the build"], {})


async def test_after_a_day_of_outage_the_wait_stands_until_somebody_acts(world):
    await world.start(check_in(60), waiting("On."))
    await world.say("build it")
    await fail_looks(world, 1)
    world.clock.jump(86400)
    world.agent.will(*[OVERLOADED] * TRIES_IN_A_TURN)
    await world.live_through(20)
    [wait] = await world.open_check_ins()
    assert (wait.pause_reason, world.pings) == ("model_error", ["ada"])


@pytest.mark.parametrize("mended_by", ["Retry", "a message", "a restart"])
async def test_refused_key_pauses_every_wait_with_one_ping_until_it_is_mended(world, mended_by):
    await world.start(check_in(60), check_in(61, "the render"), waiting("On."), REFUSED, REFUSED)
    await world.say("do both")
    await world.skip(3600)
    assert [wait.pause_reason for wait in await world.open_check_ins()] == ["model_error"] * 2
    assert (world.pings, len(world.agent.runs)) == (["ada"], 3)
    world.agent.will(done("One."), done("Two."))
    if mended_by == "a restart":
        await world.crash()
    else:
        await (world.press("Retry") if mended_by == "Retry" else world.say("/checkin list"))
    assert (await world.waited_on(), world.last.post.text) == ([], "Two.")
    assert not any(post.buttons for post in world.posts())


async def test_revoked_token_shows_as_a_fault_until_a_post_goes_through(world):
    await world.start("Hello.")
    world.chat.failing[THREAD.address] = TokenRefused("the token was revoked")
    await world.say("hello")
    assert world.engine.faults == {"chat outbox": "the token was revoked"}
    world.chat.failing.clear()
    await world.skip(15)
    assert (world.engine.faults, world.last.text) == ({}, "Hello.")


async def close_the_place(world):
    await world.start(check_in(120), waiting("On."), done("Green."))
    await world.say("build it")
    await world.say("remind me in 1 minute to stretch")
    await world.say("remind me every 2 minutes to drink")
    world.chat.failing[THREAD.address] = Closed("the topic is closed")
    await world.skip(60)
    await world.skip(60)


async def test_closed_place_pauses_its_waits_and_they_resume_by_themselves(world):
    await close_the_place(world)
    paused = [*await world.open_check_ins(), *await world.rows(Schedule, Schedule.rule != "")]
    assert [each.pause_reason for each in paused] == ["place_closed"] * 2
    assert len(world.agent.runs) == 1
    world.chat.failing.clear()
    await world.skip(15)
    assert sorted(post.post.text for post in world.posts()[3:]) == [
        "Green.",
        "⏰ drink",
        "⏰ stretch",
    ]
    assert world.pings == ["ada"] * 3


async def test_place_that_stays_closed_is_told_of_once_in_a_direct_chat(world):
    await close_the_place(world)
    for _ in range(3):
        await world.skip(600)
    explanation, reminder = world.posts(place=Place("ada", "ada"))
    assert "the topic is closed" in explanation.text
    assert "paused: the build, “drink”" in explanation.text
    assert (reminder.post.text, world.pings) == ("⏰ stretch", ["ada"])
    world.chat.failing.clear()
    await world.say("/checkin status")
    assert [post.pinged for post in world.posts("⏰ stretch", THREAD)] == [[]]


@pytest.mark.parametrize(("cause", "left"), [(Closed("locked"), 1), (Gone("deleted"), 0)])
async def test_only_a_certain_deletion_ends_the_waits_of_a_place(world, cause, left):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it")
    await world.inbox.closed(cause, channel=THREAD.channel)
    assert len(await world.open_check_ins()) == left


async def test_stop_that_the_database_could_not_take_is_caught_up_on_first(world, monkeypatch):
    await world.start(check_in(60), waiting("On."))
    await world.say("build it")
    stop = Said("lost", THREAD, ADA, "stop checking")

    async def away(work, locks=None):
        raise StorageError("The database is unavailable.")

    with monkeypatch.context() as patch, pytest.raises(StorageError):
        patch.setattr(world.ctx.db, "write", away)
        await world.inbox.receive(stop)
    world.chat.backlog.append(stop)
    await world.skip(60)
    assert (await world.waited_on(), len(world.agent.runs)) == ([], 1)
