"""What a native agent may do to this machine in one turn."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from core.ports.runner import Run

# Files and folders that hold credentials wherever they lie.
SECRET_NAMES = (
    *(".env", ".env.*", "*.env", ".envrc"),
    *(".netrc", ".pgpass", ".my.cnf", ".npmrc", ".pypirc", ".git-credentials", ".vault-token"),
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker/config.json"),
    *(".config/gcloud", ".config/gh", ".claude.json", "auth.json"),
    *("credentials.json", ".credentials.json", "credentials.toml"),
    *("client_secret*.json", "service?account*.json"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx"),
)
_PROCESSES = (Path("/proc"), Path("/dev"))  # where environments and open files can be read


class Guard:
    """Each question is answered with None, or with why not, in words for the model."""

    def __init__(self, run: Run, protected: Sequence[Path]) -> None:
        self._run = run
        self.workdir = _real(run.agent.workdir)
        self.protected = [_real(path) for path in (*protected, *_PROCESSES)]
        self.attachments = {_real(file.path) for file in run.files}
        self._identities = {_identity(path) for path in self.protected} - {None}

    def locate(self, written: str) -> Path:
        """Unlike `Path.expanduser`, this leaves the ~ of an unknown user as it is."""
        return self.workdir / os.path.expanduser(written.strip())  # noqa: PTH111

    def is_secret(self, path: Path) -> bool:
        """By its name, and by wherever it may lead."""
        for form in (Path(os.path.normpath(path)), *destinations(path)):
            for each in (form, *form.parents):
                # Identity sees through hard links, and through letter case on macOS.
                if each in self.protected or _identity(each) in self._identities:
                    return True
                if any(map(PurePath(str(each).lower()).match, SECRET_NAMES)):
                    return True
        return False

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
        return self._lacks("shell", "run commands") or await self._ask(command)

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
            or self._off_limits(paths)  # a link may have moved while the person thought
        )

    async def _ask(self, shown: str) -> str | None:
        refusal = await self._run.approve(shown)
        return None if refusal is None else refusal or "An operator rejected it."

    def _lacks(self, tool: str, doing: str) -> str | None:
        return None if self._run.agent.has(tool) else f"This agent may not {doing}."

    def _off_limits(self, paths: Sequence[Path]) -> str | None:
        if secret := next(filter(self.is_secret, paths), None):
            return (
                f"{secret} is off limits: it may hold credentials or Checkback's own data. "
                "A job's log comes from job_output."
            )
        return None


def destinations(path: Path) -> list[Path]:
    """Where a path may lead. The kernel takes `..` after a symlink, and Claude Code before it."""
    return sorted({_real(path), _real(Path(os.path.normpath(path)))})


def _either(paths: Sequence[Path]) -> str:
    return " or ".join(map(str, paths))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` raises on a loop of links


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None
