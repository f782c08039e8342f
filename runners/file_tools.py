"""Tools that let API agents and Codex read files without an approved shell command."""

import asyncio
import itertools
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.ports.folders import WORKTREES
from core.ports.runner import Tool, ToolResult
from core.secrets import Secrets
from runners.guard import Guard

_MAX_CHARACTERS = 20_000
_MAX_LINE = 2000
_MAX_SEARCHED_FILES = 20_000
_MAX_SEARCHED_BYTES = 2_000_000  # of one file
_UNSEARCHED = {".git", ".venv", "node_modules", "__pycache__", WORKTREES}


def file_tools(guard: Guard, secrets: Secrets) -> list[Tool]:
    def tool(
        name: str,
        description: str,
        schema: Mapping[str, Any],
        lines: Callable[[Path, Mapping[str, Any]], Iterator[str]],
    ) -> Tool:
        async def call(arguments: Mapping[str, Any]) -> ToolResult:
            try:
                path = guard.locate(str(arguments.get("path") or "."))
                if (refusal := await guard.approve_read(path)) is not None:
                    return ToolResult(refusal, failed=True)
                return ToolResult(
                    await asyncio.to_thread(_bounded, map(secrets.redact, lines(path, arguments)))
                )
            except (OSError, ValueError, TypeError) as error:
                return ToolResult(secrets.redact(str(error)), failed=True)

        properties = {"path": {"type": "string"}, **schema}
        return Tool(name, description, {"type": "object", "properties": properties}, call)

    return [
        tool(
            "read_file",
            "Read a text file from `first_line` on, or list a folder. Prefer this to a command.",
            {"first_line": {"type": "integer"}},
            lambda path, arguments: _read(path, int(arguments.get("first_line") or 1)),
        ),
        tool(
            "search_files",
            "Find the lines under `path` that hold `text`, in any letter case. Not a pattern.",
            {"text": {"type": "string"}},
            lambda path, arguments: _search(guard, secrets, path, str(arguments.get("text") or "")),
        ),
    ]


def _read(path: Path, first_line: int) -> Iterator[str]:
    if path.is_dir():
        lines: Iterator[str] = (e.name + "/" * e.is_dir() for e in sorted(path.iterdir()))
    else:
        lines = (f"{number}: {line}" for number, line in _numbered(path))
    yield from itertools.islice(lines, max(first_line - 1, 0), None)


def _search(guard: Guard, secrets: Secrets, root: Path, text: str) -> Iterator[str]:
    if not text:
        raise ValueError("Give the `text` to search for.")

    def holds(line: str) -> bool:
        """A match inside a secret does not count, since it would reveal the secret bit by bit."""
        return wanted in line.casefold() and wanted in secrets.redact(line).casefold()

    wanted = text.casefold()
    for count, path in enumerate(_files(guard, root)):
        if count == _MAX_SEARCHED_FILES:
            yield "(There are more files. Search a smaller folder.)"
            return
        with suppress(OSError, ValueError):  # unreadable, or not text
            if path == root or path.stat().st_size <= _MAX_SEARCHED_BYTES:
                hits = ((n, x) for n, x in _numbered(path) if holds(x))
                yield from (f"{path}:{number}: {line}" for number, line in hits)


def _files(guard: Guard, root: Path) -> Iterator[Path]:
    if not root.is_dir():
        yield root
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(n for n in set(folders) - _UNSEARCHED if _may_search(guard, folder, n))
        yield from (
            Path(folder, name) for name in sorted(names) if _may_search(guard, folder, name)
        )


def _may_search(guard: Guard, folder: str, name: str) -> bool:
    path = Path(folder, name)
    return not path.is_symlink() and not guard.paths.is_secret(path)


def _numbered(path: Path) -> Iterator[tuple[int, str]]:
    if not path.is_file():  # opening a named pipe would wait for ever
        raise ValueError(f"{path} is not a file.")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            if "\0" in line:
                raise ValueError(f"{path} is not text.")
            yield number, line.rstrip("\n")


def _bounded(lines: Iterator[str]) -> str:
    text = ""
    for line in lines:
        if len(text) > _MAX_CHARACTERS:
            return text + "(There is more.)"
        text += (line if len(line) <= _MAX_LINE else line[:_MAX_LINE] + "…") + "\n"
    return text or "(Nothing.)"
