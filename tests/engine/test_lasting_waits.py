"""A wait ends only for a reason: not for a side question, a reminder, or another job."""

import asyncio

import pytest

from storage.tables import Job, Schedule, Wait
from tests.support.cast import Say, Use, check_in, done, job, waiting
from tests.support.waiting import until
from tests.support.world import BEN, OTHER_THREAD, archive

LOOK = Use("list_check_ins", {})
QUESTION = Use("ask_questions", {"questions": [{"question": "Which one?"}]})


def schedule(text, when="in 30 days", kind="words"):
    return Use("create_schedule", {"text": text, "when": when, "kind": kind})


async def test_done_said_of_a_side_question_ends_no_wait(world):
    await world.start(check_in(600, "the rollout"), waiting("At 2 of 5."), done("At noon."))
    await world.say("keep an eye on the rollout")
    await world.say("when is lunch?")
    assert await world.waited_on() == ["the rollout"]
    assert "end it with `cancel_check_in`" in world.agent.runs[-1].instructions


async def test_done_said_of_words_steered_into_a_look_ends_no_wait(world):
    looking = asyncio.Event()
    await world.start(check_in(60), waiting("On."), looking, LOOK, done("At noon."), "NO_REPLY")
    await world.say("build it")
    await world.skip(60)
    await world.say("/checkin steer when is lunch?")
    looking.set()
    await world.settle()
    assert (await world.waited_on(), world.pings) == (["the build"], [])


@pytest.mark.parametrize(("who", "pinged"), [(BEN, ["ada"]), (None, [])])
async def test_wait_that_the_agent_cancels_is_told_and_pings_its_absent_requester(
    world, who, pinged
):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it")
    [wait] = await world.open_check_ins()
    world.agent.will(Use("cancel_check_in", {"id": wait.id}), done("It is green."))
    await world.say("is it built?", *filter(None, [who]))
    assert (len(world.posts("Stopped checking on the build")), world.pings) == (1, pinged)


@pytest.mark.parametrize(
    "aside", [schedule("renew the certificate"), check_in(7200, "the certificate renewal")]
)
async def test_something_unrelated_is_no_follow_up_for_a_woken_turn(world, aside):
    still = waiting("The deploy is still running.")
    await world.start(check_in(60, "the deploy"), waiting("On."), aside, still, "NO_REPLY")
    await world.say("ship it")
    await world.skip(60)
    first, *_ = await world.open_check_ins()
    assert (first.waiting_on, first.fallback) == ("the deploy", True)


async def test_reminder_does_not_keep_a_promise_about_something_else(world):
    reply = "I'll remind you about the certificate. I'll check back on the deploy."
    await world.start(schedule("renew the certificate"), reply, "NO_REPLY")
    await world.say("ship it, and sort out the certificate thing")
    assert [wait.fallback for wait in await world.open_check_ins()] == [True]


async def test_scheduled_work_on_the_same_subject_takes_a_wait_over_and_the_thread_is_told(world):
    work = schedule("look at the deploy", "in 3 days", "work")
    await world.start(check_in(60, "the deploy"), waiting("On."), work, waiting("It is frozen."))
    await world.say("ship it")
    await world.skip(60)
    assert (await world.waited_on(), len(world.posts("the deploy goes on as"))) == ([], 1)


async def test_question_in_a_look_pauses_the_wait_until_it_is_answered(world):
    asking = "It is slow. Give it more memory?\n\nState: needs answer"
    await world.start(check_in(60), waiting("On."), asking, "Will do.", done("Green."))
    await world.say("build it")
    await world.skip(60)
    assert [wait.pause_reason for wait in await world.open_check_ins()] == ["question"]
    await world.say("yes")
    assert (world.last.post.text, world.pings) == ("Green.", ["ada", "ada"])


