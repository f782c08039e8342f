"""Jobs as real processes, from the request to the report."""

import asyncio
from contextlib import suppress

import psutil
import pytest

from core.inbound import messages
from core.inbound.caller import Caller
from core.jobs import lifecycle
from core.model import people
from core.model.conversation import open_conversation
from core.ports.runner import RunnerError
from storage.tables import Job
from tests.support.cast import Use, check_in, done, job, waiting
from tests.support.waiting import until
from tests.support.world import BEN, SECRET

GATED = "echo $$ >> runs; until [ -e go ]; do sleep 0.02; done; echo answer-$((6 * 7)); exit 73"


@pytest.fixture
async def gate(world):
    """Lets the job end, which it does after the test at the latest."""
    yield (world.folder / "go").touch
    (world.folder / "go").touch()


async def shell_of(world):
    runs = world.folder / "runs"
    return int(await until(lambda: runs.exists() and runs.read_text()))


async def ended(world):
    await until(lambda: world.rows(Job, Job.ended_at.is_not(None)))
    await world.settle()


async def test_exit_wakes_the_agent_after_a_crash_and_ends_its_check_in(world, gate):
    await world.start(
        job(GATED),
        check_in(600, "it"),
        waiting("On."),
        "Failed.\n\nState: blocked",
        approvals="auto",
    )
    await world.say("do the job")
    await shell_of(world)
    await world.go_down()
    gate()
    await world.come_back()
    assert (await world.expect("Failed.")).pinged == ["ada"]
    woken = world.agent.runs[1].prompt
    assert "exit 73" in woken
    assert "\nanswer-42" in woken
    assert len((world.folder / "runs").read_text().split()) == 1
    assert await world.open_check_ins() == []


async def test_exit_ends_only_the_check_in_that_backs_the_job(world, gate):
    await world.start(
        check_in(900, "the render"), waiting("One."),
        check_in(600, "the job"), job(GATED), waiting("Two."),
        done("Over."), approvals="auto",
    )  # fmt: skip
    await world.say("render")
    await world.say("do the job")
    gate()
    await world.expect("Over.")
    assert await world.waited_on() == ["the render"]


async def test_later_check_in_can_name_its_job_and_done_does_not_end_it(world, gate):
    await world.start(job(GATED), "Started.", approvals="auto")
    await world.say("do the job")
    [started] = await world.rows(Job)
    world.agent.will(check_in(600, job_id=started.id), waiting("Ok."), done("4"), done("Over."))
    await world.say("keep an eye on it")
    await world.say("2 + 2?")
    assert await world.waited_on() == ["the build"]
    assert started.id in world.agent.runs[-1].prompt
    gate()
    await world.expect("Over.")
    assert await world.open_check_ins() == []


async def test_job_of_a_turn_that_was_cut_off_does_not_start_twice(world, gate):
    await world.start(job(GATED), asyncio.Event(), job(GATED), "Started.", approvals="auto")
    await world.say("do the job")
    await world.crash()
    assert "already started" in world.agent.results[1].text
    assert len(await world.rows(Job)) == 1


@pytest.mark.parametrize(
    ("then", "rules"),
    [
        ([RunnerError("The key was refused.", retryable=False)], {}),
        (["NO_REPLY", "NO_REPLY"], {"check_in_max_chain": 1}),
        (["Hm.\n\nState: continuing", "Hm."], {"continuation_limit": 1}),
    ],
)
async def test_exit_is_posted_whatever_is_in_the_way(world, gate, then, rules):
    first = [] if "continuation_limit" in rules else [check_in(600, "it"), waiting("On.")]
    await world.start(job(GATED), *first, *then, approvals="auto", **rules)
    await world.say("do the job")
    gate()
    assert "answer-42" in (await world.expect("exit 73 after")).text
    assert (world.pings, await world.open_check_ins()) == (["ada"], [])


async def test_job_whose_supervisor_vanished_is_reported_as_lost(world, gate):
    await world.start()
    await world.say(f"run {GATED}")
    shell = psutil.Process(await shell_of(world))
    await world.go_down()
    for process in (shell.parent(), shell):
        with suppress(psutil.NoSuchProcess):  # on Linux the shell dies with its supervisor
            process.kill()
    await world.come_back()
    assert (await world.expect("lost")).pinged == ["ada"]


