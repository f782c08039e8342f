import asyncio
import os
import shlex
import signal
import stat
import sys
import threading
from pathlib import Path

import psutil
import pytest

from core.ports.jobs import Exit
from runners.jobs.host import LocalJobHost
from tests.support.waiting import until

ENVIRONMENT = {"PATH": os.environ["PATH"]}
GATE = "until [ -e open ]; do sleep 0.02; done"
DAEMON = shlex.join(
    [
        sys.executable,
        "-ISc",
        "import os, signal, time\n"
        "if os.fork(): os._exit(0)\n"
        "os.setsid(); signal.signal(signal.SIGTERM, signal.SIG_IGN)\n"
        "print(os.getpid(), flush=True); time.sleep(100)",
    ]
)
SERVICE = """
import asyncio, os, sys
from pathlib import Path
from runners.jobs.host import LocalJobHost
folder = Path(sys.argv[1])
{before}
asyncio.run(LocalJobHost(folder / "jobs").launch("j", sys.argv[2], folder, os.environ))
os.killpg(0, 9)
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a child subreaper")


@pytest.fixture
async def host(tmp_path):
    host = LocalJobHost(tmp_path / "jobs", max_log_bytes=20_000, grace=0.2)
    yield host
    await host.stop("j")


@pytest.fixture
def launch(host, tmp_path):
    return lambda command, **extra: host.launch("j", command, tmp_path, ENVIRONMENT | extra)


async def text(host, max_chars=4000):
    return (await host.output("j", max_chars)).text


async def printed_process(host):
    return psutil.Process(int(await until(lambda: text(host))))


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def launch_from_a_service_that_is_killed(folder, command, before=""):
    service = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", SERVICE.format(before=before), folder, command),
        cwd=Path(__file__).parents[2],
        start_new_session=True,
    )
    assert await service.wait() == -signal.SIGKILL


@pytest.mark.parametrize(
    ("command", "code", "number"),
    [
        ("true", 0, None),
        ("exit 137", 137, None),
        ("kill -9 $$", None, 9),
        ("kill 0", None, 15),
        ("no-such-program", 127, None),
        ("--version", 127, None),
        ("cat", 0, None),
        ("[[ a == a ]]", 0, None),
    ],
)
async def test_the_true_exit_is_recorded(host, launch, command, code, number):
    await launch(command)
    ended = await host.wait("j")
    assert (ended.code, ended.signal, ended.left_running) == (code, number, 0)
    assert await host.wait("j") == ended
    await host.wait_for_leftovers("j")


async def test_a_job_outlives_its_service_and_wakes_the_next_one(host, launch, tmp_path):
    command = f"echo ran >> runs; {GATE}; echo finished; exit 3"
    await launch_from_a_service_that_is_killed(tmp_path, command)
    await launch(command)
    threads = threading.active_count()
    waiters = asyncio.gather(*(host.wait("j") for _ in range(50)))
    await until((tmp_path / "runs").exists)
    assert not waiters.done()
    assert threading.active_count() <= threads
    (tmp_path / "open").touch()
    assert {ended.code for ended in await waiters} == {3}
    await launch(command)
    assert await text(host) == "finished"
    assert (tmp_path / "runs").read_text() == "ran\n"


async def test_a_launch_cut_off_before_the_spawn_is_finished_by_the_next(host, launch, tmp_path):
    crash = "import subprocess; subprocess.run = lambda *a, **k: os.killpg(0, 9)"
    await launch_from_a_service_that_is_killed(tmp_path, "echo ran", before=crash)
    await launch("echo ran")
    assert (await host.wait("j")).code == 0
    assert await text(host) == "ran"


async def test_racing_launches_start_the_job_once(host, tmp_path):
    rivals = [LocalJobHost(tmp_path / "jobs") for _ in range(4)]
    await asyncio.gather(*(r.launch("j", "echo ran >> runs", tmp_path, {}) for r in rivals))
    assert (await host.wait("j")).code == 0
    assert (tmp_path / "runs").read_text() == "ran\n"


async def test_a_job_is_no_descendant_of_the_service(host, launch):
    await launch("echo $$; sleep 100")
    job = await printed_process(host)
    assert psutil.Process() not in job.parents()
    assert os.getsid(job.pid) != os.getsid(0)


@linux_only
async def test_a_killed_supervisor_is_lost_and_takes_its_command_along(host, launch):
    await launch(f"{DAEMON}; sleep 100")
    daemon = await printed_process(host)
    await until(lambda: "supervisor.py" in " ".join(daemon.parent().cmdline()))
    tree = daemon.parent().children(recursive=True)
    waiting = asyncio.ensure_future(host.wait("j"))
    daemon.parent().kill()
    for ended in (await waiting, await host.wait("j")):
        assert (ended.code, ended.signal) == (None, None)
    await until(lambda: all(map(gone, tree)))


async def test_after_a_reboot_a_job_is_lost_and_not_started_again(host, launch, tmp_path):
    await launch("echo $$; echo ran >> runs; exec sleep 100")
    job = await printed_process(host)
    await until(lambda: job.name() == "sleep")
    supervisor, guard = job.parents()[:2]
    guard.kill()
    supervisor.kill()
    if sys.platform != "linux":
        job.kill()
    await until(lambda: gone(job))
    await launch("echo ran >> runs")
    ended = await host.wait("j")
    assert (ended.code, ended.signal) == (None, None)
    assert (tmp_path / "runs").read_text() == "ran\n"


@linux_only
async def test_stop_ends_a_daemon_that_ignores_sigterm(host, launch):
    await launch(f"{DAEMON}; sleep 100")
    daemon = await printed_process(host)
    await host.stop("j")
    assert (await host.wait("j")).signal == signal.SIGTERM
    assert gone(daemon)


async def test_stop_kills_a_command_that_ignores_sigterm(host, launch):
    await launch("trap '' TERM; echo $$; sleep 100")
    await printed_process(host)
    await host.stop("j")
    assert (await host.wait("j")).signal == signal.SIGKILL


async def test_stop_works_while_the_launch_is_under_way(host, launch):
    await asyncio.gather(launch("sleep 100"), host.stop("j"))
    assert (await host.wait("j")).signal == signal.SIGTERM


async def test_a_background_child_neither_holds_the_job_nor_dies_with_it(host, launch, tmp_path):
    await launch(f"({GATE}; echo later; touch survived) & echo first")
    assert (await host.wait("j")).code == 0
    assert await text(host) == "first"
    (tmp_path / "open").touch()
    await until((tmp_path / "survived").exists)


async def test_leftovers_are_counted_logged_and_followed_by_the_next_service(host, tmp_path):
    os.mkfifo(tmp_path / "gate")
    command = "nohup sh -c 'read x < gate; echo later' & echo first"
    await launch_from_a_service_that_is_killed(tmp_path, command)
    ended = await host.wait("j")
    assert (ended.code, ended.left_running) == (0, 1)
    following = asyncio.ensure_future(host.wait_for_leftovers("j"))
    assert await text(host) == "first"
    assert not following.done()
    (tmp_path / "gate").write_text("open\n")
    await following
    assert await text(host) == "first\nlater"
    assert await host.wait("j") == ended


@linux_only
async def test_stop_after_the_exit_ends_leftovers_that_let_go_of_the_output(host, launch, tmp_path):
    await launch(f"{DAEMON} > pid 2>&1; nohup sleep 100 > /dev/null 2>&1 & exit 3")
    ended = await host.wait("j")
    daemon = psutil.Process(int(await until((tmp_path / "pid").read_text)))
    leftovers = daemon.parent().children()
    assert (ended.code, ended.left_running, len(leftovers)) == (3, 2, 2)
    await host.stop("j")
    await host.wait_for_leftovers("j")
    assert all(map(gone, leftovers))


async def test_a_filter_that_ends_with_the_shell_is_no_leftover(host, launch):
    # It is loaded before the shell ends, since a busy machine may take long to start a program.
    collect = "touch open; read one; read two; read; echo $two; echo $one"
    await launch(f"exec > >({collect}); {GATE}; echo b; echo a")
    assert (await host.wait("j")).left_running == 0
    assert await text(host) == "a\nb"


async def test_a_job_under_the_first_release_s_supervisor_is_followed(host):
    folder = host.folder_of("j")
    folder.mkdir(parents=True)
    os.mkfifo(folder / "alive")
    with (folder / "alive").open("r+b", buffering=0):
        waiting = asyncio.gather(host.wait("j"), host.wait_for_leftovers("j"))
        assert await text(host) == ""
        assert not waiting.done()
        (folder / "exit_3_1791907920.500000").touch()
    assert await waiting == [Exit(1791907920.5, code=3), None]


async def test_the_log_is_capped_and_keeps_whole_lines_from_the_end(host, launch, tmp_path):
    await launch("seq 100000 200000")
    await host.wait("j")
    assert sum(f.stat().st_size for f in tmp_path.glob("jobs/*/*")) <= 20_000
    assert await text(host, 18) == "199999\n200000"
    numbers = [int(line) for line in (await text(host, 100_000)).split("\n")]
    assert len(numbers) > 1000
    assert numbers == list(range(numbers[0], 200_001))


async def test_failing_writes_cost_neither_the_job_nor_its_last_words(host, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))"
    await launch_from_a_service_that_is_killed(tmp_path, "seq 50000; exit 4", before=limit)
    assert (await host.wait("j")).code == 4
    assert await text(host, 11) == "49999\n50000"


async def test_lines_before_a_long_progress_bar_are_still_shown(host, launch):
    await launch(r"echo starting; printf '\r%s of 900' $(seq 900)")
    await host.wait("j")
    assert await text(host, 100) == "starting\n900 of 900"


async def test_the_environment_is_exact_and_stays_off_the_disk(host, launch, tmp_path):
    await launch("env | cut -d= -f1; echo ${#HIDDEN} é", HIDDEN="swordfish")
    await host.wait("j")
    names = set((await text(host)).split("\n")) - {"PWD", "OLDPWD", "SHLVL", "_"}
    assert names == {"PATH", "HIDDEN", "9 é"}
    for path in [tmp_path / "jobs", *tmp_path.glob("jobs/**/*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
        assert not path.is_file() or b"swordfish" not in path.read_bytes()


@pytest.mark.parametrize(
    ("command", "workdir", "cause"),
    [("true", "missing", "No such file or directory"), ("a\0b", ".", "null byte")],
)
async def test_a_command_that_cannot_start_says_why(host, tmp_path, command, workdir, cause):
    await host.launch("j", command, tmp_path / workdir, ENVIRONMENT)
    assert (await host.wait("j")).code == 126
    assert cause in await text(host)


async def test_a_silent_job_has_no_time_of_writing_and_discard_leaves_nothing(
    host, launch, tmp_path
):
    await launch("true")
    await host.wait("j")
    assert (await host.output("j", 100)).written_at is None
    await host.discard("j")
    assert list((tmp_path / "jobs").iterdir()) == []
    assert (await host.wait("j")).code is None