@pytest.mark.parametrize("command", ["echo RUNNING", "echo squeue -j 4411"])
@pytest.mark.parametrize("about_the_exit", ["NO_REPLY", "It says RUNNING.", done("It answered.")])
async def test_jobs_exit_ends_only_a_wait_that_is_on_that_job(world, command, about_the_exit):
    cluster = check_in(600, "cluster job 4411")
    await world.start(job(command), cluster, waiting("On."), about_the_exit, approvals="auto")
    await world.say("babysit 4411")
    await until(lambda: len(world.agent.runs) == 2)
    await world.settle()
    assert await world.waited_on() == ["cluster job 4411"]
    assert "did not end your check-in" in world.agent.runs[1].prompt


async def test_check_in_that_names_a_running_jobs_command_ends_with_it(world):
    command = "until [ -e go ]; do sleep 0.02; done # build"
    await world.start(job(command), check_in(600), waiting("On."), done("Over."), approvals="auto")
    await world.say("build it")
    (world.folder / "go").touch()
    await world.expect("Over.")
    assert await world.waited_on() == []


async def watch_a_file(world, *steps):
    await world.start(*steps)
    await world.say("/checkin watch file out.txt every 1s")
    await until(lambda: world.rows(Wait, Wait.evidence != ""))


async def make_the_file(world):
    (world.folder / "out.txt").touch()
    await world.skip(1)
    await until(lambda: world.rows(Wait, Wait.finding.is_not(None)))
    await world.settle()


async def test_snooze_on_a_watch_moves_its_deadline_and_says_so(world):
    await watch_a_file(world)
    [before] = await world.open_check_ins()
    assert "give up 10 min later" in await world.press("Snooze")
    [after] = await world.open_check_ins()
    assert (after.due_at - before.due_at, after.probe_at) == (600, before.probe_at)


async def test_snooze_does_not_lose_a_finding_that_waits_for_its_turn(world):
    busy = asyncio.Event()
    await watch_a_file(world, busy, "Four.", done("It is there."))
    await world.say("2 + 2?")
    await make_the_file(world)
    assert "result is on its way" in await world.press("Snooze")
    busy.set()
    await world.settle()
    assert (world.last.post.text, world.pings) == ("It is there.", ["ada"])


async def test_finding_is_posted_at_once_while_a_question_is_open_and_pings_once(world):
    await watch_a_file(world, QUESTION, "Ok.", done("Now deploy it."))
    await world.say("fix that thing", BEN)
    await make_the_file(world)
    assert (world.last.pinged, "exists" in world.last.text) == (["ada"], True)
    assert await world.waited_on() == []
    await world.say("the first", BEN)
    assert (world.last.post.text, world.pings) == ("Now deploy it.", ["ben", "ada"])


async def test_exit_that_was_queued_before_a_question_is_posted_when_it_is_asked(world):
    exited = asyncio.Event()
    await world.start(job("echo built"), exited, QUESTION, approvals="auto")
    await world.say("build it")
    await until(lambda: world.rows(Job, Job.status == "ended"))
    exited.set()
    assert (await world.expect("exit 0")).pinged == ["ada"]


async def test_waiting_for_a_person_holds_no_slot(world):
    await world.start(QUESTION, "Hello.", "Ok.", max_concurrent_turns=1)
    await world.say("fix that thing")
    await world.say("good morning", place=OTHER_THREAD)
    await world.say("the first")
    assert [post.post.text for post in world.posts()[1:]] == ["Hello.", "Ok."]


async def test_all_that_the_agent_wrote_is_posted_even_across_a_crash(world):
    status = Say("Shard 7 of 9 is copied.")
    await world.start(Say("Let me look."), LOOK, status, LOOK, asyncio.Event(), "Two to go.")
    await world.say("copy it")
    await world.crash()
    assert [post.text for post in world.posts()] == ["Shard 7 of 9 is copied.\n\nTwo to go."]


