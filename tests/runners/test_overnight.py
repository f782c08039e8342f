"""The CLIs under the real engine: left alone for a night, they look with their own shells."""

from dataclasses import replace

import pytest

from storage.tables import Turn
from tests.runners.bench import NATIVES
from tests.support.model import call
from tests.support.waiting import until

REQUEST = "babysit slurm job 4411 overnight with ./squeue. Going to bed."
LOOK = "./squeue -j 4411"
HOUR = 3600

pytestmark = pytest.mark.parametrize("backend", NATIVES)


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


class Night:
    """A cluster with one job, and a model that reports whatever its shell gave it."""

    def __init__(self, world, bench):
        self.world, self.bench = world, bench
        script = bench.workdir / "squeue"
        script.write_text('#!/bin/sh\necho look >> looks\necho "job $2 is $(cat state)"\n')
        script.chmod(0o755)
        self.job_is("RUNNING")
        bench.model.otherwise = self._answer
        self._prepare, world.prepare = world.prepare, self._prepare_with_the_runner

    def job_is(self, state):
        (self.bench.workdir / "state").write_text(state)

    @property
    def looks(self):
        record = self.bench.workdir / "looks"
        return record.read_text().count("look") if record.exists() else 0

    async def start(self, **profile):
        await self.world.start(agents=[replace(self.bench.agent, **profile)])

    async def turns_ended(self):
        async def none_left():
            return not await self.world.rows(Turn, Turn.status.in_(["queued", "running"]))

        await until(none_left)
        await self.world.settle()

    async def sleep(self, seconds):
        await self.world.skip(seconds)
        await self.turns_ended()

    async def restart(self):
        await self.bench.runner.close()
        self.bench.restart()
        await self.world.crash()

    def _prepare_with_the_runner(self):
        self._prepare()
        self.world.ctx.runners[self.bench.agent.backend] = self.bench.runner

    def _answer(self, prompt):
        result = "".join(prompt.results)
        if not prompt.results:
            return self.bench.shell(LOOK)
        if "job 4411 is COMPLETED" in result:
            return "Job 4411 has completed.\n\nState: done"
        if "is set for" not in result:
            return call("schedule_check_in", delay_seconds=HOUR, waiting_on="slurm job 4411")
        if "job 4411 is RUNNING" not in prompt.text:
            return "I could not look.\n\nState: waiting"
        return "Job 4411 is running.\n\nState: waiting"


@pytest.fixture
async def night(bench, world):
    return Night(world, bench)


async def test_one_keep_allowing_before_bed_ends_in_one_true_ping(night, world, bench):
    await night.start(allow=("touch by-*",))
    await world.say(REQUEST)
    assert LOOK in (await world.expect("May I run")).text
    await world.press("Keep allowing")
    await night.turns_ended()
    bench.model.queue(bench.shell("touch by-pattern"), bench.shell(LOOK))
    await night.sleep(HOUR)
    assert (night.looks, world.pings) == (2, ["ada"])
    assert (bench.workdir / "by-pattern").exists()

    await night.restart()
    night.job_is("COMPLETED")
    await night.sleep(HOUR)
    await night.sleep(8 * HOUR)

    assert (world.last.text, world.last.pinged) == ("Job 4411 has completed.\n✅ Done", ["ada"])
    assert (night.looks, world.pings, len(world.posts("May I run"))) == (3, ["ada", "ada"], 1)
    assert not any(post.buttons for post in world.posts())


async def test_keep_allowing_after_the_approval_has_timed_out_resumes_the_wait(night, world):
    await night.start()
    await world.say(REQUEST)
    await world.expect("May I run")
    await night.sleep(300)
    await night.sleep(8 * HOUR)
    assert (night.looks, world.pings, len(world.posts("cannot look"))) == (0, ["ada"], 1)

    night.job_is("COMPLETED")
    await world.press("Keep allowing")
    await night.turns_ended()

    assert (world.last.text, world.last.pinged) == ("Job 4411 has completed.\n✅ Done", ["ada"])
    assert (night.looks, len(world.posts("May I run"))) == (1, 1)
