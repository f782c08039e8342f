"""Runs jobs on this machine, each under a supervisor of its own."""

import asyncio
import os
import shutil
import time
from collections.abc import Mapping
from pathlib import Path

from core.parsing.terminal import last_lines
from core.ports.jobs import Exit, Output
from runners.jobs import folder, supervisor
from runners.jobs.log import read_tail, stamp_of


class LocalJobHost:
    """A `JobHost` that keeps what it knows in `jobs`, so that any later process can take over."""

    def __init__(
        self, jobs: Path, max_log_bytes: int = folder.MAX_LOG_BYTES, grace: float = folder.GRACE
    ) -> None:
        self._folder = jobs.absolute()
        self._limits = (max_log_bytes, grace)
        self._launching = asyncio.Lock()
        # These failures are kept in memory, since their usual cause is a full disk.
        self._unstarted: dict[str, Output] = {}

    async def launch(
        self, job_id: str, command: str, workdir: Path, environment: Mapping[str, str]
    ) -> None:
        async with self._launching:
            if job_id in self._unstarted:
                return
            try:
                job = (self.folder_of(job_id), command, workdir, environment)
                await asyncio.to_thread(folder.spawn, *job, *self._limits)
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

    def output_stamp(self, job_id: str) -> object:
        return stamp_of(self.folder_of(job_id))

    async def stop(self, job_id: str) -> None:
        await self._launches_done()
        folder.stop(self.folder_of(job_id))

    async def discard(self, job_id: str) -> None:
        self._unstarted.pop(job_id, None)
        await asyncio.to_thread(shutil.rmtree, self.folder_of(job_id), ignore_errors=True)

    def folder_of(self, job_id: str) -> Path:
        return folder.folder_of(self._folder, job_id)

    async def _launches_done(self) -> None:
        async with self._launching:
            return


def _recorded_exit(home: Path) -> Exit | None:
    recorded = folder.recorded_exit(home)
    return Exit(*recorded) if recorded else None


async def _released(fifo: Path) -> None:
    """Return once no supervisor holds the FIFO open. The kernel closes it however that dies."""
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