async def test_stop_keeps_a_partial_reply_and_marks_it(world):
    await world.start(Say("Two rows failed."), LOOK, Say("The first is"), asyncio.Event())
    await world.say("copy it")
    await world.skip(0.1)
    await world.say("stop")
    partial, _ = world.posts()
    assert partial.post.text == "Two rows failed.\n\nThe first is"
    assert "Stopped before it was finished" in partial.post.footer


async def test_archiving_tells_of_every_ending_and_leaves_no_button(world):
    await world.start(check_in(600), waiting("On."), asyncio.Event())
    await world.say("build it")
    for words in ("remind me in 2 hours to stretch", "think hard", "and then this"):
        await world.say(words)
    await world.write_in(archive)
    for ending in ("Stopped the reply", "the build", "stretch", "1 message will get no answer"):
        assert ending in world.last.text
    assert not any(post.buttons for post in world.posts())


async def test_change_of_lead_tells_of_the_reply_and_the_waits_that_it_ends(world):
    agents = [world.model_agent("coder"), world.model_agent("reviewer")]
    await world.start(check_in(600), waiting("On."), asyncio.Event(), agents=agents)
    await world.say("build it")
    await world.say("think hard")
    await world.say("/checkin agent reviewer")
    assert "Stopped the reply of coder. Stopped 1 check-in: the build." in world.last.text
    assert not any(post.buttons for post in world.posts())


async def test_choice_buttons_go_with_their_wait(world):
    await world.start(check_in(60, "EU deploy"), check_in(900, "US deploy"), "On.", done("Over."))
    await world.say("watch both")
    await world.say("stop checking on the deploy")
    await world.skip(60)
    assert list(world.posts("Which one")[0].buttons) == ["US deploy"]


@pytest.mark.parametrize("when", ["in 1 hour", "every hour"])
async def test_cancel_under_a_snoozed_reminder_cancels_it(world, when):
    await world.start()
    await world.say(f"remind me {when} to stretch")
    await world.skip(3600)
    await world.press("Snooze")
    await world.press("Cancel")
    assert {row.status for row in await world.rows(Schedule)} == {"cancelled"}


@pytest.mark.parametrize(
    "asking",
    [
        ["Which city?\n\nState: needs answer"],
        [Use("ask_questions", {"questions": [{"question": "Which city?"}]}), "No matter."],
    ],
)
async def test_side_question_that_nobody_answers_does_not_cost_the_night(world, asking):
    await world.start(check_in(60), waiting("On."), *asking, done("Green."))
    await world.say("watch the build")
    await world.say("weather tomorrow?")
    await world.skip(60)
    await world.skip(800)
    assert not world.posts("Green.")
    await world.skip(100)
    assert world.posts("Green.")[0].pinged == ["ada"]


@pytest.mark.parametrize("first", [[check_in(600, "slurm job 4412")], []])
async def test_wait_on_another_number_does_not_swallow_this_one(world, first):
    both = waiting("Slurm job 4411 is running, and so is 4412.")
    await world.start(check_in(60, "slurm job 4411"), *first, waiting("On."))
    await world.say("babysit them")
    world.agent.will(check_in(600, "slurm job 4412"), both, "NO_REPLY")
    await world.skip(60)
    assert sorted(await world.waited_on()) == ["slurm job 4411", "slurm job 4412"]


async def test_one_job_under_two_names_in_one_turn_is_one_wait(world):
    await world.start(check_in(60, "slurm job 4411"), check_in(90, "job 4411"), waiting("On."))
    await world.say("babysit it")
    assert await world.waited_on() == ["job 4411"]


@pytest.mark.parametrize(("state", "pings"), [("done", []), ("failed", ["ada"])])
async def test_next_look_that_is_set_and_promised_outweighs_the_state_line(world, state, pings):
    again = f"Not green yet. I will check again in 10 minutes.\n\nState: {state}"
    await world.start(check_in(60), waiting("On."), check_in(600), again)
    await world.say("watch the build")
    await world.skip(60)
    assert (await world.waited_on(), world.pings, world.posts("✅")) == (["the build"], pings, [])
