"""Check-ins on turns that run long or go quiet."""

import asyncio

import pytest

from storage.tables import ConversationRow
from tests.support.cast import Say, Think, Use, job

LOOK = Use("list_check_ins", {})
OWN_TOOL = Use("Bash", {"command": "make"})
QUICK = {"long_turn_run_time": 90, "long_turn_quiet_time": 30, "long_turn_countdown": 10}


def sent(world):
    return world.posts("Automatic check-in")


def countdowns(world):
    return [post for post in world.posts() if "Send now" in post.buttons]


async def test_quiet_turn_is_asked_after_a_countdown_and_its_answer_is_posted(world):
    await world.start(Think(400), LOOK, Say("Just reading."), LOOK, Think(5), "Finished.")
    await world.say("think hard")
    await world.live_through(299)
    assert countdowns(world) == []
    await world.live_through(1)
    assert "Everything OK?" in countdowns(world)[0].text
    await world.live_through(30)
    assert (countdowns(world), len(sent(world))) == ([], 1)
    await world.live_through(80)
    assert world.agent.steering[0].startswith("Ada [Automatic check-in]: Everything OK?")
    assert [post.text for post in world.posts()[1:]] == ["Just reading.", "Finished."]
    assert (world.pings, len(world.agent.runs)) == ([], 1)


async def test_busy_turn_is_asked_once_an_interval(world):
    await world.start(*[Think(19), Say("Fine."), OWN_TOOL] * 13, "Finished.", **QUICK)
    await world.say("work hard")
    began = world.clock.now()
    await world.live_through(240)
    # The first reaches the agent at 114, and the interval starts again with its answer at 133.
    assert [round(post.at - began) for post in sent(world)] == [100, 233]


async def test_during_a_text_only_reply_it_becomes_the_next_turn(world):
    await world.start(Think(45), "Finished.", "All was well.", **QUICK)
    await world.say("think hard")
    await world.live_through(45)
    assert [post.text for post in world.posts()[1:]] == ["Finished.", "All was well."]
    [conversation] = await world.rows(ConversationRow)
    assert conversation.automatic_turns == 1


async def test_send_now_and_skipping_which_restarts_the_timers(world):
    await world.start(asyncio.Event(), **QUICK)
    await world.say("think hard")
    await world.live_through(35)
    await world.press("Don't check in")
    await world.live_through(29)
    assert (countdowns(world), sent(world)) == ([], [])
    await world.live_through(1)
    await world.press("Send now")
    assert len(sent(world)) == 1


@pytest.mark.parametrize("step", [Say("Here I am."), job("true"), "Finished."])
async def test_countdown_withdraws_when_the_agent_speaks_asks_or_ends(world, step):
    await world.start(Think(35), step, asyncio.Event(), **QUICK)
    await world.say("think hard")
    await world.live_through(34)
    assert len(countdowns(world)) == 1
    await world.live_through(20)
    assert (countdowns(world), sent(world)) == ([], [])


async def test_none_is_sent_while_an_approval_waits(world):
    await world.start(job("true"), **QUICK)
    await world.say("do it")
    await world.live_through(200)
    assert (countdowns(world), sent(world)) == ([], [])


async def test_two_unanswered_mean_possibly_stuck_and_no_more_are_sent(world):
    await world.start(asyncio.Event(), **QUICK)
    await world.say("think hard")
    await world.live_through(300)
    [stuck] = world.posts("may be stuck")
    assert (len(sent(world)), world.pings, list(stuck.buttons)) == (2, ["ada"], ["Stop"])
    assert [row.possibly_stuck for row in await world.rows(ConversationRow)] == [True]
    await world.press("Stop")
    assert [row.possibly_stuck for row in await world.rows(ConversationRow)] == [False]
    assert (stuck.buttons, len(world.agent.runs)) == ({}, 1)


@pytest.mark.parametrize(
    "choices", [["long-turns off"], ["all long-turns off"], ["run-time 0", "quiet-time off"]]
)
async def test_it_can_be_turned_off_even_during_a_turn(world, choices):
    await world.start(asyncio.Event(), **QUICK)
    await world.say("think hard")
    for choice in choices:
        await world.say(f"/checkin settings {choice}")
    await world.live_through(120)
    assert sent(world) == []


async def test_conversation_chooses_its_time_its_message_and_a_notification(world):
    await world.start(asyncio.Event(), **QUICK)
    for choice in ("all quiet-time 1h", "quiet-time 5s", "message Alive?", "notify on"):
        await world.say(f"/checkin settings {choice}")
    await world.say("think hard")
    await world.live_through(15)
    assert [("Alive?" in post.text, post.pinged) for post in sent(world)] == [(True, ["ada"])]
    await world.say("/checkin settings notify perhaps")
    assert "notify: it must be true or false" in world.last.text
