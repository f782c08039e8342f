"""Runs one job, keeps its log and records how it ended. A script, on the standard library alone.

    launcher    claims the job and exits, so that the rest is no child of the service
    └ guard     kills what is left if the supervisor dies
      └ supervisor
        └ the command

All share one session. The job's folder holds:

    started               made once and exclusively: whoever makes it runs the command
    alive                 a FIFO that the supervisor holds open until the job has ended
    leftovers             a FIFO that it holds open until none of the job's processes is left
    control               a FIFO on which any byte means "stop"
    running               renamed to `exit_<return code>_<time>_<processes left>`, which needs no
                          room on the disk
    output, output.old    the newer and the older half of the log

It also runs on other machines, so it keeps to what Python 3.8 has.
"""

from __future__ import annotations

import math
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

STARTED, ALIVE, CONTROL, RUNNING, EXIT = "started", "alive", "control", "running", "exit"
LOG, OLD_LOG, LEFTOVERS = "output", "output.old", "leftovers"

# The job travels in the supervisor's environment: it arrives whole or not at all, never touches
# the disk, and stays out of the argument list, where a job's own `pkill -f` would match it.
COMMAND, WORKDIR, VARIABLE_PREFIX = "JOB_COMMAND", "JOB_WORKDIR", "JOB_VARIABLE_"

CANNOT_START = 126  # what a shell says of a command that it cannot run
_LARGEST_PIPE = 1 << 20
# A `tee` or a killed child ends just after the shell, and should not count as left running.
_TIME_TO_SETTLE = 0.25
_RECOUNT_EVERY = 1.0  # where orphans cannot be adopted, no signal tells of their end
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        import ctypes  # not at the top, because the service imports this file for its names

        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def adopt_orphans() -> None:
    """On Linux, a process that leaves both its parent and the session then stays our descendant."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def _isolate_command() -> None:
    os.setpgid(0, 0)  # the command's `kill 0` must not reach us
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _returncode(status: int) -> int:
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def _parents() -> dict[int, int]:
    """The parent of every process that is not a zombie."""
    rows = []
    if sys.platform == "linux":
        for stat in Path("/proc").glob("[0-9]*"):
            with suppress(OSError, ValueError):
                state, parent, *_ = (stat / "stat").read_bytes().rpartition(b")")[2].split()
                rows.append([stat.name.encode(), state, parent])
    else:
        listing = subprocess.check_output(
            ["/bin/ps", "-axo", "pid=,state=,ppid="], start_new_session=True
        )
        rows = [line.split() for line in listing.splitlines()]
    return {int(pid): int(parent) for pid, state, parent in rows if not state.startswith(b"Z")}


def _session_processes(session: int) -> set[int]:
    """A session's members and their descendants."""
    parents, family = {}, set()
    for pid, parent in _parents().items():
        with suppress(OSError):  # it has ended since, as `ps` itself has
            if os.getsid(pid) == session:
                family.add(pid)
            parents[pid] = parent
    while children := {pid for pid, parent in parents.items() if parent in family} - family:
        family |= children
    return family


def signal_session(session: int, number: int, spare: tuple[int, ...] = ()) -> bool:
    """Signal a session's members and their descendants. Returns whether there were any."""
    reached = False
    for pid in sorted(_session_processes(session).difference(spare)):
        with suppress(OSError):
            os.kill(pid, number)
            reached = True
    return reached


def _create(name: str, flags: int = 0) -> int:
    return os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND | flags, 0o600)


def _with_low_descriptor(inherited: int) -> int:
    """Move an inherited descriptor to a low number, since `select` takes none above 1,023."""
    lowest_free = os.dup(inherited)
    os.close(inherited)
    return lowest_free


def _wake_waiters(fifo: str) -> None:
    """Closing the FIFO is enough on Linux, but kqueue may not report a FIFO's end."""
    with suppress(OSError):
        writer = os.open(fifo, os.O_WRONLY | os.O_NONBLOCK)
        os.write(writer, bytes(256))
        os.close(writer)


