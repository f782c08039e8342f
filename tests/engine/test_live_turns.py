"""A turn in progress: what shows, steering it, stopping it, and its questions."""

import asyncio

import pytest

from core.ports.runner import RunnerError
from storage.tables import Event, Job
from tests.support.cast import Say, Think, Use, check_in, done, job, waiting
from tests.support.world import BEN, SECRET

LOOK = Use("list_check_ins", {})
REGION = {"question": "Which region?", "options": ["Oregon", "Dublin"]}


def ask(*questions):
    return Use("ask_questions", {"questions": list(questions)})


async def streamed(world):
    events = sorted(await world.rows(Event), key=lambda event: event.seq)
    return [event for event in events if not event.type.startswith("chat.")]


async def test_turn_is_streamed_as_events_in_order(world):
    await world.start(Say("Let me see."), LOOK, "None.", RunnerError("No.", retryable=False))
    await world.say("anything open?")
    await world.say("and now?")
    assert [event.type for event in await streamed(world)] == [
        "message_start", "content_delta", "tool_start", "tool_result", "content_delta",
        "message_complete", "message_start", "error",
    ]  # fmt: skip


async def test_secret_split_across_deltas_is_not_streamed(world):
    await world.start(Say(f"It is {SECRET[:12]}"), Think(5), Say(SECRET[12:]), Think(5), "!")
    await world.say("tell me")
    await world.live_through(4)
    assert world.last.post.text == "It is"
    await world.live_through(10)
    assert "".join(e.payload.get("text", "") for e in await streamed(world)) == "It is [secret]!"


async def test_slow_turn_shows_one_progress_message_that_goes_with_the_reply(world):
    await world.start(Say("Looking."), LOOK, LOOK, Think(5), Say("More."), Think(10), "Found.")
    await world.say("find it")
    await world.live_through(2.9)
    assert world.posts() == []
    await world.live_through(0.2)
    [progress] = world.posts()
    assert "3 s so far · thinking" in progress.text
    await world.say("/checkin status")
    assert "busy for 3 s" in world.last.text
    await world.live_through(5)
    assert (progress.post.text, list(progress.buttons)) == ("Looking.\n\nMore.", ["Stop"])
    await world.live_through(10)
    assert (progress.deleted, world.last.text, len(world.agent.runs)) == (True, "Found.", 1)


async def test_woken_turn_posts_only_its_result(world):
    await world.start(check_in(60), waiting("On."), Say("Hm."), LOOK, Think(20), done("Green."))
    await world.say("build it")
    await world.live_through(90)
    assert [post.post.text for post in world.chat.shown] == ["On.", "Green."]


async def test_message_waits_for_the_reply_unless_it_steers(world):
    thinking = asyncio.Event()
    await world.start(thinking, LOOK, "First.", "Second.")
    await world.say("one")
    await world.say("two")
    await world.say("/checkin steer use staging")
    thinking.set()
    await world.settle()
    assert world.agent.steering == ["Ada: use staging"]
    assert [post.text for post in world.posts()] == ["First.", "Second."]
    assert "use staging" in world.agent.runs[1].history[0].prompt


async def test_steering_that_comes_too_late_is_the_next_turn(world):
    thinking = asyncio.Event()
    await world.start(thinking, "First.", "Second.")
    await world.say("/checkin settings steer on")
    await world.say("one")
    await world.say("two")
    thinking.set()
    await world.settle()
    assert world.agent.runs[1].prompt.endswith("Ada: two")


async def test_members_steering_lowers_the_turn_to_a_members_rights(world):
    thinking = asyncio.Event()
    await world.start(thinking, LOOK, job("true"), approvals="auto")
    await world.say("one")
    await world.say("/checkin steer run my thing", BEN)
    thinking.set()
    await world.settle()
    assert ("Approve" in world.last.buttons, await world.rows(Job)) == (True, [])


