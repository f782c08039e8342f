"""Watches on another machine. It only supplies the data, and conditions are checked here."""

import asyncio
import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

from core.ports.jobs import Exit
from core.ports.probe import Reading
from runners.path_guard import has_secret_name
from runners.probes.command import MAX_OUTPUT, CommandWatch
from runners.probes.conditions import Contains
from runners.probes.failures import Broken
from runners.probes.file import MAX_BYTES, FileWatch, read_end
from runners.probes.process import ProcessWatch
from runners.ssh.connection import RequestFailed
from runners.ssh.remote import SshRemote

_OVERLAP = 4096  # These bytes are searched again, since a text may have been only half written.


@dataclass(frozen=True, slots=True)
class RemoteCommandWatch(CommandWatch):
    remote: SshRemote

    async def run(self) -> tuple[Exit, bytes]:
        ran = await self.remote.connection.ask(
            "run",
            command=self.command,
            workdir=self.remote.workdir,
            time_limit=self.time_limit,
            most_bytes=MAX_OUTPUT,
        )
        if ran is None:
            raise TimeoutError
        return Exit(*ran["ended"]), base64.b64decode(ran["log"])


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

    def read_unsearched(
        self, file: BinaryIO, offset: int, size: int, memory: Mapping[str, Any]
    ) -> tuple[bytes, dict[str, Any]]:
        """Skip what the last look searched, if a checksum made over there shows it unchanged."""
        until = self.until
        if not (isinstance(until, Contains) and until.wanted and not until.regex):
            return read_end(file, offset, size), {}  # Any other condition needs the whole text.
        checksum_before = cast(_RemoteFile, file).checksum_before
        # This comes before the read, so that a change in between makes the next look start over.
        checksum = checksum_before(size)
        if (last := memory.get("searched")) and last["checksum"] == checksum_before(last["size"]):
            offset = max(offset, last["resume_at"])
        offset = max(offset, size - MAX_BYTES)
        raw = read_end(file, offset, size)
        # The next look resumes at the start of a line, so that it cuts no word or escape in two.
        overlap_at = max(size - offset - _OVERLAP, 0)
        line_start = max(raw.rfind(end, 0, overlap_at) for end in (b"\n", b"\r")) + 1
        searched = {"size": size, "checksum": checksum, "resume_at": offset + line_start}
        return raw, {"searched": searched}

    def is_secret(self) -> bool:
        """Checks only the name. The other machine checks where the path leads, at each look."""
        return has_secret_name(Path(self.name))


class _RemoteFile(io.RawIOBase):
    """A remote file that a worker thread can read. Only the parts that it reads are fetched."""

    def __init__(self, remote: SshRemote, name: str, loop: asyncio.AbstractEventLoop) -> None:
        self._remote = remote
        self._name = name
        self._workdir = Path(remote.workdir)
        self._loop = loop
        self._offset = 0

    def seek(self, offset: int, _: int = io.SEEK_SET, /) -> int:
        self._offset = offset
        return offset

    def read(self, count: int = -1, /) -> bytes:
        reading = self._remote.disk.read_part(self._name, self._workdir, self._offset, count)
        content = asyncio.run_coroutine_threadsafe(reading, self._loop).result()
        self._offset += len(content)
        return content

    def checksum_before(self, offset: int) -> str:
        """A checksum of all that a look would search if the file ended at `offset`."""
        asking = self._remote.disk.checksum_before(self._name, self._workdir, offset, MAX_BYTES)
        return asyncio.run_coroutine_threadsafe(asking, self._loop).result()
