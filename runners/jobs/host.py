"""Runs jobs on this machine, each under a supervisor of its own."""

import asyncio
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote

from core.parsing.terminal import last_lines
from core.ports.jobs import Exit, Output
from runners.jobs import supervisor
from runners.jobs.log import read_tail


def find_shell() -> str:
    return shutil.which("bash") or "/bin/sh"


class LocalJobHost:
    """A `JobHost` that keeps what it knows in `folder`, so that any later process can take over."""

    def __init__(self, folder: Path, max_log_bytes: int = 10 << 20, grace: float = 3.0) -> None:
        """`grace` is the seconds that a stopped job gets between SIGTERM and SIGKILL."""
        self._folder = folder.absolute()
        self._max_log_bytes = max_log_bytes
        self._grace = grace
        self._launching = asyncio.Lock()
        # In memory, since the usual reason why a supervisor cannot start is a full disk.
        self._unstarted: dict[str, Output] = {}

    async def launch(
        self, job_id: str, command: str, workdir: Path, environment: Mapping[str, str]
    ) -> None:
        job = {supervisor.VARIABLE_PREFIX + name: value for name, value in environment.items()}
        job |= {supervisor.COMMAND: command, supervisor.WORKDIR: str(workdir.absolute())}
        async with self._launching:
            if job_id in self._unstarted:
                return
            try:
                await asyncio.to_thread(self._spawn, self.folder_of(job_id), job)
            except (OSError, ValueError) as error:
                self._unstarted[job_id] = Output(f"Could not start: {error}", time.time())

    async def wait(self, job_id: str) -> Exit:
        await self._launches_done()
        if failure := self._unstarted.get(job_id):
            return Exit(failure.written_at or time.time(), code=supervisor.CANNOT_START)
        home = self.folder_of(job_id)
        if ended := _recorded_exit(home):
            return ended
        await _released(home / supervisor.ALIVE)
        return _recorded_exit(home) or Exit(time.time())

    async def wait_for_leftovers(self, job_id: str) -> None:
        await self.wait(job_id)
        await _released(self.folder_of(job_id) / supervisor.LEFTOVERS)

    async def output(self, job_id: str, max_chars: int) -> Output:
        if failure := self._unstarted.get(job_id):
            return Output(last_lines(failure.text, max_chars), failure.written_at)
        return await asyncio.to_thread(read_tail, self.folder_of(job_id), max_chars)

    async def stop(self, job_id: str) -> None:
        await self._launches_done()
        with suppress(OSError), ExitStack() as stack:  # with no reader, nothing is left to stop
            control = os.open(
                self.folder_of(job_id) / supervisor.CONTROL, os.O_WRONLY | os.O_NONBLOCK
            )
            stack.callback(os.close, control)
            os.write(control, b"x")

    async def discard(self, job_id: str) -> None:
        self._unstarted.pop(job_id, None)
        await asyncio.to_thread(shutil.rmtree, self.folder_of(job_id), ignore_errors=True)

    def folder_of(self, job_id: str) -> Path:
        return self._folder / f"job-{quote(job_id, safe='')}"

    async def _launches_done(self) -> None:
        async with self._launching:
            return

    def _spawn(self, home: Path, job: Mapping[str, str]) -> None:
        if (home / supervisor.STARTED).exists():
            return
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.mkdir(mode=0o700, exist_ok=True)
        with ExitStack() as stack:
            # Opened here and inherited, so the job can be awaited and stopped from the start.
            fifos = []
            for name in (supervisor.ALIVE, supervisor.LEFTOVERS, supervisor.CONTROL):
                with suppress(FileExistsError):
                    os.mkfifo(home / name, 0o600)
                fifos.append(os.open(home / name, os.O_RDWR | os.O_NONBLOCK))
                stack.callback(os.close, fifos[-1])
            arguments = [find_shell(), *fifos, self._max_log_bytes, self._grace]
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


def _loader_variables() -> dict[str, str]:
    """What some builds of Python need in order to find their own library."""
    return {name: value for name, value in os.environ.items() if name.endswith("LD_LIBRARY_PATH")}


def _recorded_exit(home: Path) -> Exit | None:
    for record in home.glob(f"{supervisor.EXIT}_*"):
        _, returncode, at, *counted = record.name.split("_")
        left = int(counted[0]) if counted else 0  # an earlier release's supervisor gives no count
        if returncode.startswith("-"):
            return Exit(float(at), signal=-int(returncode), left_running=left)
        return Exit(float(at), code=int(returncode), left_running=left)
    return None


async def _released(fifo: Path) -> None:
    """Return once no supervisor holds the FIFO. The kernel sees to that however it dies."""
    try:
        reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        return
    loop = asyncio.get_running_loop()
    try:
        os.read(reader, 1)
    except BlockingIOError:
        readable = asyncio.Event()
        loop.add_reader(reader, readable.set)
        await readable.wait()
    finally:
        loop.remove_reader(reader)
        os.close(reader)
