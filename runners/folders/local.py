"""The folders of this machine."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path

from core.errors import Refused
from core.ports.folders import RuleFile, Worktree
from core.secrets import Secrets
from runners.folders.git import Git
from runners.folders.rules import read_rules


class LocalFolders:
    def __init__(
        self, environment: Mapping[str, str], secrets: Secrets, protected: Sequence[Path] = ()
    ) -> None:
        self._git, self._secrets, self._protected = Git(environment), secrets, protected
        # Two `git worktree` commands in one repository can fail on each other's half-made files.
        self._repositories: defaultdict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._changing: set[Worktree] = set()

    async def rules(self, workdir: Path) -> Sequence[RuleFile]:
        return await asyncio.to_thread(read_rules, workdir, self._protected, self._secrets)

    async def make_worktree(self, worktree: Worktree, workdir: Path) -> bool:
        def is_there() -> bool:
            return (worktree.path / ".git").exists() and workdir.is_dir()

        async def make() -> bool:
            if is_there():
                return False
            await self._git.add(worktree)
            workdir.mkdir(parents=True, exist_ok=True)  # git may track nothing in it
            return True

        if worktree not in self._changing and is_there():
            return False
        return await self._change(worktree, make)

    async def remove_worktree(
        self, worktree: Worktree, release: Callable[[], Awaitable[bool]]
    ) -> bool:
        async def remove() -> bool:
            if not worktree.path.exists():
                return True
            if await self._git.has_changes(worktree) or not await release():
                return False
            await self._git.remove(worktree)
            return True

        return await self._change(worktree, remove)

    async def _change(self, worktree: Worktree, work: Callable[[], Awaitable[bool]]) -> bool:
        async def locked() -> bool:
            async with self._repositories[worktree.repository]:
                self._changing.add(worktree)
                try:
                    return await work()
                except OSError as error:
                    raise Refused(f"{error.filename}: {error.strerror}") from None
                finally:
                    self._changing.discard(worktree)

        return await asyncio.shield(locked())  # a stopped turn must not leave half a checkout
