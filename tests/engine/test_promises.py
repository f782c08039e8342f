"""Whatever people, the agent, the clock and crashes do, no wait goes quiet and stop means stop."""

import asyncio
import shutil

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from core.ports.runner import RunnerError
from storage.tables import Turn, Wait
from tests.support.cast import check_in, done, waiting
from tests.support.world import World

BEHAVIOURS = {
    "schedules": [check_in(60), waiting("Waiting.")],
    "schedules another": [check_in(300, "the render"), waiting("Waiting.")],
    "schedules in silence": [check_in(60), "NO_REPLY"],
    "promises": ["Waiting. I'll check back."],
    "says nothing": ["NO_REPLY"],
    "continues": ["More.\n\nState: continuing"],
    "asks": ["Which?\n\nState: needs answer"],
    "finishes": [done("Finished.")],
    "fails": [RunnerError("The key was refused.", retryable=False)],
}
SEEDED = settings(
    stateful_step_count=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


class Waits(RuleBasedStateMachine):
    """Each turn hangs until `agent_acts`, so that anything can happen in the middle of one."""

    def __init__(self, world):
        super().__init__()
        self.loop = asyncio.Runner()
        self.world = world
        self.stopped = False
        self._hang()
        self.loop.run(self.world.start(self.gate, check_in_max_chain=3, continuation_limit=4))

    def teardown(self):
        self.loop.run(self.world.go_down())
        self.loop.close()

    def _hang(self, *steps):
        self.gate = asyncio.Event()
        self.world.agent.steps.clear()
        self.world.agent.will(*steps, *[self.gate] * 20)

    def _rows(self, table, *conditions):
        return self.loop.run(self.world.rows(table, *conditions))

    @rule()
    def say(self):
        self.stopped = False
        self.loop.run(self.world.say("look into it"))

    @precondition(lambda self: self._rows(Turn, Turn.status == "running"))
    @rule(behaviour=st.sampled_from(sorted(BEHAVIOURS)))
    def agent_acts(self, behaviour):
        opened = self.gate
        self._hang(*BEHAVIOURS[behaviour])
        opened.set()
        self.loop.run(self.world.settle())

    @rule(seconds=st.sampled_from([60, 600]))
    def fire(self, seconds):
        self.world.clock.jump(seconds)
        self.loop.run(self.world.skip(1))

    @rule(words=st.sampled_from(["stop checking", "stop"]))
    def stop(self, words):
        self.stopped = True
        self.loop.run(self.world.say(words))

    @precondition(lambda self: any("Cancel" in post.buttons for post in self.world.posts()))
    @rule()
    def cancel(self):
        wait_id = self.world.action("Cancel").partition(":")[2]
        self.loop.run(self.world.press("Cancel"))
        assert [wait.status for wait in self._rows(Wait, Wait.id == wait_id)] == ["ended"]

    @rule(down_for=st.sampled_from([0, 900]))
    def crash(self, down_for):
        self._hang()
        self.loop.run(self.world.crash(down_for))

    @invariant()
    def stop_means_stop(self):
        assert not (self.stopped and self._rows(Wait, Wait.status != "ended"))

    @invariant()
    def every_wait_has_a_next_look_or_a_person_who_was_told(self):
        unfinished = self._rows(Turn, Turn.status.in_(["queued", "running"]))
        for wait in self._rows(Wait, Wait.status != "ended"):
            if wait.status == "armed":
                assert wait.due_at > self.world.clock.now()
            elif wait.status in ("queued", "looking"):
                assert wait.id in [turn.wait_id for turn in unfinished]
            else:
                assert self.world.pings
                assert self.world.posts("paused")

    @invariant()
    def a_promise_is_never_the_last_word(self):
        busy = self._rows(Turn, Turn.status.in_(["queued", "running"]))
        if busy or self._rows(Wait, Wait.status != "ended"):
            return
        posts = self.world.posts()
        promises = [n for n, post in enumerate(posts) if post.post.text.startswith("Waiting.")]
        if promises:
            stops = self.world.posts("Stopped")
            assert stops or any(post.pinged for post in posts), [post.text for post in posts]
            assert stops or promises[-1] < len(posts) - 1


class TestWaits:
    def test_on_sqlite(self, tmp_path_factory, sqlite_template):
        def machine():
            folder = tmp_path_factory.mktemp("waits")
            return Waits(World(folder, f"sqlite:///{shutil.copy(sqlite_template, folder)}"))

        run_state_machine_as_test(machine, settings=settings(SEEDED, max_examples=10))

    def test_on_postgres(self, tmp_path, postgres):
        def machine():
            return Waits(World(tmp_path, postgres.create()))

        run_state_machine_as_test(machine, settings=settings(SEEDED, max_examples=2))