async def test_stop_checking_leaves_the_job_running_and_offers_to_kill_it(world, gate):
    await world.start()
    await world.say(f"run {GATED}")
    shell = await shell_of(world)
    await world.say("stop checking")
    [started] = await world.rows(Job)
    assert list(world.last.buttons.values()) == [f"kill:{started.id}"]
    assert psutil.pid_exists(shell)
    await world.say("checkin kill", BEN)
    assert "Only an operator" in world.last.text
    await world.say(f"checkin kill {started.id}")
    await world.expect("SIGTERM")
    assert (psutil.pid_exists(shell), world.pings) == (False, [])


async def test_exit_after_a_stop_is_reported_but_starts_no_new_wait(world, gate):
    await world.start(job(GATED), check_in(600), waiting("On."), "It failed.", approvals="auto")
    await world.say("do the job")
    await world.say("stop checking")
    gate()
    await world.expect("It failed.")
    assert await world.open_check_ins() == []


async def test_agent_reads_a_jobs_status_and_output_and_stops_it(world, gate):
    await world.start(job(f"echo half-$((100 / 2)); {GATED}"), "Started.", approvals="auto")
    await world.say("do the job")
    await shell_of(world)
    [started] = await world.rows(Job)
    await until(lambda: _has_printed(world, started))
    uses = [Use(tool, {"job_id": started.id}) for tool in ("job_status", "job_output", "stop_job")]
    world.agent.will(*uses, "Stopped it.")
    await world.say("how is it? stop it then")
    status, output, _ = world.agent.results[1:]
    assert "running for" in status.text
    assert "half-50" in output.text
    await world.expect("SIGTERM")
    assert len(world.agent.runs) == 2


async def _has_printed(world, started):
    return (await world.ctx.jobs.output(started.id, 100)).text


async def test_secrets_are_removed_from_prompts_and_posts(world):
    (world.folder / "token").write_text(SECRET)
    await world.start(job("cat token"), "Started.", done(f"It is {SECRET}."), approvals="auto")
    await world.say("show the token")
    assert (await world.expect("It is")).post.text == "It is [secret]."
    assert "[secret]" in world.agent.runs[1].prompt
    assert SECRET not in world.agent.runs[1].prompt


async def test_built_in_agent_checks_in_with_time_and_output_then_reports(world, gate):
    await world.start()
    await world.say(f"run `echo step-$((1 + 1)); {GATED}`")
    [started] = await world.rows(Job)
    await until(lambda: _has_printed(world, started))
    await world.skip(60)
    assert "step-2" in (await world.expect("running for 1 min")).text
    assert (world.pings, len(await world.open_check_ins())) == ([], 1)
    gate()
    assert (await world.expect("answer-42")).pinged == ["ada"]
    assert await world.open_check_ins() == []


@pytest.mark.parametrize("words", ["run touch made", "/checkin run touch made"])
async def test_member_is_refused_a_command(world, words):
    await world.start()
    await world.say(words, BEN)
    assert "Only an operator" in world.last.text
    assert await world.rows(Job) == []


async def test_anything_else_gets_the_built_in_agents_help(world):
    await world.start()
    await world.say("hello there")
    assert "run make test" in world.last.text


async def test_run_command_from_a_channel_opens_a_thread_and_needs_no_model(world):
    await world.start("The model is not asked.")
    assert await world.slash("run echo made-$((1 + 1))") is None
    await world.expect("made-2")
    assert {post.address for post in world.posts()} == {"opened-0"}
    assert world.agent.runs == []


async def test_command_waits_for_an_operators_approval_with_all_of_it_shown(world):
    command = "touch approved # ``` \u202e" + "x" * 3000
    await world.start(job(command), "Started.", done("Made."))
    await world.say("make that file", BEN)
    card = world.last
    assert command.replace("\u202e", "\\u202e") in card.text
    assert (list(card.buttons), card.pinged) == (["Approve", "Reject", "Keep allowing"], ["ada"])
    assert "Only an operator" in await world.press("Approve", BEN)
    assert await world.rows(Job) == []
    await world.press("Approve")
    await world.expect("Made.")
    assert ((world.folder / "approved").exists(), card.buttons) == (True, {})
    assert "Approved by Ada" in card.text


