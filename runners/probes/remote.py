"""Watches on another machine. It only supplies the data, and conditions are checked here."""

import asyncio
import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

from core.parsing.terminal import last_lines, render
from core.ports.jobs import Exit
from core.ports.probe import Reading
from runners.path_guard import has_secret_name
from runners.probes.command import MAX_OUTPUT, CommandWatch
from runners.probes.failures import Broken
from runners.probes.file import FileWatch
from runners.probes.process import ProcessWatch
from runners.ssh.connection import RequestFailed
from runners.ssh.remote import SshRemote


@dataclass(frozen=True, slots=True)
class RemoteCommandWatch(CommandWatch):
    remote: SshRemote

    async def run(self) -> tuple[Exit, str]:
        ran = await self.remote.connection.ask(
            "run",
            command=self.command,
            workdir=self.remote.workdir,
            time_limit=self.time_limit,
            most_bytes=MAX_OUTPUT,
        )
        if ran is None:
            raise TimeoutError
        return Exit(*ran["ended"]), last_lines(render(base64.b64decode(ran["log"])), MAX_OUTPUT)


@dataclass(frozen=True, slots=True)
class RemoteProcessWatch(ProcessWatch):
    remote: SshRemote

    async def look(self, memory: Mapping[str, Any]) -> Reading:
        found = await self.remote.connection.ask("process", pid=self.pid())
        if found is None or memory.get("birth", found["birth"]) != found["birth"]:
            return self.gone(memory)
        return self.running(found["name"], found["birth"])


@dataclass(frozen=True, slots=True)
class RemoteFileWatch(FileWatch):
    remote: SshRemote

    async def look(self, memory: Mapping[str, Any]) -> Reading:
        loop = asyncio.get_running_loop()
        try:
            found = await self.remote.disk.find(self.name, Path(self.remote.workdir))
            file = cast(BinaryIO, _RemoteFile(self.remote, self.name, loop))
            return await asyncio.to_thread(self.judge_file, found.status, lambda: file, memory)
        except RequestFailed as error:
            raise Broken(f"I can't read {self.name}: {error}.") from None

    def is_secret(self) -> bool:
        """Checks only the name. The other machine checks where the path leads, at each look."""
        return has_secret_name(Path(self.name))


class _RemoteFile(io.RawIOBase):
    """A remote file that a worker thread can read. Only the parts that it reads are fetched."""

    def __init__(self, remote: SshRemote, name: str, loop: asyncio.AbstractEventLoop) -> None:
        self._remote = remote
        self._name = name
        self._loop = loop
        self._offset = 0

    def seek(self, offset: int, _: int = io.SEEK_SET, /) -> int:
        self._offset = offset
        return offset

    def read(self, count: int = -1, /) -> bytes:
        workdir = Path(self._remote.workdir)
        reading = self._remote.disk.read_part(self._name, workdir, self._offset, count)
        content = asyncio.run_coroutine_threadsafe(reading, self._loop).result()
        self._offset += len(content)
        return content
