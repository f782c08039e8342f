"""Jobs, watches and files on another machine, through the real ssh and a real sshd."""

import asyncio
import os
from dataclasses import replace
from multiprocessing import forkserver
from pathlib import Path

import psutil
import pytest

from checkback.cli.doctor import try_host
from core.actions.out_of_reach import GIVE_UP_AFTER
from core.clock import Clock
from core.errors import Refused
from core.ports.probe import Probe, Verdict
from core.ports.remotes import TELL_AFTER, OutOfReach
from runners.jobs import folder
from runners.probes.prober import Probes
from runners.ssh.remote import SshRemote
from storage.tables import Job, Message
from tests.cli.terminal import Terminal
from tests.support.cast import Use, done
from tests.support.clock import START, FakeClock
from tests.support.sshd import Link
from tests.support.waiting import until
from tests.support.world import BEN

GATED = "echo $$ >> runs; until [ -e go ]; do sleep 0.02; done; echo answer-$((6 * 7)); exit 73"
ENVIRONMENT = {"PATH": os.environ["PATH"]}

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture(scope="module", autouse=True)
def terminal_is_loading():
    """Its imports take seconds, which can pass while the other tests wait for ssh."""
    forkserver.ensure_running()


@pytest.fixture
async def remote(link, tmp_path):
    remote = SshRemote(link.host(), tmp_path / "jobs", ENVIRONMENT)
    yield remote
    await remote.close()


async def written(path):
    return await until(lambda: path.exists() and path.read_text())


async def job_that(world, *conditions):
    [job] = await until(lambda: world.rows(Job, *conditions))
    await world.settle()
    return job


async def retry_until(world, words):
    """The engine tries again by a clock that only the test moves."""

    async def posted():
        await world.skip(1)
        return world.posts(words)

    return (await until(posted))[0]


@on_sqlite
async def test_a_job_outlives_a_cut_link_and_a_crash_and_reports_its_exit_once(world, link):
    world.hosts = [link.host()]
    await world.start()
    await world.slash(f"run on GPU {GATED}")
    await job_that(world, Job.launched)
    link.cut()
    await job_that(world, Job.status == "unreachable")
    assert world.pings == []
    assert (await world.open_check_ins())[0].evidence.startswith("gpu is out of reach")
    await world.skip(TELL_AFTER)
    told = await retry_until(world, "⚠️ gpu is out of reach")
    assert "may still be running" in told.text
    (link.work / "go").touch()
    await world.crash(down_for=2 * GIVE_UP_AFTER)
    assert (await job_that(world)).status == "unreachable"
    assert len(world.posts("⚠️ gpu is out of reach")) == 1
    link.mend()
    report = await retry_until(world, "on gpu failed: exit 73")
    assert "answer-42" in report.text
    assert (told.pinged, report.pinged) == (["ada"], ["ada"])
    assert len(world.posts("exit 73 after")) == len(world.posts("I can reach gpu again")) == 1
    assert len((link.work / "runs").read_text().split()) == 1


@on_sqlite
async def test_a_kill_waits_for_the_link_and_then_ends_the_whole_tree(world, link):
    world.hosts = [link.host()]
    await world.start()
    await world.say(f"run on gpu `setsid sh -c '{GATED}' & wait`")
    child = psutil.Process(int(await written(link.work / "runs")))
    await job_that(world, Job.launched)
    link.cut()
    await job_that(world, Job.status == "unreachable")
    await world.say("checkin kill")
    assert world.posts("It is stopped once I get through")
    assert child.is_running()
    link.mend()
    await retry_until(world, "killed by signal 15")
    assert not child.is_running()


