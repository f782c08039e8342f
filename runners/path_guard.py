"""The paths that no file tool and no file watch may open, whoever asks or approves.

This also runs on other machines, so it keeps to the standard library of Python 3.8.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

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
NUL_IN_PATH = "A path cannot hold a NUL character."
_PROCESSES = (Path("/proc"), Path("/dev"))  # where environments and open files can be read


class PathGuard:
    """Make one for each turn or look, since it notes where the protected paths lead now."""

    def __init__(self, protected: Sequence[Path]) -> None:
        self.protected = [real(path) for path in (*protected, *_PROCESSES)]
        self._identities = {_identity(path) for path in self.protected} - {None}

    def is_secret(self, path: Path) -> bool:
        """Whether the path is off limits, by its own name or by where its links lead."""
        for form in (Path(os.path.normpath(path)), *destinations(path)):
            if has_secret_name(form):
                return True
            for each in (form, *form.parents):
                # Comparing inodes also catches hard links, and another letter case on macOS.
                if each in self.protected or _identity(each) in self._identities:
                    return True
        return False


def has_secret_name(path: Path) -> bool:
    lowered = PurePath(str(path).lower())
    return any(each.match(name) for each in (lowered, *lowered.parents) for name in SECRET_NAMES)


def off_limits(path: Path | str) -> str:
    return f"{path} is off limits: it may hold credentials or Checkback's own data."


def locate(written: str, workdir: Path) -> Path:
    """Unlike `Path.expanduser`, this leaves the ~ of an unknown user as it is."""
    return workdir / os.path.expanduser(written.strip())  # noqa: PTH111


def destinations(path: Path) -> list[Path]:
    """Where a path may lead.

    The kernel resolves `..` after following a symlink and Claude Code before, so there can be two
    answers.
    """
    return sorted({real(path), real(Path(os.path.normpath(path)))})


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` raises on a loop of links


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None
