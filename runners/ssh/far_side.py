"""Answers the service's requests on another machine, for as long as the connection lasts.

A request and its answer are each a line of JSON. Jobs run under supervisors of their own, so
nothing is lost when this ends. It keeps to the standard library of Python 3.8.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from runners.globbing import find_files
from runners.jobs import folder, supervisor
from runners.path_guard import PathGuard, destinations, locate, off_limits, real

GREETING = "checkback is listening"
LOG_PIECE = 256 << 10  # the most bytes in one answer

_MACHINE = "machine"  # in a job's folder: the name of the machine that runs it
_BOOT = Path("/proc/sys/kernel/random/boot_id")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 0.5


class Requests:
    """Each public method is a request."""

    def __init__(self, state: Path, closed: threading.Event) -> None:
        self._state = state
        self._closed = closed

    def describe(self, workdir: str) -> dict[str, Any]:
        return {"python": platform.python_version(), "has_workdir": _path(workdir).is_dir()}

    def launch(self, job_id: str, command: str, workdir: str, environment: dict[str, str]) -> None:
        home = self._home(job_id)
        if not (home / supervisor.STARTED).exists():
            folder.make(home)
            (home / _MACHINE).write_text(platform.node())
            folder.spawn(home, command, _path(workdir), {**os.environ, **environment})

    def follow(self, job_id: str, fifo: str, copied: list[Any], patience: float) -> dict[str, Any]:
        """More of the log and how the job ended, or neither after `patience` seconds."""
        home = self._home(job_id)
        for _ in self._polls(patience):
            # In this order, a job that has ended has already left its record and all its output.
            is_held = _is_held(home / fifo)
            ended = folder.recorded_exit(home)
            news: dict[str, Any] = {}
            if ended and not (is_held and fifo == supervisor.LEFTOVERS):
                news["ended"] = [time.time() - ended[0], *ended[1:]]  # the clocks may differ
            elif not is_held:
                news = _vanished(home)
            if more := _more_of_log(home, *copied):
                news["log"] = more
            if news:
                return news
        return {}

    def stop(self, job_id: str) -> None:
        """Stop the job, and mark it as started so that a launch still on its way does nothing."""
        home = self._home(job_id)
        with suppress(OSError):
            folder.make(home)
            (home / supervisor.STARTED).touch()
        folder.stop(home)

    def discard(self, job_id: str) -> None:
        shutil.rmtree(self._home(job_id), ignore_errors=True)

    def run(
        self, command: str, workdir: str, time_limit: float, most_bytes: int
    ) -> dict[str, Any] | None:
        """Run a short command and keep nothing of it. None if it took too long."""
        home = Path(tempfile.mkdtemp(prefix="checkback-probe-"))
        try:
            folder.spawn(home, command, _path(workdir), os.environ, 2 * most_bytes, grace=0)
            if all(_is_held(home / supervisor.ALIVE) for _ in self._polls(time_limit)):
                return None
            log = base64.b64encode(folder.last_bytes(home, 2 * most_bytes)[0]).decode()
            return {"ended": folder.recorded_exit(home) or [time.time()], "log": log}
        finally:
            folder.stop(home)
            shutil.rmtree(home, ignore_errors=True)

    def process(self, pid: int) -> dict[str, str] | None:
        """The process's name and start time, which tells it from a later one with the same id."""
        if sys.platform == "linux":
            try:
                head, _, tail = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")
            except (FileNotFoundError, ProcessLookupError):
                with suppress(ProcessLookupError):
                    os.kill(pid, 0)  # This raises if the process exists but /proc hides it.
                return None
            name, fields = os.fsdecode(head.partition(b"(")[2]), tail.decode().split()
            state, birth = fields[0], fields[19] + _BOOT.read_text().strip()
        else:
            asked = ["/bin/ps", "-o", "state=,lstart=,ucomm=", "-p", str(pid)]
            listed = subprocess.run(asked, capture_output=True, env={"TZ": "UTC"}).stdout
            state, *fields = os.fsdecode(listed).split() or ["Z"]
            name, birth = " ".join(fields[5:]), " ".join(fields[:5])
        return None if state.startswith("Z") else {"name": ascii(name)[1:-1], "birth": birth}

    def find(self, path: str, workdir: str) -> dict[str, Any] | None:
        """None if it is off limits. A whole home folder does not count as a working folder."""
        located, inside = locate(path, _path(workdir)), real(_path(workdir))
        if PathGuard([self._state]).is_secret(located):
            return None
        ends, status = destinations(located), None
        is_too_wide = inside == real(Path.home()) or inside in real(Path.home()).parents
        with suppress(FileNotFoundError):
            found = located.stat()
            status = [list(found), {"st_mtime_ns": found.st_mtime_ns}]
        outside = [str(end) for end in ends if is_too_wide or inside not in end.parents]
        return {"status": status, "destinations": list(map(str, ends)), "outside": outside}

    def read(self, path: str, workdir: str, offset: int, count: int) -> str:
        with self._opened(path, workdir) as file:
            return base64.b64encode(os.pread(file, count, offset)).decode()

    def checksum(self, path: str, workdir: str, offset: int, count: int) -> str:
        with self._opened(path, workdir) as file:
            return checksum_before(file, offset, count)

    def matches(self, pattern: str, workdir: str, time_limit: float) -> list[str]:
        return find_files(str(locate(pattern, Path())), str(_path(workdir)), time_limit)

    @contextmanager
    def _opened(self, path: str, workdir: str) -> Iterator[int]:
        if self.find(path, workdir) is None:
            raise PermissionError(off_limits(path))
        file = os.open(locate(path, _path(workdir)), os.O_RDONLY | os.O_NONBLOCK)
        try:
            yield file
        finally:
            os.close(file)

    def _home(self, job_id: str) -> Path:
        return folder.folder_of(self._state / "jobs", job_id)

    def _polls(self, patience: float) -> Iterator[None]:
        """Yield at once and then at growing intervals, until the time is up or the link ends."""
        deadline, pause = time.monotonic() + patience, _FIRST_PAUSE
        yield
        while time.monotonic() < deadline and not self._closed.wait(pause):
            pause = min(2 * pause, _LONGEST_PAUSE)
            yield


