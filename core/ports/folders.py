"""What the engine asks of an agent's working folder: its rules, and its git worktrees."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

MOST_RULE_BYTES = 32 * 1024  # of all the files together
# Worktrees are kept in the repository, because no agent may read Checkback's home.
WORKTREES = ".checkback-worktrees"


@dataclass(frozen=True, slots=True)
class RuleFile:
    name: str  # its path from the working folder
    text: str
    is_cut: bool = False


@dataclass(frozen=True, slots=True)
class Worktree:
    repository: Path
    conversation_id: str

    @property
    def path(self) -> Path:
        return self.repository / WORKTREES / self.conversation_id

    @property
    def branch(self) -> str:
        return f"checkback/{self.conversation_id}"


class Folders(Protocol):
    async def rules(self, workdir: Path) -> Sequence[RuleFile]:
        """AGENTS.md, CLAUDE.md and what they import, without secrets. The nearest come last."""

    async def make_worktree(self, worktree: Worktree, workdir: Path) -> bool:
        """Create the worktree, and `workdir` inside it. False if it existed. Raises `Refused`."""

    async def remove_worktree(
        self, worktree: Worktree, release: Callable[[], Awaitable[bool]]
    ) -> bool:
        """Remove the worktree unless it has changes. Returns whether it is gone. Raises `Refused`.

        `release` is called last, while nobody can start to use the worktree. If it returns False,
        the worktree is kept.
        """
