"""What the engine asks of an agent's working folder: its rules, and its git worktrees."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

MOST_RULE_BYTES = 32 * 1024  # of all the files together
WORKTREES = ".checkback-worktrees"  # in the repository, since no agent may read Checkback's home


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
        """With the folder `workdir` in it. False if it was there already. Raises `Refused`."""

    async def remove_worktree(
        self, worktree: Worktree, release: Callable[[], Awaitable[bool]]
    ) -> bool:
        """Unless it has changes. Returns whether it is gone, and raises `Refused`.

        `release` is asked last, while nobody can begin to use the worktree, and may say no.
        """
