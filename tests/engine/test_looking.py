"""An agent that is left alone can look: quick commands, Keep allowing, and `allow` patterns."""

import asyncio

import psutil
import pytest

from runners import builtin
from storage.tables import Job
from tests.support.cast import Use, check_in, done, job, waiting
from tests.support.waiting import until
from tests.support.world import BEN, OTHER_THREAD

GATED = "echo begun; until [ -e go ]; do sleep 0.02; done"


def run(command):
    return Use("run_command", {"command": command})


LOOK = run("echo state-$((6 * 7))")


def looks_taken(world):
    return sum("state-42" in result.text for result in world.agent.results)


async def test_quick_command_answers_in_the_same_turn_and_leaves_no_trace(world):
    await world.start(run("echo out; exit 3"), "It broke.", approvals="auto")
    await world.say("how is it?")
    await world.expect("It broke.")
    assert "exit 3" in world.agent.results[0].text
    assert "\nout\n" in world.agent.results[0].text
    await world.say("/checkin jobs")
    assert [post.text for post in world.posts()] == ["It broke.", "There are no jobs."]


async def test_slow_command_becomes_a_job_whose_exit_wakes_the_agent(world):
    await world.start(run(GATED), "It is slow.", done("Over."), approvals="auto")
    await world.say("how is it?")
    await until(lambda: world.rows(Job, Job.launched))
    await world.skip(30)
    await world.expect("It is slow.")
    assert "has become job" in world.agent.results[0].text
    (world.folder / "go").touch()
    assert (await world.expect("Over.")).pinged == ["ada"]


async def test_command_that_a_crash_cut_off_is_not_run_again(world):
    command = run(f"echo once >> runs; {GATED}")
    await world.start(command, command, "Seen.", approvals="auto")
    await world.say("how is it?")
    await until((world.folder / "runs").exists)
    await world.crash()
    (world.folder / "go").touch()
    await world.expect("Seen.")
    assert (world.folder / "runs").read_text() == "once\n"


async def test_stop_kills_the_command_that_its_turn_waits_for(world):
    await world.start(run(GATED), approvals="auto")
    await world.say("how is it?")
    await world.say("stop")
    await until(lambda: world.rows(Job, Job.end_reason == "killed"))
    assert [post.text for post in world.posts()] == ["Stopped the reply."]


async def test_one_approval_covers_every_look_of_a_wait_and_nothing_else(world):
    await world.start(LOOK, check_in(60), waiting("On."))
    await world.say("babysit it")
    await world.press("Keep allowing")
    await world.expect("On.")
    await world.crash()
    world.agent.will(LOOK, check_in(60, "the build's tests"), waiting("Testing."))
    await world.skip(60)
    await world.expect("Testing.")
    assert "You may run unasked: exactly `echo state" in world.agent.runs[-1].prompt
    world.agent.will(LOOK, done("Over."))
    await world.skip(60)
    await world.expect("Over.")
    assert (looks_taken(world), world.pings) == (3, ["ada", "ada"])
    world.agent.will(LOOK)
    await world.say("look once more")
    assert "Approve" in world.last.buttons


@pytest.mark.parametrize("other", ["command", "wait", "taken back", "operator"])
async def test_keep_allowing_does_not_reach_further(world, other):
    await world.start(LOOK, check_in(600), waiting("On."), check_in(60, "the render"), "And on.")
    await world.say("babysit it")
    await world.press("Keep allowing")
    await world.expect("On.")
    if other == "wait":
        await world.say("render it", place=OTHER_THREAD)
    world.agent.steps.clear()
    if other == "taken back":
        await world.say("/checkin allowed", BEN)
        assert "allowed by Ada, for the wait on the build" in world.last.text
        await world.press(*world.last.buttons, BEN)
    if other == "operator":
        world.access = type(world.access)(["chat:ada"])
        await world.crash()
    world.agent.will(run("echo other") if other == "command" else LOOK)
    await world.skip(60 if other == "wait" else 600)
    assert ("Approve" in world.last.buttons, looks_taken(world)) == (True, 1)


async def test_runners_own_shell_is_covered_too(world):
    await world.start(asyncio.Event(), agents=[world.model_agent("ops", allow=("squeue *",))])
    await world.say("babysit it")
    approve = world.agent.runs[0].approve_command
    assert await approve("squeue -j 4411") is None
    asking = asyncio.create_task(approve("squeue *"))  # a shell would expand that
    await world.settle()
    await world.press("Keep allowing")
    assert (await asking, await approve("squeue *")) == (None, None)
    assert len(world.posts("May I run")) == 1


@pytest.mark.parametrize(
    "after", [[check_in(60), waiting("Hm.")], ["I could not.\n\nState: blocked"], ["NO_REPLY"]]
)
async def test_unanswered_approval_pings_once_and_a_late_keep_allowing_resumes(world, after):
    await world.start(check_in(60), waiting("On."), LOOK, run("echo other"), *after)
    await world.say("babysit it")
    for seconds in (60, 300, 300, 36000):
        await world.skip(seconds)
    assert (world.pings, len(world.agent.runs)) == (["ada"], 2)
    assert len(world.posts("Checkback cannot look")) == 1
    world.agent.will(LOOK, done("Over."))
    allow = world.posts("state-")[0].buttons["Keep allowing"]
    assert "Only an operator" in await world.press("", BEN, action=allow)
    await world.press("", action=allow)
    await world.expect("Over.")
    assert (looks_taken(world), any(post.buttons for post in world.posts())) == (1, False)


