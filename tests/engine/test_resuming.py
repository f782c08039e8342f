"""A turn that a crash cut off ends as it would have without the crash."""

import asyncio

import pytest

from tests.support.cast import check_in, done, waiting


@pytest.mark.parametrize(
    ("due_before", "down_for"), [(True, 0), (False, 60)], ids=["before the crash", "while down"]
)
async def test_look_that_rearmed_a_wait_which_came_due_again_is_finished_and_then_followed(
    world, due_before, down_for
):
    await world.start(
        check_in(60), waiting("Started."),
        check_in(60), asyncio.Event(), waiting("Halfway."),
        done("Green."),
    )  # fmt: skip
    await world.say("build it")
    await world.skip(60)
    await world.skip(60 if due_before else 0)
    world.chat.connects = False  # so that the timers and the turn start together
    await world.crash(down_for)
    await world.skip(5)
    assert [run.occasion.cause for run in world.agent.runs] == ["person", *["check_in"] * 3]
    assert "have already run" in world.agent.runs[2].prompt
    assert (world.last.post.text, world.pings) == ("Green.", ["ada"])
    assert await world.waited_on() == []