@on_sqlite
async def test_an_unknown_host_key_is_never_accepted_and_a_killed_job_never_starts(world, link):
    link.configure(known=None)
    world.hosts = [link.host()]
    await world.start(
        Use("run_command", {"command": GATED, "host": "gpu"}), "No.", approvals="auto"
    )
    await world.say("look")
    await world.expect("No.")
    assert "not run: gpu is out of reach: its host key is not known" in world.agent.results[0].text
    await world.say(f"checkin run on gpu {GATED}")
    told = await world.expect("has not started")
    assert "compare the fingerprint" in told.text
    await world.say("checkin kill")
    await world.expect("stopped before")
    await world.say("checkin run on cpu true")
    assert world.posts("There is no host “cpu” in agents.toml. The hosts are: gpu.")
    await world.say("checkin run pwd on gpu")
    assert world.posts("To run it on gpu, say “run on gpu pwd”.")
    assert await world.rows(Job, Job.ended_at.is_(None) | Job.sent) == []
    assert link.known_hosts.read_text() == ""


@on_sqlite
async def test_a_job_that_waited_for_its_host_is_timed_from_when_it_started(world, link):
    link.cut()
    world.hosts = [link.host()]
    await world.start()
    await world.say(f"run on gpu {GATED}")
    await world.expect("has not started")
    link.mend()
    await world.skip(600)
    await retry_until(world, "I can reach gpu again")
    assert (await job_that(world, Job.launched)).started_at >= START + 600
    assert [wait.evidence for wait in await world.open_check_ins()] == [""]


@on_sqlite
async def test_an_approval_shows_its_host_and_holds_for_that_host_alone(world, link):
    def run(command, host=None):
        return Use("run_command", {"command": command, "host": host})

    world.hosts = [link.host(allow=("echo *",)), link.host("cpu")]
    steps = [run("echo 'a  b' ~", "gpu"), run("pwd", "gpu"), run("pwd", "GPU")]
    refused = [run("pwd", "cpu"), run("pwd"), run("echo a"), run("uname", "gpu")]
    agents = [world.model_agent("assistant", allow=("uname",))]
    await world.start(*steps, *refused, done("Over."), agents=agents)
    await world.say("look", BEN)
    assert "pwd" in (await world.expect("May I run this on **gpu**")).text
    await world.press("Keep allowing")
    await world.expect("May I run this on **cpu**")
    await world.say("checkin allowed")
    assert world.posts("`pwd` on gpu: allowed by Ada")
    for count in range(2, 6):
        await until(lambda count=count: len(world.posts("May I run")) == count)
        await world.press("Reject")
    await world.expect("Over.")
    results = [result.text for result in world.agent.results]
    assert "a  b ~" in results[0]
    assert [str(link.work) in result for result in results[1:3]] == [True, True]
    assert ["rejected" in result for result in results[3:]] == [True] * 4
    assert link.connections == 1
    offered = {tool.name: tool.schema["properties"] for tool in world.agent.runs[0].tools}
    for tool in ("start_job", "run_command", "watch", "send_file"):
        assert offered[tool]["host"]["enum"] == ["gpu", "cpu"]


@on_sqlite
async def test_without_hosts_no_tool_offers_one(world):
    await world.start(done("Hello."))
    await world.say("hello")
    assert [t.name for t in world.agent.runs[0].tools if "host" in t.schema["properties"]] == []


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
async def test_a_node_that_can_reach_the_host_takes_the_job_over(world, link, sshd, tmp_path):
    world.hosts = [link.host()]
    await world.start()
    await world.say(f"run on gpu echo early; {GATED}")
    await job_that(world, Job.launched)
    async with Link(sshd, tmp_path / "second") as second:
        world.hosts = [second.host()]
        other = await world.another_node()
        try:
            link.cut()
            await job_that(other, Job.host == "there", Job.status == "running")
            (link.work / "go").touch()
            assert "early\nanswer-42" in (await world.expect("failed: exit 73")).text
        finally:
            await other.go_down()
    assert world.pings == ["ada"]
    assert len((link.work / "runs").read_text().split()) == 1


