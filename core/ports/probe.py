"""What a watch asks of the code that looks at the thing watched."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, Protocol

ProbeKind = Literal["url", "command", "file", "process"]  # GitHub's links are URLs


@dataclass(frozen=True, slots=True)
class Probe:
    kind: ProbeKind
    target: str
    until: str = ""  # as people write it: "up", "contains ready", "status = done", "changed"
    remote: str | None = None  # the host of agents.toml to look on, if not this machine


class Verdict(StrEnum):
    NOT_YET = "not_yet"
    MET = "met"
    FAILED = "failed"
    STALLED = "stalled"
    BROKEN = "broken"  # the probe could not do its work this time
    REFUSED = "refused"  # The probe will never be allowed or able to look for this person.


@dataclass(frozen=True, slots=True)
class Reading:
    verdict: Verdict
    summary: str  # one or two plain sentences; the same while nothing changes
    memory: Mapping[str, Any] = field(default_factory=dict)  # JSON, handed to the next look
    fraction: float | None = None
    not_before: float | None = None  # the moment until which the service asked to be left alone
    series: str | None = None  # shared by runs whose durations are comparable
    started_at: float | None = None  # when that run began
    # With a verdict: the memory from which the same watch goes on, if it is set again.
    resume: Mapping[str, Any] = field(default_factory=dict)


class Prober(Protocol):
    def describe(self, probe: Probe, *, operator: bool, workdir: Path | None = None) -> str:
        """What is waited on, such as "https://example.com to be up". Opens nothing.

        Raises `Refused` for a condition that it cannot read or a file that is off limits, and
        `NotAllowed` for what is plainly for operators only. With no `workdir`, a relative path
        is judged by its name alone until the first look.
        """

    async def look(
        self, probe: Probe, memory: Mapping[str, Any], *, operator: bool, workdir: Path
    ) -> Reading:
        """Look once, within `LOOK_TIMEOUT`. Every failure is a `Reading`."""


LOOK_TIMEOUT = 30.0
# A finding with this sentence is neither a success nor a failure.
UNSETTLED = "That does not show whether all is well."
