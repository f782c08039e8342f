"""Reading a folder's AGENTS.md and CLAUDE.md, as text and nothing more.

A CLI that loaded them by itself would also load the folder's hooks, permissions and servers.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from core.parsing.contents import text_of
from core.ports.folders import MOST_RULE_BYTES, RuleFile
from core.secrets import Secrets
from runners.folders.git import repository_of
from runners.path_guard import PathGuard, real

_NAMES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
_MOST_FILES = 20
_MOST_IMPORTS_TRIED = 100  # of one file
# Reading goes well past the cut, so that a secret which spans the cut is still redacted.
_MOST_READ = 4 * MOST_RULE_BYTES

_CODE = re.compile(r"^ *(```|~~~).*?^ *\1|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@([\w./-]*\w)")


def read_rules(workdir: Path, protected: Sequence[Path], secrets: Secrets) -> list[RuleFile]:
    """Read the rule files of the folder and of its parents, up to the top of its repository."""
    workdir = real(workdir)
    top = workdir
    with suppress(OSError):
        top = repository_of(workdir) or workdir
    folders = [folder for folder in (workdir, *workdir.parents) if folder.is_relative_to(top)]
    found = [path for f in folders for name in _NAMES if os.path.lexists(path := f / name)]
    guard = PathGuard(protected if found else ())
    texts: dict[Path, str] = {}
    for path in found:  # The list grows as files import others.
        end = real(path)
        is_inside = end.is_relative_to(top) and ".git" not in end.relative_to(top).parts
        if len(texts) < _MOST_FILES and is_inside and not guard.is_secret(path):
            text = secrets.redact(_text(end))
            if text and text not in texts.values():  # one is often a link to the other, or a copy
                texts[path] = text
                found += _imports(end.parent, text)
    ordered = sorted(texts, key=lambda path: len(real(path.parent).parts))
    shares = _shares([len(texts[path].encode()) for path in ordered])
    return [
        _cut_to(share, os.path.relpath(path, workdir), texts[path])
        for path, share in zip(ordered, shares, strict=True)
    ]


def _text(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():  # opening a named pipe would wait for ever
            with path.open("rb") as file:
                return (text_of(file.read(_MOST_READ)) or "").replace("\r\n", "\n").strip()
    return ""


def _imports(folder: Path, text: str) -> Iterator[Path]:
    """`@docs/style.md` brings in that file, as in Claude Code."""
    for written in _IMPORT.findall(_CODE.sub("", text))[:_MOST_IMPORTS_TRIED]:
        if os.path.lexists(path := folder / written):
            yield path


def _shares(sizes: Sequence[int]) -> list[int]:
    """Small files stay whole, and large ones share the rest, so that none crowds out another."""
    shares, left = list(sizes), MOST_RULE_BYTES
    for done, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[index] = min(sizes[index], left // (len(sizes) - done))
        left -= shares[index]
    return shares


def _cut_to(size: int, name: str, text: str) -> RuleFile:
    kept = text.encode()[:size].decode(errors="ignore")
    return RuleFile(name, kept, is_cut=kept != text)