def _path(written: str) -> Path:
    return locate(written, Path.home())


def _is_held(fifo: Path) -> bool:
    try:
        reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        return False
    try:
        os.read(reader, 1)
    except BlockingIOError:
        return True
    finally:
        os.close(reader)
    return False


def _vanished(home: Path) -> dict[str, Any]:
    """The report for a job whose supervisor is not here.

    It may be running on another login node that shares this home folder.
    """
    with suppress(FileNotFoundError):
        if (theirs := (home / _MACHINE).read_text()) != platform.node():
            return {"elsewhere": f"the job runs on {theirs}, but ssh led to {platform.node()}"}
    return {"ended": [0, None, None, 0]}


def checksum_before(file: int, offset: int, count: int = 4096) -> str:
    start = max(offset - count, 0)
    return hashlib.sha256(os.pread(file, offset - start, start)).hexdigest()


def _more_of_log(home: Path, source: int | None, offset: int, checksum: str) -> list[Any] | None:
    """What follows `offset` in the half whose inode is `source`, or else the next half's start.

    The checksum tells that half from a later one that has been given its inode.
    """
    with ExitStack() as stack:
        halves = {}
        for name in (supervisor.LOG, supervisor.OLD_LOG):
            with suppress(FileNotFoundError):
                half = stack.enter_context((home / name).open("rb"))
                halves[os.fstat(half.fileno()).st_ino] = half.fileno()
        unread = [(inode, 0) for inode in reversed(halves)]
        if source in halves and checksum_before(halves[source], offset) == checksum:
            unread = [(source, offset), *unread[unread.index((source, 0)) + 1 :]]
        for inode, start in unread:
            if data := os.pread(halves[inode], LOG_PIECE, start):
                return [inode, start, base64.b64encode(data).decode()]
    return None


def serve(state: Path) -> None:
    closed, writing = threading.Event(), threading.Lock()
    requests = Requests(state, closed)

    def answer(number: int, name: str, arguments: dict[str, Any]) -> None:
        try:
            reply = {"result": getattr(requests, name)(**arguments)}
        except Exception as error:
            reply = {"error": getattr(error, "strerror", None) or str(error) or repr(error)}
        with writing, suppress(OSError):
            print(json.dumps([number, reply]), flush=True)

    print(f"\n{GREETING}", flush=True)  # the login's scripts may have printed something
    try:
        for line in sys.stdin.buffer:
            threading.Thread(target=answer, args=json.loads(line)).start()
    finally:
        closed.set()
