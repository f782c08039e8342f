"""Scheduling, firing and ending check-ins."""

import asyncio

import pytest

from storage.tables import Transition
from tests.support.cast import Say, Use, check_in, done, waiting
from tests.support.world import BEN, OTHER_THREAD, THREAD, archive, delete


async def test_agent_comes_back_by_itself_and_only_the_end_pings(world):
    await world.start(
        check_in(120), waiting("Started."), check_in(60), waiting("Stage two."), done("Green.")
    )
    await world.say("build it", BEN)
    await world.skip(119)
    assert len(world.agent.runs) == 1
    await world.skip(1)
    assert (world.last.post.text, world.pings) == ("Stage two.", [])
    assert world.agent.runs[1].prompt.split("</context>")[1].count("the build") == 1
    await world.skip(60)
    assert [post.post.text for post in world.posts()] == ["Started.", "Stage two.", "Green."]
    assert (world.last.pinged, world.pings) == (["ben"], ["ben"])
    assert await world.open_check_ins() == []
    life = [row.status for row in await world.rows(Transition)]
    assert life == ["armed", "queued", "looking", "armed", "queued", "looking", "ended"]


@pytest.mark.parametrize("delay", [59, 86401, 0, -5])
async def test_delay_outside_the_range_names_it_and_points_to_schedules(world, delay):
    await world.start(check_in(delay), "I could not.")
    await world.say("build it")
    [result] = world.agent.results
    assert result.failed
    assert "60 to 86400 (1 min to 24 hours)" in result.text
    assert "create_schedule" in result.text
    assert await world.open_check_ins() == []


@pytest.mark.parametrize("delay", ["soon", None, float("nan"), [60]])
async def test_delay_that_is_no_number_is_an_error_that_names_it(world, delay):
    await world.start(check_in(delay), "I could not.")
    await world.say("build it")
    assert world.agent.results[0].failed
    assert "delay_seconds" in world.agent.results[0].text


async def test_agent_holds_several_and_is_told_of_them_each_turn(world):
    await world.start(check_in(900, "the render"), check_in(300, "the deploy"), waiting("On."), "4")
    await world.say("watch both")
    assert await world.waited_on() == ["the deploy", "the render"]
    assert [sorted(post.buttons) for post in world.posts()] == [
        ["Cancel", "Check now", "Ping me too", "Snooze"]
    ] * 2
    await world.say("2 + 2?")
    prompt = world.agent.runs[1].prompt
    assert "due in 5 min): the deploy" in prompt
    assert "due in 15 min): the render" in prompt
    assert "Estimate the delay from evidence" in world.agent.runs[1].instructions


@pytest.mark.parametrize("reply", ["NO_REPLY", "**NO_REPLY**.", "`NO_REPLY`\n\nState: done"])
async def test_no_reply_posts_nothing_and_the_wait_goes_on(world, reply):
    await world.start(check_in(60), waiting("Started."), check_in(600), reply)
    await world.say("build it")
    before = world.last.text
    await world.skip(60)
    [card] = world.posts()
    assert card.text != before
    assert (await world.waited_on(), world.pings) == (["the build"], [])


async def test_card_moves_to_the_latest_status_and_goes_when_the_wait_ends(world):
    await world.start(check_in(60), waiting("One."), check_in(60), waiting("Two."), done("End."))
    await world.say("build it")
    assert "Waiting on the build" in world.last.text
    assert "2 of 3 stages left" in world.last.text
    await world.skip(60)
    assert [bool(post.buttons) for post in world.posts()] == [False, True]
    await world.skip(60)
    assert [post.buttons for post in world.posts()] == [{}, {}, {}]
    assert world.posts("Waiting on") == []


async def test_state_line_becomes_a_chip_but_not_inside_code(world):
    await world.start("Fine.\n\n**state: DONE**", "Write:\n\n```\nState: waiting\n```")
    await world.say("one")
    assert (world.last.post.text, world.last.post.footer) == ("Fine.", "✅ Done")
    await world.say("two")
    assert (world.last.post.footer, await world.open_check_ins()) == ("", [])


async def test_continuing_starts_a_follow_up_that_keeps_the_wait(world):
    await world.start(check_in(60), waiting("On."), "Fixing.\n\nState: continuing", done("Fixed."))
    await world.say("build it")
    await world.skip(60)
    assert [post.pinged for post in world.posts()] == [[], [], ["ada"]]
    assert await world.open_check_ins() == []


async def test_what_came_due_while_down_fires_once_and_says_that_it_is_late(world):
    await world.start(check_in(60), waiting("Started."), done("Green."))
    await world.say("build it")
    await world.crash(down_for=3660)
    await world.crash()
    assert len(world.agent.runs) == 2
    assert "It is 1 h late" in world.agent.runs[1].prompt
    assert "Late: this was due at" in world.last.text


async def test_laptop_that_wakes_fires_what_is_due(world):
    await world.start(check_in(3600), waiting("Started."), done("Green."))
    await world.say("build it")
    world.clock.jump(3600)
    await world.skip(1)
    assert world.last.post.text == "Green."


