"""Runs jobs on another machine, under the same supervisor as on this one."""

import asyncio
import base64
import os
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.ports.jobs import Exit, Output
from core.ports.remotes import OutOfReach
from runners.jobs import folder, supervisor
from runners.jobs.log import read_tail, stamp_of
from runners.ssh.connection import Connection, RequestFailed
from runners.ssh.disk import SshDisk
from runners.ssh.far_side import LOG_PIECE, checksum_before
from runners.ssh.host import SshHost

_SOURCE = "source"  # beside the copy of a log: which half of the original it has reached
_PATIENCE = 20.0
_REST = 0.1  # between small pieces of output, so that a chatty job is fetched in batches


class SshRemote:
    """A `Remote`. It copies each job's log to where a local job's would be, in `jobs_folder`."""

    def __init__(self, host: SshHost, jobs_folder: Path, environment: Mapping[str, str]) -> None:
        """`environment` is that of the `ssh` process."""
        self.name, self.workdir, self.allow = host.name, host.workdir, host.allow
        self.connection = Connection(host.destination, host.config, environment)
        self.disk = SshDisk(self.connection)
        self._folder = jobs_folder
        self._unstarted: set[str] = set()

    async def reach(self, job_id: str) -> None:
        await self._follow(job_id, supervisor.ALIVE, patience=0)

    async def launch(
        self, job_id: str, command: str, workdir: Path, environment: Mapping[str, str]
    ) -> None:
        job = {"command": command, "workdir": str(workdir), "environment": dict(environment)}
        try:
            await self.connection.ask("launch", job_id=job_id, **job)
        except RequestFailed as error:
            self._unstarted.add(job_id)
            cause = f"Could not start: {error}\n".encode()
            await asyncio.to_thread(_append, self._copy_of(job_id), 0, 0, cause)

    async def wait(self, job_id: str) -> Exit:
        if job_id in self._unstarted:
            return Exit(time.time(), code=supervisor.CANNOT_START)
        return await self._until_released(job_id, supervisor.ALIVE)

    async def wait_for_leftovers(self, job_id: str) -> None:
        await self._until_released(job_id, supervisor.LEFTOVERS)

    async def output(self, job_id: str, max_chars: int) -> Output:
        return await asyncio.to_thread(read_tail, self._copy_of(job_id), max_chars)

    def output_stamp(self, job_id: str) -> object:
        return stamp_of(self._copy_of(job_id))

    async def stop(self, job_id: str) -> None:
        await self.connection.ask("stop", job_id=job_id)

    async def discard(self, job_id: str) -> None:
        self._unstarted.discard(job_id)
        await asyncio.to_thread(shutil.rmtree, self._copy_of(job_id), ignore_errors=True)
        await self.connection.ask("discard", job_id=job_id)

    async def close(self) -> None:
        await self.connection.close()

    async def _until_released(self, job_id: str, fifo: str) -> Exit:
        while "ended" not in (news := await self._follow(job_id, fifo, _PATIENCE)):
            if "log" in news and len(news["log"][2]) < LOG_PIECE:
                await asyncio.sleep(_REST)
        ago, code, signal, left_running = news["ended"]
        ended = Exit(time.time() - ago, code, signal, left_running)
        # What it left running may print for ever, so no more is fetched than a log can hold.
        for _ in range(folder.MAX_LOG_BYTES // LOG_PIECE + 2):
            if "log" not in news:
                break
            news = await self._follow(job_id, fifo, patience=0)
        return ended

    async def _follow(self, job_id: str, fifo: str, patience: float) -> dict[str, Any]:
        copy = self._copy_of(job_id)
        try:
            news: dict[str, Any] = await self.connection.ask(
                "follow", job_id=job_id, fifo=fifo, copied=_reached(copy), patience=patience
            )
        except RequestFailed as error:
            raise OutOfReach(f"the job's folder cannot be read there: {error}") from None
        if "elsewhere" in news:
            raise OutOfReach(news["elsewhere"], "Name that one machine in agents.toml.")
        if "log" in news:
            source, start, data = news["log"]
            _append(copy, source, start, base64.b64decode(data))  # in one step, even if cancelled
        return news

    def _copy_of(self, job_id: str) -> Path:
        return folder.folder_of(self._folder, job_id)


def _reached(copy: Path) -> tuple[int | None, int, str]:
    """How far the log has been copied.

    The offset is the copy's length, so a crash cannot make the two disagree.
    """
    try:
        with (copy / supervisor.LOG).open("rb") as log:
            offset = log.seek(0, os.SEEK_END)
            return int((copy / _SOURCE).read_text()), offset, checksum_before(log.fileno(), offset)
    except (FileNotFoundError, ValueError):
        return None, 0, ""


def _append(copy: Path, source: int | None, start: int, data: bytes) -> None:
    if start == 0:  # the original has turned over, or only just begun
        folder.make(copy)
        with suppress(FileNotFoundError):
            (copy / supervisor.LOG).replace(copy / supervisor.OLD_LOG)
        (copy / _SOURCE).write_text(str(source))
    with (copy / supervisor.LOG).open("ab") as log:
        log.write(data)
