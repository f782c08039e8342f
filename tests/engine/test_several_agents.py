"""Conversations with several agents."""

import asyncio

import pytest

from core.ports.bridge import Reach
from tests.support.cast import check_in, waiting
from tests.support.world import BEN


@pytest.fixture
def start(world):
    async def with_a_reviewer(*steps, **rules):
        agents = [world.model_agent("coder"), world.model_agent("reviewer")]
        await world.start(*steps, agents=agents, **rules)
        await world.say("/checkin agent add reviewer")
        await world.skip(1)

    return with_a_reviewer


def speakers(world):
    return [run.agent.id for run in world.agent.runs]


async def test_naming_an_agent_gives_it_the_turn_and_other_words_go_to_the_lead(world, start):
    await start(check_in(600), waiting("Reading."), "Hello.")
    await world.say("@Reviewer have a look")
    assert world.last.text.startswith("**reviewer:**")
    assert "reviewer" in world.last.post.footer
    await world.say("hello")
    assert speakers(world) == ["reviewer", "coder"]
    assert "reviewer replied: Reading." in world.agent.runs[1].history[-1].prompt


async def test_words_that_mention_a_person_start_no_turn_but_are_remembered(world, start):
    await start("Yes.")
    await world.say("@Ben what do you think?", reach=Reach.IN_THREAD, mentions_person=True)
    assert speakers(world) == []
    await world.say("did you see that?")
    assert world.agent.runs[0].history[-1].prompt == "Ada: @Ben what do you think?"


@pytest.mark.parametrize("change", ["remove", "mute"])
async def test_agent_that_leaves_or_is_muted_loses_its_check_ins(world, start, change):
    await start(check_in(600, "review"), waiting("On."), check_in(700), waiting("On."))
    await world.say("reviewer, have a look")
    await world.say("build it")
    await world.say(f"/checkin agent {change} reviewer")
    assert "Stopped 1 check-in: review" in world.last.text
    await world.say(f"/checkin agent {change} coder")
    assert "always stays" in world.last.text
    assert await world.waited_on() == ["the build"]


async def test_muted_agent_takes_no_turn_from_a_person_or_an_agent(world, start):
    await start("@reviewer your turn.")
    await world.say("/checkin agent mute reviewer")
    await world.say("@reviewer hello")
    assert "is muted" in world.last.text
    await world.say("hello")
    assert speakers(world) == ["coder"]


async def test_agents_cannot_talk_to_each_other_for_ever(world, start):
    await start(*["@reviewer look.", "@coder fix."] * 10, continuation_limit=3)
    await world.say("go")
    assert speakers(world) == ["coder", "reviewer", "coder", "reviewer"]
    assert (world.pings, "limit of 3 turns" in world.last.text) == (["ada"], True)


async def test_agent_command_shows_who_is_busy_and_switches_the_lead(world, start):
    thinking = asyncio.Event()
    await start(thinking, "One.", "Two.")
    await world.say("think")
    await world.say("/checkin agent")
    assert "**coder** · `scripted` · busy, the lead" in world.last.text
    assert "**reviewer** · `scripted` · idle, here" in world.last.text
    thinking.set()
    await world.settle()
    await world.say("/checkin agent nobody")
    assert "There are: coder, reviewer, checkback" in world.last.text
    await world.say("/checkin agent reviewer")
    await world.say("hello")
    assert speakers(world) == ["coder", "reviewer"]


async def test_only_an_operator_switches_the_model_and_only_here(world, start):
    await start("One.", "Two.")
    await world.say("/checkin model openai:big", BEN)
    assert "Only an operator" in world.last.text
    await world.say("/checkin model openai:big")
    await world.say("hello")
    await world.say("/checkin model default")
    await world.say("hello")
    assert [run.agent.model for run in world.agent.runs] == ["openai:big", "scripted"]
