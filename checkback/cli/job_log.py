"""Following a job's log in the home. The API gives only its end, and `run` shows all of it."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from core.parsing.terminal import render
from runners.jobs.supervisor import LOG, OLD_LOG

_LONGEST_LINE = 2**20


class JobLog:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file: BinaryIO | None = None
        self._unfinished = b""

    def read(self, *, last: bool = False) -> str:
        """The lines finished since the last call, as a terminal would have left them."""
        *lines, self._unfinished = (self._unfinished + self._new_bytes()).split(b"\n")
        if self._unfinished and (last or len(self._unfinished) > _LONGEST_LINE):
            lines.append(self._unfinished)
            self._unfinished = b""
        return "".join(f"{render(line)}\n" for line in lines)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _new_bytes(self) -> bytes:
        """Read on from where we were. The log rotates, so our file may be the older one by now."""
        with ExitStack() as stack:
            halves: dict[int, BinaryIO] = {}
            for name in (LOG, OLD_LOG):
                with suppress(FileNotFoundError):
                    half = stack.enter_context((self._folder / name).open("rb", buffering=0))
                    halves.setdefault(_identity(half), half)
            raw, unread = b"", list(halves)
            if self._file:
                raw, ours = self._file.read(), _identity(self._file)
                unread = unread[: unread.index(ours)] if ours in unread else unread
            for identity in reversed(unread):
                self.close()
                self._file = os.fdopen(os.dup(halves[identity].fileno()), "rb", buffering=0)
                raw += self._file.read()
            return raw


def _identity(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_ino
