"""Watches on this machine: a command, a file, a process. They are for operators."""

import asyncio
import re
import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from core.errors import Refused
from core.parsing.progress import read_progress
from core.ports.jobs import Exit
from core.ports.probe import Reading, Verdict
from runners.jobs.host import LocalJobHost
from runners.jobs.log import is_job_log
from runners.jobs.terminal import last_lines, render
from runners.path_guard import PathGuard, destinations, has_secret_name, locate, off_limits, real
from runners.probes.conditions import (
    Changes,
    Code,
    Compares,
    Condition,
    Contains,
    ContentCondition,
    State,
    say_content,
)
from runners.probes.content import judge, judge_change, met_if
from runners.probes.failures import Broken

_MAX_OUTPUT = 256 << 10
_MAX_FILE_BYTES = 8 << 20
_COULD_NOT_RUN = (126, 127)


@dataclass(frozen=True, slots=True)
class CommandWatch:
    command: str
    until: Condition
    workdir: Path
    environment: Mapping[str, str]
    time_limit: float

    def describe(self) -> str:
        shown = f"`{self.command}`"
        match self.until:
            case State.SUCCEEDED | State.UP | State.ENDED:
                return f"{shown} to succeed"
            case State.FAILED | State.DOWN:
                return f"{shown} to fail"
            case Code(number) if number <= 255:
                return f"{shown} to exit with {number}"
            case Contains() | Compares() | Changes():
                return say_content(self.until, f"the output of {shown}")
        raise Refused(
            "A command can be watched until it succeeds, fails or exits with a code, or until its "
            "output contains a text or changes."
        )

    async def look(self, memory: Mapping[str, Any]) -> Reading:
        ended, output = await self._run()
        if ended.code is None:
            raise Broken("The command was killed before it could answer.")
        if ended.code in _COULD_NOT_RUN and self.until != Code(ended.code):
            raise Broken(f"The command could not run: {last_lines(output, 200)}")
        summary = f"The command exits with {ended.code}."
        if isinstance(self.until, ContentCondition):
            reading = judge(self.until, output, memory, "The output")
        elif isinstance(self.until, Code):
            reading = met_if(ended.code == self.until.number, summary)
        else:
            awaits_failure = self.until in (State.FAILED, State.DOWN)
            reading = met_if(bool(ended.code) == awaits_failure, summary)
        if reading.verdict is Verdict.MET and output:
            last_line = output.rpartition("\n")[2][:200]
            return replace(reading, summary=f"{reading.summary} Its last line is “{last_line}”.")
        progress = read_progress(output)
        return replace(reading, fraction=progress.fraction) if progress else reading

    async def _run(self) -> tuple[Exit, str]:
        """Run it as a short job, whose supervisor caps the output and can end the whole tree."""
        with TemporaryDirectory(prefix="checkback-probe-", ignore_cleanup_errors=True) as folder:
            host = LocalJobHost(Path(folder), max_log_bytes=2 * _MAX_OUTPUT, grace=0)
            try:
                await host.launch("probe", self.command, self.workdir, self.environment)
                ended = await asyncio.wait_for(host.wait("probe"), self.time_limit)
                return ended, (await host.output("probe", _MAX_OUTPUT)).text
            except TimeoutError:
                raise Broken(
                    f"The command took over {self.time_limit:g} s, so I ended it."
                ) from None
            finally:
                await host.stop("probe")


@dataclass(frozen=True, slots=True)
class FileWatch:
    name: str
    until: Condition
    workdir: Path
    protected: Sequence[Path]
    jobs_folder: Path | None

    def require_allowed(self) -> None:
        if "\0" in self.name:
            raise Refused("A path cannot hold a NUL character.")
        if self._is_secret(locate(self.name, self.workdir)):
            raise Refused(off_limits(self.name))

    def describe(self) -> str:
        match self.until:
            case State.PRESENT | State.UP:
                return f"{self.name} to exist"
            case State.GONE:
                return f"{self.name} to be gone"
            case Contains() | Compares() | Changes():
                return say_content(self.until, self.name)
        raise Refused("A file can be watched until it exists, is gone, changes or contains a text.")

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
        existence = "The file exists." if status else "The file does not exist."
        if self.until == Changes():
            state = status and (status.st_ino, status.st_size, status.st_mtime_ns)
            return judge_change(str(state), memory, "The file", "" if status else " It is missing.")
        if not isinstance(self.until, ContentCondition):
            return met_if((status is None) == (self.until is State.GONE), existence)
        if status is None:
            return Reading(Verdict.NOT_YET, existence)
        if not stat.S_ISREG(status.st_mode):  # reading a FIFO or a device might never end
            raise Broken(f"{self.name} is not a regular file, so I can't read it.")
        with path.open("rb") as file:
            file.seek(max(status.st_size - _MAX_FILE_BYTES, 0))
            text = render(file.read(_MAX_FILE_BYTES))
        return judge(self.until, text, memory, "The file")

    def _is_secret(self, path: Path) -> bool:
        if not path.is_absolute():  # the working folder is not known yet
            return has_secret_name(path)
        jobs = self.jobs_folder and real(self.jobs_folder)
        if jobs and all(is_job_log(each, jobs) for each in destinations(path)):
            return False
        return PathGuard(self.protected).is_secret(path)


@dataclass(frozen=True, slots=True)
class ProcessWatch:
    target: str
    until: Condition

    def describe(self) -> str:
        if self.until not in (State.ENDED, State.GONE, State.DOWN):
            raise Refused("A process can only be watched until it ends.")
        return f"process {self._pid()} to end"

    async def look(self, memory: Mapping[str, Any]) -> Reading:
        pid = self._pid()
        ended = Reading(Verdict.MET, f"Process {pid} has ended.")
        try:
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return ended
            name, born = process.name(), process.create_time()
        except psutil.NoSuchProcess:
            never_seen = f"There is no process {pid}: it has already ended, or the id is wrong."
            return ended if memory else Reading(Verdict.MET, never_seen)
        except psutil.AccessDenied:
            raise Broken(f"I am not allowed to look at process {pid}.") from None
        # A reused id has another birth. Setting the clock moves one of these two, never both.
        birth = [born, born - psutil.boot_time()]
        first = memory.get("birth", birth)
        if all(abs(now - then) > 0.5 for now, then in zip(birth, first, strict=True)):
            return ended
        return Reading(Verdict.NOT_YET, f"Process {pid} ({name}) is running.", {"birth": first})

    def _pid(self) -> int:
        match = re.fullmatch(r"(?:process|pid|id|[\s#:=])*([1-9]\d{0,8})\s*", self.target, re.I)
        if not match:
            raise Refused(f"“{self.target}” is not a process id, which is a number such as 4312.")
        return int(match[1])