@on_sqlite
async def test_an_agent_sends_a_file_and_a_person_watches_one(world, link):
    def send(path):
        return Use("send_file", {"path": path, "host": "gpu"})

    content = bytes(range(256)) * 5000
    (link.work / "model.bin").write_bytes(content)
    (link.work / ".env").write_text("KEY=1")
    (link.work / "notes").symlink_to(".env")
    world.hosts = [link.host()]
    await world.start(*map(send, ["model.bin", "notes", "none", "../ssh_config"]), done("Over."))
    await world.say("send them")
    assert f"Send {link.config}" in (await world.expect("May I run this on **gpu**")).text
    await world.press("Reject")
    await world.expect("Over.")
    [file] = [file for message in await world.rows(Message) for file in message.files]
    assert world.ctx.stored_file(file).path.read_bytes() == content
    for result, why in zip(
        world.agent.results[1:], ["off limits", "No such", "rejected"], strict=True
    ):
        assert why in result.text
    await world.say("checkin watch ./model.bin on gpu until it exists")
    await until(lambda: "./model.bin on gpu exists" in world.agent.runs[-1].prompt)


async def test_watches_look_there_and_a_cut_link_is_no_finding(link, remote, tmp_path, monkeypatch):
    probes = Probes(Clock(), {"OURS": "leaked"}, remotes={"gpu": remote})

    async def look(kind, target, until="", after=None):
        probe, memory = Probe(kind, target, until, "gpu"), after.memory if after else {}
        return await probes.look(probe, memory, operator=True, workdir=tmp_path)

    log, new = link.work / "train.log", "contains OOM from now on"
    log.write_text("OOM long ago\n")
    first = await look("file", "train.log", new)
    assert (await look("file", "train.log", new, first)).verdict == Verdict.NOT_YET
    log.write_text("OOM long ago\nOOM on rank 3\r 45%|###\n")
    found = await look("file", "train.log", new, first)
    assert found.summary == "train.log on gpu contains “OOM” in the line “OOM on rank 3”."
    assert (await look("command", "cat train.log", "contains rank 3")).verdict == Verdict.MET
    ran = await look("command", 'echo "[$OURS]" *.log; exit 3', "exit code 3")
    assert (ran.verdict, "[] train.log" in ran.summary) == (Verdict.MET, True)
    assert (await look("file", "~/.local/state/checkback/jobs")).verdict == Verdict.REFUSED
    process = await asyncio.create_subprocess_exec("sleep", "600")
    running = await look("process", str(process.pid))
    process.kill()
    await process.wait()
    assert running.summary == f"Process {process.pid} (sleep) is running."
    ended = await look("process", str(process.pid), after=running)
    assert ended.summary == f"Process {process.pid} on gpu has ended."
    with monkeypatch.context() as patched:
        patched.setattr("runners.probes.prober.LOOK_TIMEOUT", 1)  # which leaves a look no time
        assert (await look("file", "train.log")).summary == "Looking on gpu took too long."
    link.cut()
    for probe in [("file", "train.log", "gone"), ("command", "true", "fails"), ("process", "1")]:
        reading = await look(*probe)
        assert (reading.verdict, reading.summary[:19]) == (Verdict.BROKEN, "gpu is out of reach")
    with pytest.raises(Refused, match="Only operators"):
        probes.describe(Probe("file", "train.log", "", "gpu"), operator=False)
    await probes.close()


async def test_a_job_starts_once_and_its_log_is_copied_whole_as_it_turns_over(link, remote, sshd):
    command = "echo once >> runs; seq -f %0999g 7000; exit 255"  # which is also ssh's own code
    await asyncio.gather(*(remote.launch("long", command, link.work, {}) for _ in range(2)))
    assert (await remote.wait("long")).code == 255
    lines = (await remote.output("long", 8 << 20)).text.split()
    assert list(map(int, lines)) == list(range(2, 7001))  # once it turns over, the first is cut
    assert (link.work / "runs").read_text() == "once\n"
    await remote.stop("late")
    await remote.launch("late", command, link.work, {})
    assert (await remote.wait("late")).code is None
    await remote.launch("nowhere", "true", Path("~/missing"), {})
    assert (await remote.wait("nowhere")).code == 126
    assert f"{sshd.home}/missing" in (await remote.output("nowhere", 1000)).text
    jobs = sshd.home / ".local/state/checkback/jobs"
    (folder.folder_of(jobs, "late") / "machine").write_text("login2")
    with pytest.raises(OutOfReach, match="the job runs on login2"):
        await remote.wait("late")
    await remote.discard("long")
    assert not folder.folder_of(jobs, "long").exists()


