"""What the engine asks of another machine. People and agents call it a host."""

from collections.abc import Mapping
from typing import Protocol, TypeVar

from core.errors import NotFound
from core.ports.disk import Disk
from core.ports.jobs import JobHost

T = TypeVar("T")

# People are told of an outage after this many seconds, which is longer than a reboot takes.
TELL_AFTER = 120.0


class OutOfReach(Exception):
    """The machine did not answer. Its jobs may run on, and a request may have arrived."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause, fix)
        self.cause = cause  # a clause, such as "its host key is not known"
        self.fix = fix  # Markdown

    def about(self, name: str) -> str:
        return f"{name} is out of reach: {self.cause}."


class Remote(JobHost, Protocol):
    """A job host on another machine. Any method but `output` may raise `OutOfReach`.

    A job gets the environment of the login there, plus what `launch` is given. While the job is
    waited for, its log is copied to where this machine's `JobHost` also reads it.
    """

    name: str
    workdir: str  # on that machine, where it may begin with ~
    allow: tuple[str, ...]  # the patterns of the commands that need no approval there

    @property
    def disk(self) -> Disk: ...

    async def reach(self, job_id: str) -> None:
        """Raise `OutOfReach` unless the job can be launched or followed from here."""


def find_host(hosts: Mapping[str, T], written: str) -> T:
    if (name := written.strip().casefold()) not in hosts:
        known = f"The hosts are: {', '.join(hosts)}." if hosts else "It has none."
        raise NotFound(
            f"There is no host “{written}” in agents.toml. {known} Name no host for Checkback's "
            "own machine."
        )
    return hosts[name]
