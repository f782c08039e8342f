"""Adding and removing worktrees with the `git` program."""

import asyncio
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePath

from core.errors import Refused
from core.ports.folders import Worktree
from runners.failures import one_line

# Hooks are turned off, because nobody has approved running them.
_SETTINGS = ("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false")
_NAMES_A_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
# These are safe to delete. Any other ignored file may hold the results of a job.
_CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".venv", "node_modules"}


def repository_of(folder: Path) -> Path | None:
    """The top of the checkout that holds this folder."""
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


class Git:
    def __init__(self, environment: Mapping[str, str]) -> None:
        kept = {k: v for k, v in environment.items() if k not in _NAMES_A_REPOSITORY}
        self._environment = kept | {"GIT_TERMINAL_PROMPT": "0"}

    async def add(self, worktree: Worktree) -> None:
        """Check out the worktree's branch. A new branch starts at the repository's HEAD."""
        repository, path = worktree.repository, worktree.path
        if (path / ".git").exists():
            return
        await self.require_commit(repository)
        path.parent.mkdir(exist_ok=True)
        (path.parent / ".gitignore").write_text("*\n")
        if not path.exists():
            with suppress(Refused):  # git still lists one that somebody deleted by hand
                await self._run(repository, "worktree", "remove", str(path))
        if await self._has_branch(worktree):
            await self._run(repository, "worktree", "add", "-q", str(path), worktree.branch)
        else:
            await self._run(repository, "worktree", "add", "-q", "-b", worktree.branch, str(path))

    async def require_commit(self, repository: Path) -> None:
        if not await self._run(repository, "rev-list", "-1", "--ignore-missing", "HEAD", "--"):
            raise Refused(f"{repository} has no commit yet")

    async def has_changes(self, worktree: Worktree) -> bool:
        """Whether it has changed, new or ignored files, or commits that no other branch holds."""
        path = worktree.path
        if not (path / ".git").exists():  # git would answer for the repository around it
            return True
        everything = ("--untracked-files=normal", "--ignored=matching", "--ignore-submodules=none")
        status = await self._run(path, "status", "--porcelain", "-z", *everything)
        for entry in filter(None, status.split("\0")):
            if not (entry.startswith("!! ") and _CACHES.intersection(PurePath(entry[3:]).parts)):
                return True
        current = await self._run(path, "branch", "--show-current")
        tips = ("--ignore-missing", "HEAD", f"refs/heads/{worktree.branch}")
        own = [f"--exclude={name}" for name in (worktree.branch, current) if name]
        others = ("--not", *own, "--branches", "--remotes")
        return bool(await self._run(path, "rev-list", "-1", *tips, *others, "--"))

    async def remove(self, worktree: Worktree) -> None:
        """Remove it without force, so that git refuses if a change has just been made."""
        await self._run(worktree.repository, "worktree", "remove", str(worktree.path))
        with suppress(Refused):  # it is not merged here, or somebody has it checked out
            await self._run(worktree.repository, "branch", "--delete", worktree.branch)

    async def _has_branch(self, worktree: Worktree) -> bool:
        return bool(await self._run(worktree.repository, "branch", "--list", worktree.branch))

    async def _run(self, folder: Path, *arguments: str) -> str:
        try:
            git = await asyncio.create_subprocess_exec(
                *("git", "-C", str(folder), *_SETTINGS, *arguments),
                stdin=DEVNULL,
                stdout=PIPE,
                stderr=PIPE,
                env=self._environment,
                start_new_session=True,  # so that it can ask for no password at a terminal
            )
        except OSError as error:
            raise Refused(f"git cannot be run: {error.strerror}") from None
        output, errors = await git.communicate()
        if git.returncode:
            raise Refused(f"git says: {one_line(errors.decode(errors='replace'))}")
        return output.decode(errors="replace").removesuffix("\n")