async def test_a_later_half_of_the_log_is_not_taken_for_the_one_whose_inode_it_has(remote, sshd):
    there = folder.folder_of(sshd.home / ".local/state/checkback/jobs", "reused")
    there.mkdir(parents=True)
    (there / "output").write_text("early\n")
    await remote.reach("reused")
    (there / "output.old").write_text("later\n")
    (there / "output").write_text("the last line\n")
    await remote.wait("reused")
    assert (await remote.output("reused", 100)).text.endswith("the last line")


async def test_an_exit_is_seen_while_what_it_left_running_still_prints(link, remote):
    await remote.launch("left", "until [ -e go ]; do echo tick; sleep 0.01; done &", link.work, {})
    assert (await remote.wait("left")).left_running >= 1
    await remote.stop("left")
    await remote.wait_for_leftovers("left")


@pytest.mark.parametrize(
    ("settings", "found", "fix"),
    [
        ({"known": "stranger"}, "its host key has changed", "Find out why"),
        ({"identity": "stranger"}, "it refused the login", "ssh-copy-id"),
        ({"more": "Prot 22"}, "Bad configuration option: prot", "Correct that file"),
        ({}, "it has no folder ~/missing", "workdir"),
    ],
)
async def test_doctor_names_the_fix(link, tmp_path, settings, found, fix):
    link.configure(**settings)
    host = replace(link.host(), workdir="~/missing")
    [finding] = await try_host(SshRemote(host, tmp_path, ENVIRONMENT))
    assert found in finding.text
    assert fix in finding.fix


async def test_run_on_shows_the_output_attaches_files_and_sends_no_secret(link, tmp_path):
    terminal = Terminal(tmp_path)
    terminal.home.mkdir()
    (terminal.home / "agents.toml").write_text(link.table())
    terminal.env |= {"MINE": "mine", "GITHUB_TOKEN": "ghp_of-the-service"}
    script = 'pwd; echo "[$MINE${#GITHUB_TOKEN}]" | tee a.txt; exit 7'
    ran = await terminal.run("run", "--on", "gpu", "--attach", "*.txt", "--", script)
    assert (ran.code, ran.out.splitlines()) == (7, [str(link.work), "[0]"])
    assert "1 file from" in ran.err


async def test_a_text_watch_fetches_what_is_new_and_rides_out_a_cut(link, remote, monkeypatch):
    clock, fetched, read_part = FakeClock(), [], remote.disk.read_part
    probes = Probes(clock, {}, remotes={"gpu": remote})

    async def counted(*arguments):
        fetched.append(len(content := await read_part(*arguments)))
        return content

    async def look(until, after=None):
        fetched.clear()
        probe, memory = Probe("file", "a.log", until, "gpu"), after.memory if after else {}
        return await probes.look(probe, memory, operator=True, workdir=link.work)

    monkeypatch.setattr(remote.disk, "read_part", counted)
    log, lines = link.work / "a.log", "already training\n" * 20_000
    for condition in ("says ready", "says ready from now on"):
        log.write_text("")
        reading = await look(condition)
        for ending in ("", "rea"):
            log.write_text(lines + ending)
            reading = await look(condition, reading)
        assert (reading.verdict, sum(fetched) < 5000) == (Verdict.NOT_YET, True)
        for text in (lines + "ready", lines.replace("already", "  ready", 1) + "rea"):
            log.write_text(text)  # The word is finished, or the file is rewritten far from its end.
            assert (await look(condition, reading)).verdict == Verdict.MET

    link.cut()
    reading = await look(condition, reading)
    assert (reading.verdict, reading.summary[:19]) == (Verdict.NOT_YET, "gpu is out of reach")
    clock.jump(TELL_AFTER)
    assert (await look(condition, reading)).verdict == Verdict.BROKEN