async def test_waiting_is_free(world):
    await world.start(check_in(3600), waiting("Started."))
    await world.say("build it")
    calls = world.ctx.db.calls
    await world.live_through(120)
    assert (world.ctx.db.calls, len(world.agent.runs)) == (calls, 1)


async def test_due_check_in_stays_open_behind_a_busy_conversation_and_its_queue(world):
    thinking = asyncio.Event()
    await world.start(check_in(60), waiting("On."), thinking, "First.", "Second.", done("Green."))
    await world.say("build it")
    await world.say("one", BEN)
    await world.skip(60)
    await world.say("two", BEN)
    assert [wait.status for wait in await world.open_check_ins()] == ["queued"]
    thinking.set()
    await world.settle()
    assert [run.occasion.cause for run in world.agent.runs[1:]] == ["person", "person", "check_in"]
    assert world.pings == ["ada"]


async def test_check_in_is_paused_while_a_question_is_unanswered(world):
    await world.start(check_in(60), "Which one?\n\nState: needs answer", "Thanks.", done("Green."))
    await world.say("build it")
    await world.skip(600)
    assert [wait.pause_reason for wait in await world.open_check_ins()] == ["side_question"]
    assert (world.pings, len(world.posts("for the answer to a question"))) == (["ada"], 1)
    await world.say("the second")
    assert [run.occasion.cause for run in world.agent.runs] == ["person", "person", "check_in"]


async def test_stop_written_while_down_comes_before_what_is_overdue(world):
    await world.start(check_in(60), waiting("Started."))
    await world.say("build it")
    world.chat.connects = False
    await world.crash(down_for=600)
    await world.skip(4)
    await world.say("stop checking")
    await world.skip(10)
    assert len(world.agent.runs) == 1


async def test_bridge_that_never_connects_delays_what_is_overdue_by_five_seconds(world):
    await world.start(check_in(60), waiting("Started."), done("Green."))
    await world.say("build it")
    world.chat.connects = False
    await world.crash(down_for=600)
    await world.skip(5)
    assert world.last.post.text == "Green."


async def test_done_in_a_woken_turn_ends_that_wait_alone(world):
    await world.start(
        check_in(60), check_in(900, "the render"), waiting("On both."),
        check_in(600, "the deploy"), done("Green, and deploying."),
    )  # fmt: skip
    await world.say("do it all")
    await world.skip(60)
    assert (await world.waited_on(), world.pings) == (["the deploy", "the render"], ["ada"])


async def test_agent_cancels_its_own_check_in_and_nobody_is_pinged(world):
    await world.start(check_in(600), waiting("Started."))
    await world.say("build it")
    [wait] = await world.open_check_ins()
    cancel = Use("cancel_check_in", {"id": wait.id})
    world.agent.will(cancel, "Not mine.", Use("list_check_ins", {}), cancel, "Cancelled.")
    await world.say("cancel that one", place=OTHER_THREAD)
    assert world.agent.results[-1].failed
    await world.say("never mind")
    assert wait.id in world.agent.results[-2].text
    assert (await world.open_check_ins(), world.pings, world.posts()[0].buttons) == ([], [], {})


@pytest.mark.parametrize("ending", [archive, delete])
async def test_archiving_or_deleting_ends_the_waits_and_the_turn(world, ending):
    await world.start(check_in(60), waiting("Started."), asyncio.Event())
    await world.say("build it")
    await world.say("and think hard")
    await world.write_in(ending, THREAD)
    await world.skip(600)
    assert (await world.open_check_ins(), len(world.agent.runs)) == ([], 2)
    world.agent.will("Hello again.")
    await world.say("hello")
    assert world.last.post.text == "Hello again."


async def test_check_now_and_snooze_are_safe_to_press_twice_after_a_restart(world):
    await world.start(check_in(600), waiting("Started."), done("Green."))
    await world.say("build it")
    [before] = await world.open_check_ins()
    snooze, now = world.action("Snooze"), world.action("Check now")
    await world.crash()
    await world.press("Snooze", action=snooze)
    await world.press("Snooze", action=snooze)
    assert [wait.due_at for wait in await world.open_check_ins()] == [before.due_at + 600]
    await world.press("Check now", action=now)
    assert "already ended" in await world.press("Check now", action=now)
    assert len(world.agent.runs) == 2


@pytest.mark.parametrize(("end", "posted"), [("", 1), ("State: waiting", 1), ("NO_REPLY", 1)])
async def test_words_beside_the_last_tool_call_stand_for_an_empty_reply(world, end, posted):
    await world.start(Say("Started run 77."), check_in(60), end)
    await world.say("build it")
    assert len(world.posts("run 77")) == posted


async def test_follow_up_of_a_turn_that_scheduled_again_can_still_end_the_wait(world):
    await world.start(
        check_in(60), waiting("On."), check_in(600), "Fixing.\n\nState: continuing", done("Fixed.")
    )
    await world.say("build it")
    await world.skip(60)
    assert (await world.open_check_ins(), world.pings) == ([], ["ada"])
