"""Starting, stopping and reading a job through its folder.

This also runs on other machines, so it keeps to the standard library of Python 3.8.
"""

from __future__ import annotations

import errno
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote

from runners.jobs import supervisor

MAX_LOG_BYTES = 10 << 20
GRACE = 3.0  # the seconds that a stopped job gets between SIGTERM and SIGKILL

# Nothing needs doing if the job never began (no FIFO), is over (no reader), or has already been
# told to stop (a full FIFO).
_NOTHING_TO_STOP = (errno.ENOENT, errno.ENOTDIR, errno.ENXIO, errno.EPIPE, errno.EAGAIN)


def find_shell() -> str:
    return shutil.which("bash") or "/bin/sh"


def folder_of(jobs: Path, job_id: str) -> Path:
    return jobs / f"job-{quote(job_id, safe='')}"


def make(home: Path) -> None:
    home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.mkdir(mode=0o700, exist_ok=True)


def spawn(
    home: Path,
    command: str,
    workdir: Path,
    environment: Mapping[str, str],
    max_log_bytes: int = MAX_LOG_BYTES,
    grace: float = GRACE,
) -> None:
    """Start the job's supervisor, unless it was ever started."""
    if (home / supervisor.STARTED).exists():
        return
    job = {supervisor.VARIABLE_PREFIX + name: value for name, value in environment.items()}
    job.update({supervisor.COMMAND: command, supervisor.WORKDIR: str(workdir.absolute())})
    make(home)
    with ExitStack() as stack:
        # Opened here and inherited, so the job can be awaited and stopped from the start.
        fifos = []
        for name in (supervisor.ALIVE, supervisor.LEFTOVERS, supervisor.CONTROL):
            with suppress(FileExistsError):
                os.mkfifo(home / name, 0o600)
            fifos.append(os.open(home / name, os.O_RDWR | os.O_NONBLOCK))
            stack.callback(os.close, fifos[-1])
        arguments = [find_shell(), *fifos, max_log_bytes, grace]
        launcher = subprocess.run(
            [sys.executable, "-I", "-S", supervisor.__file__, *map(str, arguments)],
            cwd=home,
            env={**_loader_variables(), **job},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            pass_fds=fifos,
            start_new_session=True,
        )
    if launcher.returncode:
        raise OSError(launcher.stderr.decode(errors="replace").strip() or "it was killed")


def stop(home: Path) -> None:
    try:
        control = os.open(home / supervisor.CONTROL, os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(control, b"x")
        finally:
            os.close(control)
    except OSError as error:
        if error.errno not in _NOTHING_TO_STOP:
            raise


def recorded_exit(home: Path) -> tuple[float, int | None, int | None, int] | None:
    """The fields of the job's `Exit`, or None if none is recorded."""
    try:
        # `glob` would hide that the folder cannot be read, and the job would pass for lost.
        records = [file for file in home.iterdir() if file.name.startswith(f"{supervisor.EXIT}_")]
    except FileNotFoundError:
        return None
    for record in records:
        _, returncode, at, *counted = record.name.split("_")
        left = int(counted[0]) if counted else 0  # an earlier release's supervisor gives no count
        if returncode.startswith("-"):
            return float(at), None, -int(returncode), left
        return float(at), int(returncode), None, left
    return None


def last_bytes(home: Path, count: int) -> tuple[bytes, float | None]:
    """The end of the log, and when it was written."""
    raw = b""
    written_at = None
    seen = set()
    with ExitStack() as stack:
        files = []
        for name in (supervisor.LOG, supervisor.OLD_LOG):
            with suppress(FileNotFoundError):
                files.append(stack.enter_context((home / name).open("rb")))
        for file in files:
            status = os.fstat(file.fileno())
            # Both names give the same file when the log turns over between the two opens.
            if status.st_size and status.st_ino not in seen:
                seen.add(status.st_ino)
                wanted = min(count - len(raw), status.st_size)
                raw = os.pread(file.fileno(), wanted, status.st_size - wanted) + raw
                written_at = written_at or status.st_mtime
    return raw, written_at


def _loader_variables() -> dict[str, str]:
    """What some builds of Python need in order to find their own library."""
    return {name: value for name, value in os.environ.items() if name.endswith("LD_LIBRARY_PATH")}
