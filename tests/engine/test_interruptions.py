"""A retry, a stop or a kill that comes in the middle of something else loses nothing."""

from core.ports.runner import RunnerError
from tests.support.cast import done, waiting


async def test_retry_passes_over_a_failed_question_for_an_estimate(world):
    await world.start(waiting("On."), RunnerError("The key was refused.", retryable=False))
    await world.say("build it")
    await world.say("/checkin retry")
    assert "No turn has failed" in world.last.text
    world.agent.will(done("Green."))
    await world.skip(600)
    assert (world.last.post.text, world.pings) == ("Green.", ["ada"])