class Log:
    """The end of the output, in two files that together stay under the cap. Never raises."""

    def __init__(self, max_bytes: int) -> None:
        self._half = max(max_bytes // 2, 1)
        self._file = _create(LOG)

    def write(self, data: bytes) -> None:
        data = data[-2 * self._half :]
        try:
            self._append(data)
        except OSError:  # a full disk: older output makes room for the newest
            with suppress(OSError):
                Path(OLD_LOG).unlink(missing_ok=True)
                os.ftruncate(self._file, 0)
                self._append(data[-4096:])

    def _append(self, data: bytes) -> None:
        while data:
            room = self._half - os.fstat(self._file).st_size
            if room > 0:
                data = data[os.write(self._file, data[:room]) :]
            else:
                fresh = _create(f"{LOG}.new")
                Path(LOG).replace(OLD_LOG)
                Path(f"{LOG}.new").replace(LOG)
                os.close(self._file)
                self._file = fresh


class Supervisor:
    def __init__(self, alive: int, leftovers: int, control: int, log: Log, grace: float) -> None:
        self._alive = alive
        self._leftovers = leftovers
        self._control = control
        self._log = log
        self._grace = grace
        self._ours = (os.getpid(), os.getppid())
        self._returncode: int | None = None
        self._force_at: float | None = None
        self._any_left = True
        self._recount_at = 0.0
        self._signals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: os.write(control, b"x"))
        self._output, self._sink = os.pipe()
        self._sources = [self._signals, control, self._output]

    def run(self, shell: str) -> None:
        adopt_orphans()
        try:
            self._command = self._start(shell)
        except OSError as error:
            self._log.write(f"Could not start: {error.strerror}: {error.filename}\n".encode())
            self._record(CANNOT_START, 0)
            _wake_waiters(LEFTOVERS)
            return
        os.close(self._sink)
        while self._survivors() or self._returncode is None:
            self._step()
        self._follow_leftovers(until=time.monotonic() + _TIME_TO_SETTLE)
        self._record(self._returncode, self._count_leftovers() if self._any_left else 0)
        self._follow_leftovers()
        _wake_waiters(LEFTOVERS)
        os.close(self._leftovers)
        # Whoever else was handed the pipe would die of SIGPIPE if nobody read from it.
        while self._survivors() or (self._output in self._sources and self._force_at is None):
            self._step()

    def _start(self, shell: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [Path(shell).name, "-c", "--", os.environ[COMMAND]],
            executable=shell,
            cwd=os.environ[WORKDIR],
            env={
                name[len(VARIABLE_PREFIX) :]: value
                for name, value in os.environ.items()
                if name.startswith(VARIABLE_PREFIX)
            },
            stdout=self._sink,
            stderr=self._sink,
            preexec_fn=_isolate_command,
        )

    def _follow_leftovers(self, until: float = math.inf) -> None:
        """Log the leftover processes' output and obey a stop, until they end or the time is up."""
        while self._has_leftovers() and (wait := until - time.monotonic()) > 0:
            if sys.platform != "linux":
                wait = min(wait, _RECOUNT_EVERY)
            self._survivors()
            self._step(None if wait == math.inf else wait)
        self._step(timeout=0)

    def _has_leftovers(self) -> bool:
        """On Linux every orphan becomes our child, so `_reap` knows."""
        if sys.platform != "linux" and time.monotonic() >= self._recount_at:
            self._any_left = self._count_leftovers() > 0
            self._recount_at = time.monotonic() + _RECOUNT_EVERY
        return self._any_left

    def _count_leftovers(self) -> int:
        return len(_session_processes(os.getsid(0)).difference(self._ours))

    def _step(self, timeout: float | None = None) -> None:
        if timeout is None and self._force_at is not None:
            timeout = 0.05
        for source in select.select(self._sources, [], [], timeout)[0]:
            data = os.read(source, _LARGEST_PIPE)
            if source == self._signals:
                self._reap()
            elif source == self._control:
                self._begin_stop()
            elif data:
                self._log.write(data)
            else:
                self._sources.remove(source)

    def _reap(self) -> None:
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._command.pid and self._returncode is None:
                    self._returncode = _returncode(ended[1])
        except ChildProcessError:
            if sys.platform == "linux":
                self._any_left = False

    def _begin_stop(self) -> None:
        if self._force_at is None:
            self._force_at = time.monotonic() + self._grace
            for number in (signal.SIGTERM, signal.SIGCONT):
                signal_session(os.getsid(0), number, self._ours)

    def _survivors(self) -> bool:
        """Whether a stop still has processes to end. Past the grace period, this kills them."""
        if self._force_at is None:
            return False
        overdue = time.monotonic() >= self._force_at
        return signal_session(os.getsid(0), signal.SIGKILL if overdue else 0, self._ours)

    def _record(self, returncode: int, left_running: int) -> None:
        name = f"{EXIT}_{returncode}_{time.time():.6f}_{left_running}"
        try:
            Path(RUNNING).rename(name)
        except OSError:  # a copy-on-write file system can be too full even to rename
            for log in (OLD_LOG, LOG):
                with suppress(OSError):
                    os.truncate(log, 0)
            Path(RUNNING).rename(name)
        _wake_waiters(ALIVE)
        os.close(self._alive)
        _sync_folder()


def _sync_folder() -> None:
    with suppress(OSError):
        folder = os.open(".", os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


def _guard(supervisor: int) -> None:
    if os.waitpid(supervisor, 0)[1] != 0:
        while signal_session(os.getsid(0), signal.SIGKILL, (os.getpid(),)):
            time.sleep(0.05)
        _wake_waiters(ALIVE)
        _wake_waiters(LEFTOVERS)


def main(shell: str, fifos: list[int], max_log_bytes: int, grace: float) -> None:
    log = Log(max_log_bytes)
    try:
        os.close(_create(STARTED, os.O_EXCL))
    except FileExistsError:
        return
    os.close(_create(RUNNING))
    _sync_folder()  # or a power cut could undo the claim and run the job twice
    if os.fork():
        return
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # lets go of the service's pipe
    adopt_orphans()
    if supervisor := os.fork():
        for fifo in fifos:
            os.close(fifo)
        _guard(supervisor)
    else:
        alive, leftovers, control = map(_with_low_descriptor, fifos)
        Supervisor(alive, leftovers, control, log, grace).run(shell)


if __name__ == "__main__":
    try:
        main(sys.argv[1], list(map(int, sys.argv[2:5])), int(sys.argv[5]), float(sys.argv[6]))
    except OSError as failure:
        sys.exit(str(failure))
