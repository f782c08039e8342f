"""A watch on a file."""

import asyncio
import hashlib
import os
import re
import stat
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from core.clock import Clock
from core.errors import Refused
from core.parsing.terminal import render
from core.ports.probe import Reading, Verdict
from runners.jobs.log import is_job_log
from runners.path_guard import (
    NUL_IN_PATH,
    PathGuard,
    destinations,
    has_secret_name,
    locate,
    off_limits,
    real,
)
from runners.probes.conditions import (
    Changes,
    Compares,
    Condition,
    Contains,
    ContentCondition,
    State,
    StopsChanging,
    say_content,
)
from runners.probes.content import (
    is_absence,
    judge,
    judge_change,
    met_if,
    nothing_new,
    text_for,
    with_last_line,
    with_trouble,
)
from runners.probes.failures import Broken

MAX_BYTES = 8 << 20
_FOR_A_SHELL = re.compile(r"\*|(?:^|/)\$\{?[A-Za-z_]")


@dataclass(frozen=True, slots=True)
class FileWatch:
    name: str
    until: Condition
    workdir: Path
    protected: Sequence[Path]
    jobs_folder: Path | None
    clock: Clock

    @property
    def subject(self) -> str:
        return self.name

    def require_allowed(self) -> None:
        if "\0" in self.name:
            raise Refused(NUL_IN_PATH)
        if self.is_secret():
            raise Refused(off_limits(self.name))

    def describe(self) -> str:
        match self.until:
            case State.PRESENT | State.UP:
                return f"{self.name} to exist"
            case State.GONE:
                return f"{self.name} to be gone"
            case Contains() | Compares() | Changes() | StopsChanging():
                return say_content(self.until, self.name)
        raise Refused(
            "A file can be watched until it exists, is gone, contains a text, changes or stops "
            "changing."
        )

    async def look(self, memory: Mapping[str, Any]) -> Reading:
        try:
            return await asyncio.to_thread(self._look, memory)
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise Broken(f"I can't read {self.name}: {cause}.") from error

    def _look(self, memory: Mapping[str, Any]) -> Reading:
        self.require_allowed()  # at every look, since a link can be made or moved at any time
        path = locate(self.name, self.workdir)
        try:
            status = path.stat()
        except FileNotFoundError:
            status = None
        return self.judge_file(status, lambda: path.open("rb"), memory)

    def judge_file(
        self,
        status: os.stat_result | None,
        opened: Callable[[], BinaryIO],
        memory: Mapping[str, Any],
    ) -> Reading:
        until, now = self.until, self.clock.now()
        existence = "It exists." if status else "It does not exist."
        state = str(status and (status.st_ino, status.st_size, status.st_mtime_ns))
        if status is None and not memory and _FOR_A_SHELL.search(self.name):
            raise Refused(
                f"No file is named {self.name}, and I expand neither * nor $ in a path. Name one "
                "file, or watch a command such as ls or grep."
            )
        if until is State.GONE:
            if status:
                return Reading(Verdict.NOT_YET, existence, {"seen": True})
            never_seen = "It does not exist: it was gone already, or the path is wrong."
            return Reading(Verdict.MET, "It is gone." if memory else never_seen)
        if not isinstance(until, ContentCondition):
            return met_if(status is not None, existence)
        if isinstance(until, Changes) and not until.field:
            reading = judge_change(until, state, memory, now)
            return reading if status else replace(reading, summary=f"{reading.summary} {existence}")
        if status is None:
            all_is_new = isinstance(until, Contains) and until.only_new
            return Reading(Verdict.NOT_YET, existence, {"offset": 0} if all_is_new else {})
        if not stat.S_ISREG(status.st_mode):  # reading a FIFO or a device might never end
            raise Broken(f"{self.name} is not a regular file, so I can't read it.")
        with opened() as file:
            if isinstance(until, StopsChanging) and not until.field:
                reading = judge_change(until, state, memory, now)
                if reading.verdict is Verdict.MET:
                    last_line = render(read_end(file, 0, status.st_size)).rpartition("\n")[2]
                    return with_trouble(with_last_line(reading, last_line), last_line)
                return reading
            return self._judge_text(until, file, status.st_size, memory)

    def _judge_text(
        self, until: ContentCondition, file: BinaryIO, size: int, memory: Mapping[str, Any]
    ) -> Reading:
        now = self.clock.now()
        if not (isinstance(until, Contains) and until.only_new):
            raw, searched = self.read_unsearched(file, 0, size, memory)
            text = text_for(until, raw)
            reading = judge(until, text, memory, now)
            if is_absence(until):
                reading = with_trouble(reading, text)
            return replace(reading, memory={**reading.memory, **searched})
        offset = _start_of_new(file, size, memory)
        raw, searched = self.read_unsearched(file, offset, size, memory)
        text = text_for(until, raw)
        reading = judge(replace(until, only_new=False), text, memory, now)
        if text and reading.verdict is not Verdict.NOT_YET:
            return replace(reading, resume=_place(file, size))
        return Reading(Verdict.NOT_YET, nothing_new(until), _place(file, offset) | searched)

    def read_unsearched(
        self, file: BinaryIO, offset: int, size: int, memory: Mapping[str, Any]
    ) -> tuple[bytes, dict[str, Any]]:
        """The bytes to search from `offset` on, and what the next look should remember of them."""
        return read_end(file, offset, size), {}

    def is_secret(self) -> bool:
        path = locate(self.name, self.workdir)
        if not path.is_absolute():  # the working folder is not known yet
            return has_secret_name(path)
        jobs = self.jobs_folder and real(self.jobs_folder)
        if jobs and all(is_job_log(each, jobs) for each in destinations(path)):
            return False
        return PathGuard(self.protected).is_secret(path)


def read_end(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(max(size - MAX_BYTES, offset))
    return file.read(MAX_BYTES)


def _place(file: BinaryIO, offset: int) -> dict[str, Any]:
    return {"offset": offset, "before": _fingerprint(file, offset)}


def _start_of_new(file: BinaryIO, size: int, memory: Mapping[str, Any]) -> int:
    """Where the file ended at the first look, or 0 once it has been rotated or rewritten."""
    if "offset" not in memory:
        return size
    offset: int = memory["offset"]
    return offset if _fingerprint(file, offset) == memory.get("before") else 0


def _fingerprint(file: BinaryIO, offset: int) -> str:
    """A hash of the bytes before `offset`.

    The inode would not identify the file, because rsync replaces a log to extend it.
    """
    start = file.seek(max(offset - 4096, 0))
    return hashlib.sha256(file.read(offset - start)).hexdigest()
