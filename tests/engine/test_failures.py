"""Model errors, and turns that a crash cuts off."""

import asyncio

from core.ports.runner import RunnerError
from tests.support.cast import check_in, done, waiting
from tests.support.world import SECRET

OVERLOADED = RunnerError("The model is overloaded.", retryable=True)


async def test_model_error_is_retried_with_back_off_and_nobody_hears_of_it(world):
    await world.start(check_in(60), waiting("On."), OVERLOADED, OVERLOADED, done("Green."))
    await world.say("build it")
    tries = []
    for seconds in (60, 1, 1, 1):
        await world.skip(seconds)
        tries.append(len(world.agent.runs) - 1)
    assert tries == [1, 2, 2, 3]
    assert [post.post.text for post in world.posts()] == ["On.", "Green."]


async def test_refused_key_is_not_retried_or_shown(world):
    await world.start(RunnerError(f"The key {SECRET} was refused.", retryable=False), "Hello.")
    await world.say("hello")
    await world.live_through(20)
    assert len(world.agent.runs) == 1
    assert "secret" in world.last.text
    assert SECRET not in world.last.text
    await world.say("/checkin retry")
    assert world.last.post.text == "Hello."


async def test_failed_estimate_leaves_the_backup_standing_in_silence(world):
    await world.start(waiting("On."), RunnerError("No.", retryable=False))
    await world.say("build it")
    assert ([w.fallback for w in await world.open_check_ins()], len(world.posts())) == ([True], 1)


async def test_check_in_of_a_turn_that_then_fails_still_shows_and_fires(world):
    await world.start(check_in(60), RunnerError("No.", retryable=False), done("Green."))
    await world.say("build it")
    assert "Cancel" in world.last.buttons
    await world.skip(60)
    assert world.last.post.text == "Green."


async def test_turn_cut_off_by_a_crash_is_taken_up_knowing_what_ran(world):
    await world.start(check_in(600), asyncio.Event(), check_in(600), waiting("Started."))
    await world.say("build it")
    await world.crash()
    prompt = world.agent.runs[1].prompt
    assert "already run" in prompt
    assert "schedule_check_in(" in prompt
    assert prompt.endswith("Ada: build it")
    assert (await world.waited_on(), len(world.posts("Started"))) == (["the build"], 1)


async def test_turn_that_keeps_bringing_the_service_down_is_given_up(world):
    await world.start(*[asyncio.Event()] * 10)
    await world.say("build it")
    for _ in range(10):
        await world.crash()
    assert "went down during every try" in world.last.text


async def test_retry_that_repeats_its_check_in_arms_one(world):
    await world.start(check_in(600), OVERLOADED, check_in(600), waiting("Started."))
    await world.say("build it")
    await world.skip(1)
    assert (await world.waited_on(), len(world.posts())) == (["the build"], 1)
