"""Reading a file that is to be sent, behind the same guard as every other reader."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from core.errors import NotAllowed, OverLimit, Refused
from core.ports.bridge import MAX_FILE_BYTES
from runners import globbing
from runners.path_guard import NUL_IN_PATH, PathGuard, destinations, locate, off_limits, real


class LocalDisk:
    def __init__(self, protected: Sequence[Path] = ()) -> None:
        self._protected = protected

    async def read(
        self, path: str, workdir: Path, approve: Callable[[str], Awaitable[None]] | None = None
    ) -> bytes:
        if "\0" in path:
            raise Refused(NUL_IN_PATH)
        located = locate(path, workdir)
        ends = self._allowed_destinations(located)
        outside = [str(end) for end in ends if not end.is_relative_to(real(workdir))]
        if approve and outside:
            await approve(" or ".join(outside))
            if self._allowed_destinations(located) != ends:
                raise NotAllowed(f"{located} leads elsewhere than when it was approved.")
        return await asyncio.to_thread(_read, located)

    async def matches(self, pattern: str, workdir: Path) -> Sequence[str]:
        expanded = os.path.expanduser(pattern)  # noqa: PTH111 (it leaves an unknown user's ~)
        try:
            return await asyncio.to_thread(
                globbing.find_files, expanded, str(workdir), globbing.TIME_LIMIT
            )
        except OSError as error:
            raise search_failed(pattern, error) from None

    def _allowed_destinations(self, path: Path) -> list[Path]:
        if PathGuard(self._protected).is_secret(path):
            raise NotAllowed(off_limits(path))
        return destinations(path)


def search_failed(pattern: str, error: OSError) -> Refused:
    return Refused(f"The search for {pattern} failed: {error.strerror or error}.")


def too_large(path: Path | str) -> OverLimit:
    return OverLimit(f"{path} is over {MAX_FILE_BYTES // 2**20} MB, the most that can be sent.")


def _read(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():  # opening a named pipe would wait for ever
            raise Refused(f"{path} is not a file.")
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise too_large(path)
    return content
