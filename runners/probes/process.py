"""A watch on a process that Checkback did not start."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import psutil

from core.errors import Refused
from core.ports.probe import Reading, Verdict
from runners.probes.conditions import Condition, State
from runners.probes.failures import Broken


@dataclass(frozen=True, slots=True)
class ProcessWatch:
    target: str
    until: Condition

    @property
    def subject(self) -> str:
        return f"Process {self.pid()}"

    def describe(self) -> str:
        if self.until not in (State.ENDED, State.GONE, State.DOWN):
            raise Refused("A process can only be watched until it ends.")
        return f"process {self.pid()} to end"

    async def look(self, memory: Mapping[str, Any]) -> Reading:
        pid = self.pid()
        ended = Reading(Verdict.MET, "It has ended.")
        try:
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return ended
            name, born = process.name(), process.create_time()
        except psutil.NoSuchProcess:
            return self.gone(memory)
        except psutil.AccessDenied:
            raise Broken(f"I am not allowed to look at process {pid}.") from None
        # A process that reuses the id has another start time. It is kept both as a date and as the
        # time since boot, because setting the clock moves only one of the two.
        birth = [born, born - psutil.boot_time()]
        first = memory.get("birth", birth)
        if all(abs(now - then) > 0.5 for now, then in zip(birth, first, strict=True)):
            return ended
        return self.running(name, first)

    def running(self, name: str, birth: object) -> Reading:
        summary = f"Process {self.pid()} ({name}) is running."
        return Reading(Verdict.NOT_YET, summary, {"birth": birth})

    def gone(self, memory: Mapping[str, Any]) -> Reading:
        never_seen = "It does not exist: it has already ended, or the id is wrong."
        return Reading(Verdict.MET, "It has ended." if "birth" in memory else never_seen)

    def pid(self) -> int:
        match = re.fullmatch(r"(?:process|pid|id|[\s#:=])*([1-9]\d{0,8})\s*", self.target, re.I)
        if not match:
            raise Refused(f"“{self.target}” is not a process id, which is a number such as 4312.")
        return int(match[1])
