"""What the engine asks of the terminals in which people run agents of their own."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

ProgramName = Literal["claude-code", "codex"]

# This opens the summary that a session gets when its terminal is opened again.
RECAP = (
    "Meanwhile, you went on in your user's chat through Checkback. This is what happened, as JSON "
    "lines. It is over: do not act on it again."
)


class Program(NamedTuple):
    title: str
    command: str
    resume: str  # the argument that comes before a session's id
    backend: str  # This back end takes the turns while the terminal is closed.


PROGRAMS: dict[ProgramName, Program] = {
    "claude-code": Program("Claude Code", "claude", "--resume", "claude-native"),
    "codex": Program("Codex", "codex", "resume", "codex-native"),
}


@dataclass(frozen=True, slots=True)
class Session:
    program: ProgramName
    id: str
    folder: str
    transcript: str  # the path of the program's own record of it
    model: str | None = None


@dataclass(frozen=True, slots=True)
class WakeUp:
    key: str  # the same for every try at a turn
    text: str
    # These two work as in `Run`. They ask in chat what the terminal would ask its own user.
    approve: Callable[[str], Awaitable[str | None]]
    approve_command: Callable[[str], Awaitable[str | None]]


class Terminals(Protocol):
    """The terminals on this node's machine. No method ever writes to a session's transcript."""

    async def wake(self, session: Session, wake_up: WakeUp) -> str | None:
        """Have the open terminal take a turn, and give its reply, which may be empty.

        Returns None if the terminal is closed, closes, fails or cannot be woken. The wake-up has
        then been withdrawn, so the terminal will not act on it later. A second call with the same
        key, as after a restart, waits for the turn that the first call began.
        """

    def opened(self, session_id: str) -> Session | None:
        """The session, if some terminal has had it open."""

    def length(self, session: Session) -> int:
        """A number that changes whenever the session goes on. It is 0 if its record is gone."""