async def test_wait_that_can_look_goes_on_and_does_not_ask_twice_for_something_else(world):
    look = [run("echo fine"), run("reboot"), check_in(600), "NO_REPLY"]
    ops = world.model_agent("ops", allow=("echo *",))
    await world.start(check_in(60), waiting("On."), *look * 2, agents=[ops])
    await world.say("babysit it")
    await world.skip(60)
    await world.expect("May I run")
    await world.skip(300)
    await world.skip(600)
    await until(lambda: not world.agent.steps)
    assert (len(world.posts("May I run")), world.pings) == (1, ["ada"])


async def test_allowed_pattern_runs_for_a_member_and_with_no_shell(world):
    ops = world.model_agent("ops", allow=("echo *", "printf *"))
    sly = run("printf -v 'a[$(touch sly)]' x")
    await world.start(run("echo * ~ 'a; b'"), sly, "Seen.", agents=[ops])
    await world.say("look", BEN)
    await world.expect("Seen.")
    assert "\n* ~ a; b\n" in world.agent.results[0].text
    assert (len(world.posts()), (world.folder / "sly").exists()) == (1, False)


async def test_agent_is_told_where_it_is_and_what_it_has_left(world):
    await world.start(check_in(60), waiting("On."), done("Over."))
    await world.say("babysit it")
    await world.skip(60)
    for fact in (str(world.folder), "host here", "Chat: chat", "needs an operator", "write: 11."):
        assert fact in world.agent.runs[1].prompt


@pytest.mark.parametrize("press", ["Follow them", "Kill them"])
async def test_job_that_leaves_processes_running_says_so_and_offers_both(world, press):
    await world.start()
    await world.say(f"run nohup sh -c 'echo $$ > pid; {GATED}' > /dev/null &")
    post = await world.expect("but left")
    assert ("✅" in post.text, post.pinged) == (False, ["ada"])
    child = int((world.folder / "pid").read_text())
    await world.press(press)
    if press == "Follow them":
        await world.crash()
        assert (world.posts("no process left"), psutil.pid_exists(child)) == ([], True)
        (world.folder / "go").touch()
    assert "✅" not in (await world.expect("no process left")).text
    assert not any(post.buttons for post in world.posts())


@pytest.mark.parametrize("state", ["failed", "done"])
async def test_failure_does_not_look_like_a_success(world, state):
    await world.start(job("false"), "On.", f"Two broke.\n\nState: {state}", approvals="auto")
    await world.say("test it")
    post = await world.expect("Two broke.")
    assert (post.post.footer, post.pinged) == ("❌ Failed", ["ada"])


async def test_failure_that_the_agent_has_looked_into_is_still_no_success(world):
    await world.start(job("false"), "On.", LOOK, done("Two broke."), approvals="auto")
    await world.say("test it")
    post = await world.expect("Two broke.")
    assert (post.post.footer, post.pinged) == ("", ["ada"])


async def test_first_approval_that_is_missed_leaves_a_wait_to_resume(world):
    await world.start(LOOK, "I could not look.")
    await world.say("babysit job 4411")
    await world.skip(300)
    assert world.posts("Checkback cannot look")
    world.agent.will(LOOK, done("Over."))
    await world.press("Keep allowing")
    assert ((await world.expect("Over.")).pinged, looks_taken(world)) == (["ada"], 1)


async def test_done_from_an_agent_that_saw_nothing_ends_no_wait(world):
    await world.start(check_in(60), waiting("On."), LOOK, done("I could not look."))
    await world.say("babysit it")
    await world.skip(60)
    await world.skip(300)
    assert (world.posts("✅"), world.pings, await world.waited_on()) == ([], ["ada"], ["the build"])


async def test_look_that_gives_up_for_a_second_command_is_not_woken_again(world):
    ops = world.model_agent("ops", allow=("echo *",))
    look = [run("echo gone"), run("sacct"), "I could not see how it ended."]
    await world.start(check_in(60), waiting("On."), *look, agents=[ops])
    await world.say("babysit it")
    await world.skip(60)
    await world.expect("May I run")
    await world.skip(300)
    await world.skip(36000)
    assert (len(world.posts("Checkback cannot look")), len(world.agent.runs)) == (1, 2)


async def test_exit_that_is_told_before_its_start_leaves_no_wait(world, monkeypatch):
    announce = builtin._announce

    async def late(hands, job):
        await until(lambda: world.posts("but left"))
        return await announce(hands, job)

    monkeypatch.setattr(builtin, "_announce", late)
    await world.start()
    await world.say(f"run nohup sh -c '{GATED}' > /dev/null &")
    await world.expect("Started")
    await world.press("Follow them")
    (world.folder / "go").touch()
    assert (await world.expect("no process left")).pinged == ["ada"]
    assert await world.waited_on() == []
