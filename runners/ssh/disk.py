"""Reading the files of another machine, behind the same guard as on this one."""

import asyncio
import base64
import os
import stat
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.errors import NotAllowed, Refused
from core.ports.bridge import MAX_FILE_BYTES
from runners import globbing
from runners.disk import search_failed, too_large
from runners.path_guard import NUL_IN_PATH, off_limits
from runners.ssh.connection import Connection, RequestFailed

_AT_ONCE = 1 << 20
# ssh notices a dead link sooner than this, so a longer silence means that the disk hangs. The limit
# is below the connection's own, which would call the whole machine out of reach.
_ANSWER_WITHIN = 50.0


@dataclass(frozen=True, slots=True)
class Found:
    status: os.stat_result | None  # None if there is no such file
    destinations: list[str]
    outside: list[str]  # those of them that are not in the working folder


class SshDisk:
    """A `Disk`. Any method may raise `OutOfReach`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def read(
        self, path: str, workdir: Path, approve: Callable[[str], Awaitable[None]] | None = None
    ) -> bytes:
        try:
            found = first = await self.find(path, workdir)
            if approve and first.outside:
                await approve(" or ".join(first.outside))
                if (found := await self.find(path, workdir)).destinations != first.destinations:
                    raise NotAllowed(f"{path} leads elsewhere than when it was approved.")
            if found.status and not stat.S_ISREG(found.status.st_mode):
                raise Refused(f"{path} is not a file.")
            if found.status and found.status.st_size > MAX_FILE_BYTES:
                raise too_large(path)
            return await self.read_part(path, workdir, 0, MAX_FILE_BYTES + 1)
        except RequestFailed as error:
            raise Refused(f"{path} cannot be read: {error}.") from None

    async def matches(self, pattern: str, workdir: Path) -> Sequence[str]:
        search = {"pattern": pattern, "workdir": str(workdir), "time_limit": globbing.TIME_LIMIT}
        try:
            return list(await self._ask("matches", **search))
        except RequestFailed as error:
            raise search_failed(pattern, error) from None

    async def find(self, path: str, workdir: Path) -> Found:
        """Raises `Refused` if it is off limits."""
        if "\0" in path:
            raise Refused(NUL_IN_PATH)
        found = await self._ask("find", path=path, workdir=str(workdir))
        if found is None:
            raise NotAllowed(off_limits(path))
        status = found["status"] and os.stat_result(*found["status"])
        return Found(status, found["destinations"], found["outside"])

    async def read_part(self, path: str, workdir: Path, offset: int, count: int) -> bytes:
        content = b""
        while wanted := min(count - len(content), _AT_ONCE):
            part = {"offset": offset + len(content), "count": wanted}
            sent = await self._ask("read", path=path, workdir=str(workdir), **part)
            content += (piece := base64.b64decode(sent))
            if len(piece) < wanted:
                break
        return content

    async def checksum_before(self, path: str, workdir: Path, offset: int, count: int) -> str:
        """A checksum of the `count` bytes before `offset`, made without fetching them."""
        part = {"offset": offset, "count": count}
        return str(await self._ask("checksum", path=path, workdir=str(workdir), **part))

    async def _ask(self, name: str, /, **arguments: object) -> Any:
        try:
            async with asyncio.timeout(_ANSWER_WITHIN):
                return await self._connection.ask(name, **arguments)
        except TimeoutError:
            raise RequestFailed(f"the disk gave no answer within {_ANSWER_WITHIN:g} s") from None