async def test_queued_messages_are_listed_edited_and_cancelled(world):
    thinking = asyncio.Event()
    await world.start(thinking, "First.", "Second.")
    for words in ("one", "two", "three", "/checkin queue"):
        await world.say(words)
    assert world.last.text == "1. Ada: two\n2. Ada: three"
    await world.say("/checkin queue edit 2 mine now", BEN)
    assert "Only whoever wrote" in world.last.text
    await world.say("/checkin queue edit 2 four")
    await world.say("/checkin queue cancel 1")
    thinking.set()
    await world.settle()
    assert [run.occasion.text for run in world.agent.runs] == ["one", "four"]


@pytest.mark.parametrize("by_button", [False, True])
async def test_stop_ends_the_turn_and_every_check_in(world, by_button):
    await world.start(check_in(600), Think(10), "Too late.")
    await world.say("build it")
    await world.live_through(4)
    await (world.press("Stop") if by_button else world.say("stop"))
    await world.live_through(10)
    assert [post.text for post in world.posts()] == [
        "Stopped the reply. Stopped checking on the build."
    ]
    assert (await world.open_check_ins(), (await streamed(world))[-1].type) == ([], "cancelled")


async def test_stop_withdraws_a_waiting_approval(world):
    await world.start(job("true"))
    await world.say("do it")
    approve = world.action("Approve")
    await world.say("stop")
    assert await world.press("Approve", action=approve)
    assert (await world.rows(Job), any(post.buttons for post in world.posts())) == ([], False)


async def test_question_pings_once_and_puts_off_check_ins_until_it_is_answered(world):
    await world.start(check_in(60), ask(REGION, {"question": "Why?"}), "Ok.", done("Green."))
    await world.say("build it", BEN)
    await world.skip(3600)
    assert (world.pings, len(world.agent.runs)) == (["ben"], 1)
    await world.press("Dublin", BEN)
    await world.say("it is closer", BEN)
    answers = "Which region?\nAnswer: Dublin\n\nWhy?\nAnswer: it is closer"
    assert (world.agent.results[1].text, world.last.post.text) == (answers, "Green.")


@pytest.mark.parametrize(("typed", "meant"), [("2", "Dublin"), ("oregon.", "Oregon")])
async def test_option_can_be_typed(world, typed, meant):
    await world.start(ask(REGION), "Ok.")
    await world.say("deploy")
    await world.say(typed)
    assert world.agent.results[0].text.endswith(f"Answer: {meant}")


async def test_question_from_before_a_restart_is_honoured(world):
    await world.start(ask(REGION), "Ok.")
    await world.say("deploy")
    await world.crash()
    await world.press("Dublin")
    assert "Answer: Dublin" in world.agent.runs[1].prompt
    assert (len(world.posts("Which region")), world.last.text) == (1, "Ok.")


async def test_at_a_glance_is_a_summary_with_folded_sections_and_a_chip(world):
    await world.start(done("## At a glance\nFine.\n\n## Details\nAll.\n\n## Progress notes\nRan."))
    await world.say("report")
    post = world.last.post
    assert (post.text, post.footer) == ("**At a glance**\n\nFine.", "✅ Done")
    assert [(s.title, s.text) for s in post.folded] == [
        ("Details", "All."),
        ("Progress notes", "Ran."),
    ]


async def test_usage_counts_automatic_turns_too(world):
    await world.start(waiting("On."), "NO_REPLY", done("Green."))
    await world.say("build it")
    await world.skip(600)
    answer = await world.slash("usage")
    assert "330 tokens" in answer
    assert "Automatic: 2 turns, 200 tokens in, 20 out" in answer


async def test_steering_from_a_channel_finds_the_callers_running_turn(world):
    thinking = asyncio.Event()
    await world.start(thinking, LOOK, "First.")
    await world.say("one")
    await world.slash("steer use staging")
    thinking.set()
    await world.settle()
    assert world.agent.steering == ["Ada: use staging"]


async def test_another_members_remark_is_no_answer_to_the_question(world):
    await world.start(ask(REGION), "Ok.", "Soup.")
    await world.say("deploy")
    await world.say("what is for lunch?", BEN)
    await world.say("dublin", BEN)
    assert world.agent.results[0].text.endswith("Answer: Dublin")
    assert world.last.text == "Soup."
