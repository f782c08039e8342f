"""What an agent's file tools and shell may do to this machine in one turn."""

from collections.abc import Sequence
from pathlib import Path

from core.ports.runner import Run
from runners.path_guard import PathGuard, destinations, locate, off_limits, real


class Guard:
    """Each check returns None to allow, or the reason for refusing, worded for the model."""

    def __init__(self, run: Run, protected: Sequence[Path]) -> None:
        self._run = run
        self.paths = PathGuard(protected)
        self.workdir = real(run.agent.workdir)
        self.attachments = {real(file.path) for file in run.files}

    def locate(self, written: str) -> Path:
        return locate(written, self.workdir)

    def is_attachment(self, path: Path) -> bool:
        return self.attachments.issuperset(destinations(path))

    def may_read(self, path: Path) -> str | None:
        if self.is_attachment(path):
            return None
        return self._lacks("read", "read files") or self._off_limits([path])

    async def approve_read(self, path: Path) -> str | None:
        """Reading is free inside the working folder, and needs an operator outside it."""
        if refusal := self.may_read(path):
            return refusal
        outside = [each for each in destinations(path) if not each.is_relative_to(self.workdir)]
        if self.is_attachment(path) or not outside:
            return None
        return await self._ask(f"Read {_either(outside)}")

    async def approve_command(self, command: str) -> str | None:
        ask = self._run.approve_command or self._run.approve
        return self._lacks("shell", "run commands") or _explained(await ask(command))

    async def approve_edit(self, paths: Sequence[Path], shown: str) -> str | None:
        links = [
            f"\n({path} leads to {_either(ends)})"
            for path in paths
            if (ends := destinations(path)) != [path]
        ]
        return (
            self._lacks("edit", "edit files")
            or self._off_limits(paths)
            or await self._ask(shown + "".join(links))
            or self._off_limits(paths)  # A symlink may have changed during the approval.
        )

    async def _ask(self, shown: str) -> str | None:
        return _explained(await self._run.approve(shown))

    def _lacks(self, tool: str, doing: str) -> str | None:
        return None if self._run.agent.has(tool) else f"This agent may not {doing}."

    def _off_limits(self, paths: Sequence[Path]) -> str | None:
        if secret := next(filter(self.paths.is_secret, paths), None):
            return f"{off_limits(secret)} A job's log comes from job_output."
        return None


def _explained(refusal: str | None) -> str | None:
    return None if refusal is None else refusal or "An operator rejected it."


def _either(paths: Sequence[Path]) -> str:
    return " or ".join(map(str, paths))
