"""A world in which turns, jobs and watches all stand still until a test moves them."""

import asyncio
from collections import defaultdict
from dataclasses import replace

from core.ports.jobs import Exit, Output
from core.ports.probe import Reading, Verdict
from core.runtime.engine import Engine
from tests.support.world import World


class FakeJobHost:
    def __init__(self, clock):
        self._clock = clock
        self._exits = {}
        self._ended = defaultdict(asyncio.Event)

    def end(self, job_id, code=None, signal=None):
        self._exits.setdefault(job_id, Exit(self._clock.now(), code, signal))
        self._ended[job_id].set()

    async def launch(self, job_id, command, workdir, environment):
        pass

    async def wait(self, job_id):
        await self._ended[job_id].wait()
        return self._exits[job_id]

    async def output(self, job_id, max_chars):
        return Output("", None)

    def output_stamp(self, job_id):
        return None

    async def stop(self, job_id):
        self.end(job_id, signal=15)

    async def discard(self, job_id):
        pass


class FakeProber:
    verdict = Verdict.NOT_YET

    def describe(self, probe, *, operator, workdir=None):
        return f"{probe.target} to exist"

    async def look(self, probe, memory, *, operator, workdir):
        return Reading(self.verdict, f"{probe.target} is {self.verdict}.")

    async def close(self):
        pass


class Gate(asyncio.Event):
    """A step of the scripted agent that knows whether a turn is waiting at it."""

    waiting = 0

    async def wait(self):
        self.waiting += 1
        try:
            return await super().wait()
        finally:
            self.waiting -= 1


class SteppedWorld(World):
    def __init__(self, folder, database_url):
        super().__init__(folder, database_url)
        self.jobs, self.prober, self.gate = FakeJobHost(self.clock), FakeProber(), Gate()
        self.let_agent()

    def prepare(self):
        super().prepare()
        self.ctx = replace(self.ctx, jobs=self.jobs, prober=self.prober)
        self.engine = Engine(self.ctx)
        self.inbox = self.engine.inboxes["chat"]

    def let_agent(self, *steps):
        """Take these steps. Then this turn, or the next, hangs again."""
        self.gate.set()
        self.gate = Gate()
        self.agent.steps.clear()
        self.agent.will(*steps, *[self.gate] * 1000)
