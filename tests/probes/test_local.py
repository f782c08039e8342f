import asyncio
import os

import psutil
import pytest

from core.errors import Refused
from core.ports.probe import Probe
from runners.jobs.host import LocalJobHost
from tests.support.waiting import until as eventually


@pytest.mark.parametrize(
    ("command", "until", "verdict", "said"),
    [
        ("echo fine", "", "met", "exits with 0. Its last line is “fine”."),
        ("test -e missing", "", "not_yet", "exits with 1"),
        ("false", "it fails", "met", "exits with 1"),
        ("exit 3", "exit code 3", "met", "exits with 3"),
        ("echo Running; false", "says running", "met", "contains"),
        ("""echo '{"phase": "Pending"}'""", "phase is Running", "not_yet", "“Pending”"),
        ("no-such-program", "it fails", "broken", "not found”."),
        ("kill -9 $$", "", "broken", "killed"),
    ],
)
async def test_a_command_is_judged_by_its_exit_or_output(watch, command, until, verdict, said):
    reading = await watch("command", command, until)()
    assert reading.verdict == verdict
    assert said in reading.summary


async def test_a_command_runs_in_the_workdir_with_the_given_environment(
    watch, make_probes, tmp_path, monkeypatch
):
    monkeypatch.setenv("SERVICE_SECRET", "x")
    command = "echo $GIVEN$SERVICE_SECRET > seen; echo 3/4; false"
    reading = await watch("command", command, probes=make_probes({"GIVEN": "yes"}))()
    assert ((tmp_path / "seen").read_text(), reading.fraction) == ("yes\n", 0.75)


async def test_a_command_that_hangs_is_broken(watch, make_probes):
    reading = await watch("command", "sleep 100", probes=make_probes(time_limit=0.05))()
    assert (reading.verdict, "took over 0.05 s" in reading.summary) == ("broken", True)


async def test_a_look_that_is_cut_off_ends_the_commands_tree(watch, tmp_path):
    command = "trap '' TERM; sleep 100 & echo $! > new; mv new pid; wait"
    looking = asyncio.ensure_future(watch("command", command)())
    await eventually((tmp_path / "pid").exists)
    child = psutil.Process(int((tmp_path / "pid").read_text()))
    looking.cancel()
    await eventually(lambda: not child.is_running())
    assert looking.cancelled()


async def test_a_file_is_followed_from_its_birth_to_its_removal(watch, tmp_path):
    looks = [watch("file", "a.log", u) for u in ("", "contains done", "changes", "is gone")]

    async def met():
        return [(await look()).verdict == "met" for look in looks]

    assert await met() == [False, False, False, True]
    (tmp_path / "a.log").write_bytes(b"\xff working\n")
    assert await met() == [True, False, True, False]
    (tmp_path / "a.log").write_bytes(b"\xff working\n\x1b[32mDone\x1b[0m\r\n")
    assert await met() == [True, True, True, False]


async def test_a_file_that_was_never_there_is_not_said_to_have_gone(watch, tmp_path):
    (tmp_path / "a*.lock").touch()
    look = watch("file", "a*.lock", "is gone")
    assert (await look()).verdict == "not_yet"
    (tmp_path / "a*.lock").unlink()
    assert (await look()).summary == "a*.lock is gone."
    assert "or the path is wrong" in (await watch("file", "b.lock", "is gone")()).summary


@pytest.mark.parametrize("name", ["slurm-*.out", "$SCRATCH/a.log", "./${RUN}/a.log"])
@pytest.mark.parametrize("until", ["contains OOM", "is gone"])
async def test_a_path_that_needs_a_shell_is_refused(watch, name, until):
    reading = await watch("file", name, until)()
    assert (reading.verdict, "I expand neither" in reading.summary) == ("refused", True)


async def test_a_file_changes_only_when_it_is_written(watch, tmp_path):
    (tmp_path / "a").write_text("one")
    look = watch("file", tmp_path / "a", "changed")
    assert [(await look()).verdict for _ in range(2)] == ["not_yet", "not_yet"]
    (tmp_path / "a").write_text("three")
    assert (await look()).verdict == "met"


@pytest.mark.parametrize(
    ("name", "said"), [("pipe", "regular file"), ("pipe/a", "Not a directory")]
)
async def test_a_file_that_cannot_be_read_is_broken(watch, tmp_path, name, said):
    os.mkfifo(tmp_path / "pipe")
    reading = await watch("file", name, "contains a")()
    assert (reading.verdict, said in reading.summary) == ("broken", True)


@pytest.fixture
def guarded(make_probes, tmp_path):
    """Probes whose home is `data` in the working folder, with a key file beside it."""
    for name in ("data/api-token", "data/output", "bot.json", ".aws/keys.json", "app/.env.local"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text('{"secret": "needle"}')
    protected = [tmp_path / "data", tmp_path / "bot.json"]
    return make_probes(protected=protected, jobs_folder=tmp_path / "data/jobs")


@pytest.mark.parametrize(
    "name",
    [
        *("~/.aws/keys.json", "app/.env.local", "'app/../bot.json'", "new/server.PEM"),
        *("data/api-token", "data/output", "data/jobs/job-1/../../output", "link", "hard-link"),
    ],
)
async def test_a_file_watch_opens_no_credentials(guarded, watch, tmp_path, monkeypatch, name):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "link").symlink_to("data/api-token")
    (tmp_path / "hard-link").hardlink_to(tmp_path / "bot.json")
    with pytest.raises(Refused, match="off limits"):
        guarded.describe(Probe("file", name), operator=True, workdir=tmp_path)
    reading = await watch("file", name, "json secret != x", probes=guarded)()
    assert (reading.verdict, "needle" in str(reading)) == ("refused", False)


async def test_a_link_made_after_the_watch_was_set_is_refused(guarded, watch, tmp_path):
    look = watch("file", "result.json", "json secret != x", probes=guarded)
    assert (await look()).verdict == "not_yet"
    (tmp_path / "result.json").symlink_to("bot.json")
    assert (await look()).verdict == "refused"


async def test_a_job_s_log_can_be_watched(guarded, watch, tmp_path):
    host = LocalJobHost(tmp_path / "data/jobs")
    await host.launch("1", "echo ready", tmp_path, {})
    await host.wait("1")
    look = watch("file", host.folder_of("1") / "output", "says ready", probes=guarded)
    assert (await look()).verdict == "met"


async def test_a_process_is_watched_until_it_ends(watch):
    process = await asyncio.create_subprocess_exec("sleep", "100")
    look = watch("process", process.pid)
    assert [(await look()).verdict for _ in range(2)] == ["not_yet", "not_yet"]
    process.kill()
    await process.wait()
    assert (await look()).summary == f"Process {process.pid} has ended."
    assert "or the id is wrong" in (await watch("process", process.pid)()).summary


@pytest.mark.parametrize(("shifts", "verdict"), [((-9, -9), "met"), ((-9, 0), "not_yet")])
async def test_a_reused_id_is_told_from_a_reset_clock(probes, watch, tmp_path, shifts, verdict):
    birth = (await watch("process", os.getpid())()).memory["birth"]
    memory = {"birth": [at + shift for at, shift in zip(birth, shifts, strict=True)]}
    probe = Probe("process", str(os.getpid()))
    assert (await probes.look(probe, memory, operator=True, workdir=tmp_path)).verdict == verdict
