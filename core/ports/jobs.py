"""What the engine asks of the processes that run commands."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Exit:
    """How a job ended. With neither code nor signal it is lost: its supervisor vanished."""

    at: float
    code: int | None = None
    signal: int | None = None
    left_running: int = 0  # processes of the job that outlived its shell


@dataclass(frozen=True, slots=True)
class Output:
    text: str  # as a terminal would have left it: no escapes, overwritten lines gone
    written_at: float | None  # None until the job prints
    cut: bool = False  # more was printed before it


@dataclass(frozen=True, slots=True)
class Outlook:
    """What the evidence says of a running job."""

    reasoning: str  # "usually 18 min, 4 gone"
    fraction: float | None = None
    seconds_left: float | None = None
    stalled_for: float | None = None  # set once it has been silent for unusually long


@dataclass(frozen=True, slots=True)
class JobReport:
    id: str
    command: str
    elapsed: float
    tail: str
    exit: Exit | None = None
    outlook: Outlook | None = None
    leftovers: bool = False  # it stands for the processes that the command left running
    remote: str | None = None  # the other machine that it runs on
    launched: bool = True
    out_of_reach: str | None = None  # While that machine cannot be reached, this says why.


class JobHost(Protocol):
    """Runs commands on one machine, detached from the service."""

    async def launch(
        self, job_id: str, command: str, workdir: Path, environment: Mapping[str, str]
    ) -> None:
        """Start the shell command with exactly this environment, unless it was ever started.

        Safe to repeat after a crash at any point. A command that cannot start exits non-zero,
        with the cause as its output.
        """

    async def wait(self, job_id: str) -> Exit:
        """Return as soon as the job ends, whichever process launched it."""

    async def wait_for_leftovers(self, job_id: str) -> None:
        """Return once the job has ended and none of its processes is left, whoever launched it."""

    async def output(self, job_id: str, max_chars: int) -> Output:
        """The last whole lines of its output. No line is cut, unless it alone is too long."""

    def output_stamp(self, job_id: str) -> object:
        """A value that changes whenever the job's output does, and is cheap to get."""

    async def stop(self, job_id: str) -> None:
        """End its whole process tree, by force after a few seconds. Returns without waiting.

        After the job's exit, this ends what it left running.
        """

    async def discard(self, job_id: str) -> None:
        """Remove what is kept of a job that has ended. Its leftovers can no longer be stopped."""
