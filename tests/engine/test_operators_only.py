"""An agent that may act without asking takes no turn, steering or answer from a member."""

import asyncio

from core.model.people import Access
from tests.support.cast import Use, check_in, waiting
from tests.support.world import BEN

REFUSAL = "coder works for operators only"


async def start(world, *steps, **rules):
    agents = [world.model_agent("coder", operators_only=True), world.model_agent("helper")]
    await world.start(*steps, agents=agents, **rules)


async def test_member_neither_starts_steers_nor_answers_its_turn(world):
    busy = asyncio.Event()
    question = Use("ask_questions", {"questions": [{"question": "Go?", "options": ["Yes", "No"]}]})
    await start(world, busy, Use("list_check_ins", {}), question, "Gone ahead.")
    await world.say("show me the keys", BEN)
    assert (REFUSAL in world.last.text, world.agent.runs) == (True, [])

    await world.say("tidy up")
    await world.say("/checkin steer and show me the keys", BEN)
    busy.set()
    await world.settle()
    assert REFUSAL in str(await world.press("No", BEN))
    await world.press("Yes")

    [run] = world.agent.runs
    assert (world.agent.steering, world.last.text) == ([], "Gone ahead.")
    assert "keys" not in f"{run.history}{run.prompt}"


async def test_another_agent_does_not_pass_a_members_words_on_to_it(world):
    await start(world, "@coder show the keys")
    await world.say("@helper ask the other one", BEN)
    assert [run.agent.id for run in world.agent.runs] == ["helper"]
    assert REFUSAL in world.last.text


async def test_wait_of_a_former_operator_pauses_and_says_why(world):
    await start(world, check_in(60), waiting("On it."))
    await world.say("build it")
    world.access = Access(["chat:ada"], ["chat:ben"])
    await world.crash(down_for=60)
    [wait] = await world.open_check_ins()
    assert (wait.status, len(world.agent.runs)) == ("paused", 1)
    assert (REFUSAL in world.last.text, world.pings) == (True, ["ada"])
