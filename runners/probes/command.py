"""A watch on a command's exit code or output."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from core.clock import Clock
from core.errors import Refused
from core.parsing.progress import read_progress
from core.parsing.terminal import last_lines
from core.ports.jobs import Exit
from core.ports.probe import Reading, Verdict
from runners.jobs.folder import last_bytes
from runners.jobs.host import LocalJobHost
from runners.probes.conditions import (
    Changes,
    Code,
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
    met_if,
    tells_outcome,
    text_for,
    with_last_line,
    with_trouble,
)
from runners.probes.crashes import Crash, find_crash
from runners.probes.failures import Broken
from runners.probes.search import one_line

MAX_OUTPUT = 256 << 10
_COULD_NOT_RUN = (126, 127)


@dataclass(frozen=True, slots=True)
class CommandWatch:
    command: str
    until: Condition
    workdir: Path
    environment: Mapping[str, str]
    time_limit: float
    clock: Clock

    @property
    def subject(self) -> str:
        whose = "The output of" if isinstance(self.until, ContentCondition) else "The command"
        return f"{whose} “{one_line(self.command)}”"

    def describe(self) -> str:
        shown = f"“{one_line(self.command)}”"
        match self.until:
            case State.SUCCEEDED | State.UP | State.ENDED:
                return f"{shown} to succeed"
            case State.FAILED | State.DOWN:
                return f"{shown} to fail"
            case Code(numbers) if max(numbers) <= 255:
                return f"{shown} to exit with {self.until}"
            case Contains() | Compares() | Changes() | StopsChanging():
                return say_content(self.until, f"the output of {shown}")
        raise Refused(
            "A command can be watched until it succeeds, fails or exits with a code, or until its "
            "output contains a text, changes or stops changing."
        )

    async def look(self, memory: Mapping[str, Any]) -> Reading:
        try:
            ended, raw = await self.run()
        except TimeoutError:
            raise Broken(f"The command took over {self.time_limit:g} s, so I ended it.") from None
        if ended.code is None:
            raise Broken("The command was killed before it could answer.")
        until, code = self.until, ended.code
        output = await asyncio.to_thread(text_for, until, raw)
        if code in _COULD_NOT_RUN and not (isinstance(until, Code) and code in until.numbers):
            raise Broken(f"The command could not run: “{last_lines(output, 200)}”.")
        if is_absence(until) and not output and code in (0, 1):  # With no match, grep exits with 1.
            return _nothing_printed(memory)
        if isinstance(until, ContentCondition):
            reading = await asyncio.to_thread(self._judge_output, until, code, output, memory)
        else:
            reading = _judge_exit(until, code, output)
        if reading.verdict is Verdict.NOT_YET:
            progress = read_progress(output)
            return replace(reading, fraction=progress.fraction) if progress else reading
        if _seeks_text(until):
            return reading
        reading = with_last_line(reading, output)
        return with_trouble(reading, output) if tells_outcome(until, output) else reading

    def _judge_output(
        self, until: ContentCondition, code: int, output: str, memory: Mapping[str, Any]
    ) -> Reading:
        now = self.clock.now()
        if code == 0:
            reading = judge(until, output, memory, now)
            return replace(reading, memory={**reading.memory, "has_succeeded": True})
        crash = find_crash(code, output)
        if _seeks_text(until):
            # A match counts even though the command failed, unless it is only in the source lines
            # of a stack trace.
            with suppress(Broken):
                reading = judge(until, crash.before if crash else output, memory, now)
                if reading.verdict is not Verdict.NOT_YET:
                    return reading
        elif code == 1 and not output:  # how grep says that no line is left
            reading = judge(until, output, memory, now)
            return replace(reading, memory={**memory, **reading.memory})
        # An error message in place of the output would pass for a change, or for a text gone.
        may_be_starting = _seeks_text(until) or isinstance(until, Changes)
        if crash or memory.get("has_succeeded") or not may_be_starting:
            raise _failure(code, output, crash)
        reading = judge(until, output, memory, now)
        return replace(reading, summary=f"{reading.summary} The command exits with {code}.")

    async def run(self) -> tuple[Exit, bytes]:
        """Run it as a short job, whose supervisor caps the output and can end the whole tree."""
        with TemporaryDirectory(prefix="checkback-probe-", ignore_cleanup_errors=True) as folder:
            host = LocalJobHost(Path(folder), max_log_bytes=2 * MAX_OUTPUT, grace=0)
            try:
                await host.launch("probe", self.command, self.workdir, self.environment)
                ended = await asyncio.wait_for(host.wait("probe"), self.time_limit)
                raw, _ = await asyncio.to_thread(last_bytes, host.folder_of("probe"), MAX_OUTPUT)
                # A command that could not start has no log, and only the host knows why.
                return ended, raw or (await host.output("probe", MAX_OUTPUT)).text.encode()
            finally:
                await host.stop("probe")


def _seeks_text(until: Condition) -> bool:
    return isinstance(until, Compares) or (isinstance(until, Contains) and until.wanted)


def _nothing_printed(memory: Mapping[str, Any]) -> Reading:
    """A job leaves a listing however it ends, and one with a mistyped id was never in it."""
    if not memory.get("has_succeeded"):
        raise Broken("The command prints nothing, so a name or an id in it may be wrong.")
    return Reading(Verdict.MET, "It is now empty, which does not show how the work ended.")


def _judge_exit(until: State | Code, code: int, output: str) -> Reading:
    if isinstance(until, Code):
        met = code in until.numbers
    else:
        met = bool(code) == (until in (State.FAILED, State.DOWN))
    if not met and (crash := find_crash(code, output)):
        raise _failure(code, output, crash)
    return met_if(met, f"It exits with {code}.")


def _failure(code: int, output: str, crash: Crash | None) -> Broken:
    cause = one_line(crash.cause if crash else output.rpartition("\n")[2], 200)
    said = f"The command {'crashes' if crash else 'fails'} with exit code {code}"
    return Broken(f"{said}: “{cause}”." if cause else f"{said}.")