async def test_auto_approval_is_for_operators_turns_and_those_that_inherit_them(world):
    await world.start(
        check_in(60), waiting("His."), job("true"), done("Refused."),
        check_in(60), waiting("Hers."), job("true"), done("Started."), done("Over."),
        approvals="auto",
    )  # fmt: skip
    await world.say("later, run it", BEN)
    await world.skip(60)
    await world.say("reject")
    assert "rejected" in world.agent.results[-1].text
    await world.say("later, run it")
    await world.skip(60)
    await ended(world)
    assert len(world.posts("May I run")) == 1


async def test_approval_rejects_itself_after_five_minutes(world):
    await world.start(job("true"), "Not allowed.")
    await world.say("do it")
    approve = world.action("Approve")
    await world.skip(299)
    assert world.agent.results == []
    await world.skip(1)
    assert "no operator answered" in await world.press("Approve", action=approve)
    assert (world.agent.results[0].failed, await world.rows(Job)) == (True, [])


async def test_approval_from_before_a_restart_is_honoured(world):
    await world.start(job("touch approved"), "Started.", done("Made."))
    await world.say("do it")
    await world.crash()
    await world.press("Approve")
    await world.expect("Made.")
    assert ((world.folder / "approved").exists(), len(world.posts("May I run"))) == (True, 1)
    assert "start_job(" in world.agent.runs[1].prompt


async def test_check_in_from_before_the_job_still_backs_it_after_a_look(world, gate):
    await world.start(
        check_in(60, "it"), job(GATED), waiting("On."), check_in(600, "it"), waiting("Still."),
        done("Over."), approvals="auto",
    )  # fmt: skip
    await world.say("do the job")
    await world.skip(60)
    await world.expect("Still.")
    gate()
    await world.expect("Over.")
    assert await world.open_check_ins() == []


async def test_exit_during_a_look_ends_what_that_look_schedules(world, gate):
    looking = asyncio.Event()
    await world.start(
        job(GATED), check_in(60, "it"), waiting("On."), looking,
        check_in(600, "it"), waiting("Still."), done("Over."), approvals="auto",
    )  # fmt: skip
    await world.say("do the job")
    await world.skip(60)
    gate()
    await ended(world)
    looking.set()
    await world.expect("Over.")
    assert (await world.open_check_ins(), world.pings) == ([], ["ada"])


async def test_secret_that_a_shortened_command_cuts_is_still_removed(world):
    await world.start()
    await world.say(f"run true {'x' * 50} {SECRET}")
    await world.expect("exit 0")
    assert [post.text for post in world.posts(SECRET[:8])] == []


async def test_tell_me_when_it_is_done_works_without_a_model(world, gate):
    await world.start()
    await world.say("tell me when the build is done")
    assert "How can I see the build?" in world.last.text
    await world.say(f"run {GATED}")
    await world.say("let me know once it's finished")
    assert "I will say here when" in world.last.text


async def test_built_in_agent_times_its_first_look_by_earlier_runs(world, gate):
    await world.start()
    series = lifecycle.series(Job(command=GATED, workdir=str(world.folder)))
    await world.ctx.db.write(lambda tx: tx.durations.keep(series, 1080))
    await world.say(f"run {GATED}")
    [wait] = await world.open_check_ins()
    assert (wait.due_at - world.clock.now(), wait.reason[:14]) == (1188, "usually 18 min")
    await shell_of(world)

    async def card_shows_the_time_left():
        await world.skip(2)
        return world.posts("about 18 min left")

    await until(card_shows_the_time_left)


async def test_built_in_agent_looks_sooner_on_the_page(world, gate):
    await world.start()

    def say_on_the_page(tx):
        here = open_conversation(world.ctx, tx, people.OWNER_PLATFORM)
        owner = people.meet(tx, people.OWNER_PLATFORM, people.OWNER)
        messages.hear(Caller.inside(here, owner), f"run {GATED}")

    await world.ctx.db.write(say_on_the_page)
    [wait] = await until(world.open_check_ins)
    assert wait.due_at - world.clock.now() == 15
