"""What the engine asks of whatever runs an agent."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from core.ports.jobs import JobReport
from core.ports.mcp import McpServer
from core.secrets import Secrets

BUILT_IN = "built-in"


@dataclass(frozen=True, slots=True)
class Program:
    """How an agent that speaks the Agent Client Protocol is started."""

    command: tuple[str, ...] = field(repr=False)
    # Each `${VARIABLE}` is still unexpanded.
    env: tuple[tuple[str, str], ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class Agent:
    id: str  # its name in agents.toml and in chat
    backend: str  # BUILT_IN, "api", "claude-native", "codex-native" or "acp"
    workdir: Path
    model: str | None = None  # for "api", a pydantic-ai model string
    instructions: str = ""
    tools: frozenset[str] | None = None  # None is every tool
    allow: tuple[str, ...] = ()  # patterns of simple commands that need no approval, as written
    mcp_servers: tuple[McpServer, ...] = ()
    follows_rules: bool = True  # it is given its folder's AGENTS.md and CLAUDE.md
    # This is the repository that holds `workdir`. It is set if each conversation gets a worktree.
    repository: Path | None = None
    program: Program | None = None  # for "acp"
    # The agent may act without approval, so only an operator's message starts a turn.
    operators_only: bool = False

    def has(self, tool: str) -> bool:
        """Beside Checkback's own tools, "read", "shell" and "edit" name those of a runner."""
        return self.tools is None or tool in self.tools


@dataclass(frozen=True, slots=True)
class File:
    name: str
    media_type: str
    path: Path


@dataclass(frozen=True, slots=True)
class ToolResult:
    text: str
    failed: bool = False
    files: tuple[File, ...] = ()  # shown to the model as a message's are


@dataclass(frozen=True, slots=True)
class Tool:
    """One of Checkback's tools, bound to a turn. `call` checks the arguments itself."""

    name: str
    description: str
    schema: Mapping[str, Any]  # JSON Schema, with no references
    call: Callable[[Mapping[str, Any]], Awaitable[ToolResult]]  # may wait for a person for hours
    # This says whether the tool is useful at the moment. Only a runner that can change its tools
    # between steps needs to call it.
    is_of_use: Callable[[], Awaitable[bool]] | None = None


@dataclass(frozen=True, slots=True)
class ToolUse:
    name: str
    arguments: Mapping[str, Any]
    result: str


@dataclass(frozen=True, slots=True)
class Exchange:
    """An earlier prompt and what the agent made of it. Any part may be empty."""

    prompt: str
    tools: tuple[ToolUse, ...] = ()
    reply: str = ""
    files: tuple[File, ...] = ()  # those that came with the prompt

    @property
    def chars_for_each_file(self) -> int:
        """Each file's share of the history's budget. A runner shows no more of a file than this."""
        return min(8000, 24_000 // max(len(self.files), 1))


@dataclass(frozen=True, slots=True)
class Occasion:
    """What the prompt says, as data, for an agent that reads no prose."""

    cause: str  # "person", "check_in", "job", "watch", "schedule", and so on
    text: str  # what the person typed, what is waited on, or what a watch found
    operator: bool
    quoted: str = ""  # what the message points to, and the thread before it
    job: JobReport | None = None
    failed: bool = False  # a watch ended badly
    delay_range: tuple[float, float] = (60, 86400)


@dataclass(frozen=True, slots=True)
class Original:
    """A session of somebody's terminal, which a runner must never write to."""

    transcript: str  # its path
    unseen: Sequence[Exchange]


async def _no_jobs() -> Sequence[JobReport]:
    return ()


@dataclass(frozen=True, slots=True)
class Run:
    """One try at a turn."""

    agent: Agent
    instructions: str  # the same from turn to turn; whatever changes is in the prompt
    history: Sequence[Exchange]  # oldest first, bounded
    prompt: str
    occasion: Occasion
    tools: Sequence[Tool]
    # This returns what people have said since the last call. Call it between steps, and only when
    # the model is sure to see the result. A message that is never taken starts the next turn.
    take_steering: Callable[[], Awaitable[Sequence[str]]]
    # Asks an operator about an edit or a read, shown whole. Gives None, or why it was refused.
    approve: Callable[[str], Awaitable[str | None]]
    # This gives the jobs that this turn has started.
    started_jobs: Callable[[], Awaitable[Sequence[JobReport]]] = _no_jobs
    files: Sequence[File] = ()
    secrets: Secrets = field(default_factory=Secrets)  # to remove from what the runner reads
    session: str | None = None  # the last `SessionOpened` of this agent here
    unseen: Sequence[Exchange] = ()  # the end of `history` that `session` has not been shown
    # If `session` is missing or lost, the runner continues in a copy of this terminal session.
    original: Original | None = None
    # This is like `approve`, for a command that the model wants to run in a CLI's own shell. A
    # command that runs outside the agent's folder begins with a line `cd FOLDER`. If this is None,
    # `approve` is used.
    approve_command: Callable[[str], Awaitable[str | None]] | None = None


@dataclass(frozen=True, slots=True)
class TextDelta:
    text: str


@dataclass(frozen=True, slots=True)
class ThinkingDelta:
    text: str


@dataclass(frozen=True, slots=True)
class ToolStarted:
    call_id: str
    name: str  # Checkback's own tools go by their plain names
    arguments: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ToolFinished:
    call_id: str
    result: ToolResult


@dataclass(frozen=True, slots=True)
class TokensUsed:
    """The tokens of one request. Requests are not summed, since a price can depend on the size."""

    input: int  # with those that were read from a cache or written to one
    output: int
    cached: int = 0
    cache_written: int = 0
    cache_written_for_an_hour: int = 0  # those of `cache_written` that cost more
    model: str = ""
    cost: float | None = None  # in US dollars, if the model's price is known


@dataclass(frozen=True, slots=True)
class SessionOpened:
    session: str


@dataclass(frozen=True, slots=True)
class Replied:
    """The last event: the text of the final step alone."""

    text: str


RunEvent = (
    TextDelta | ThinkingDelta | ToolStarted | ToolFinished | TokensUsed | SessionOpened | Replied
)


class RunnerError(Exception):
    """The turn failed. The message is one line for the person: the cause, and the fix if known."""

    def __init__(
        self,
        why: str,
        *,
        retryable: bool,
        retry_after: float | None = None,
        context_full: bool = False,
    ) -> None:
        super().__init__(why)
        self.retryable = retryable
        self.retry_after = retry_after
        # The same request would fail again, but a shorter history may fit.
        self.context_full = context_full


class TurnOver(Exception):
    """The turn was stopped, or another node has taken it over. Any call of a `Run` may raise it."""


class Runner(Protocol):
    async def check(self, agent: Agent) -> str | None:
        """Why the agent cannot run here and how to fix that, or None. This calls no model."""

    def run(self, run: Run) -> AsyncGenerator[RunEvent, None]:
        """Run the turn once, with no retries of its own, and raise only `RunnerError`.

        Cancelling or closing the stream stops the turn, its tool calls and its child processes.
        """
