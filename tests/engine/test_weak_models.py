"""A model that repeats, loops, uses wrong ids and forgets its state line breaks no promise."""

import json
import random

import pytest

from core.ports.runner import Replied, TextDelta, ToolFinished, ToolResult, ToolStarted
from storage.tables import Turn, Wait
from tests.support.cast import Use, check_in, waiting


async def test_same_subject_re_arms_the_same_wait(world):
    await world.start(check_in(600), check_in(700, "Build"), "On.", check_in(60, "my build"), "Ok.")
    await world.say("build it")
    await world.say("look sooner")
    assert [wait.due_at - world.clock.now() for wait in await world.rows(Wait)] == [60]


async def test_repeated_call_is_answered_once_and_then_the_turn_has_to_reply(world):
    await world.start(*[check_in(600)] * 3, waiting("On."))
    await world.say("build it")
    assert "Write your reply now" in world.agent.results[1].text
    assert (world.agent.runs[1].tools, world.last.post.text) == ([], "On.")
    assert await world.waited_on() == ["the build"]


async def test_check_ins_id_given_as_a_jobs_is_explained(world):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it")
    [wait] = await world.open_check_ins()
    world.agent.will(Use("job_status", {"job_id": wait.id}), check_in(60, job_id=wait.id), "Ok.")
    await world.say("how is it?")
    mistaken, armed = world.agent.results[1:]
    assert ("is a check-in's id" in mistaken.text, armed.failed) == (True, False)


async def test_no_schema_bounds_a_length_but_the_tool_does(world):
    await world.start(check_in(60, "x" * 2001), "Hm.")
    await world.say("build it")
    assert "Length" not in json.dumps([tool.schema for tool in world.agent.runs[0].tools])
    assert "2,000 characters at the most" in world.agent.results[0].text


class UnrulyAgent:
    """It never says that the work is over, and so its wait may never end."""

    def __init__(self, seed):
        self._dice = random.Random(seed)
        self.runs = []
        self.calls = 0

    async def run(self, run):
        self.runs.append(run)
        dice, tools = self._dice, {tool.name: tool for tool in run.tools}
        first = len(self.runs) == 1
        habit = [self._call() for _ in range(dice.choice([1, 1, 2]))]
        steps = habit * dice.choice([0, 1, 1, 3, 1000])
        for name, arguments in [("schedule_check_in", check_in(60).arguments)] * first + steps:
            self.calls += 1
            yield ToolStarted(str(self.calls), name, arguments)
            tool = tools.get(name)
            result = await tool.call(arguments) if tool else ToolResult("No such tool.", True)
            yield ToolFinished(str(self.calls), result)
        reply = dice.choice(["", "NO_REPLY", "Still going.", "State: waiting", "Hm. NO_REPLY"])
        yield TextDelta(reply)
        yield Replied(reply)

    def _call(self):
        dice = self._dice
        subject = dice.choice(["the build", "The Build", "build", "the build's progress"])
        return dice.choice(
            [
                ("schedule_check_in", {"delay_seconds": 60, "waiting_on": subject}),
                ("schedule_check_in", {"delay_seconds": 90, "waiting_on": subject, "job_id": "c1"}),
                ("schedule_check_in", {"delay_seconds": 1, "waiting_on": subject}),
                ("schedule_check_in", {"delay": "soon"}),
                ("cancel_check_in", {"id": "the build"}),
                ("job_status", {"job_id": "c1"}),
                ("list_check_ins", {}),
                ("look_at_it", {}),
            ]
        )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_unruly_model_loses_no_wait_pings_once_and_is_capped(world, seed):
    await world.start("unused", check_in_max_chain=6, continuation_limit=10)
    unruly = world.ctx.runners["api"] = UnrulyAgent(seed)
    await world.say("build it")
    for _ in range(12):
        await world.skip(600)
    [wait] = await world.rows(Wait)
    assert (wait.status, world.pings) == ("paused", ["ada"])
    assert [post for post in world.posts() if "NO_REPLY" in post.text] == []
    assert len(world.posts("Waiting on")) == 1
    assert len(await world.rows(Turn, Turn.claims > 0)) <= 11
    assert unruly.calls <= 10 * len(unruly.runs)
