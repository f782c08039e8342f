"""The guard's answer to each call of Claude Code's own tools."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from runners.claude.launch import holding_attachments
from runners.guard import Guard
from runners.path_guard import NUL_IN_PATH, destinations


async def refusal(guard: Guard, tool: str, arguments: Mapping[str, Any]) -> str | None:
    """Why the call may not go ahead, or None. This may wait for an operator."""
    if any("\0" in str(arguments.get(key)) for key in ("file_path", "path", "pattern")):
        return NUL_IN_PATH
    match tool:
        case "Bash":
            return await guard.approve_command(arguments["command"])
        case "Read":
            return await guard.approve_read(guard.locate(arguments["file_path"]))
        case "Grep" | "Glob":
            return await _search(guard, tool, arguments)
        case "Write":
            path = guard.locate(arguments["file_path"])
            shown = f"Write {path}\n{_marked('+', arguments['content'])}"
            return await guard.approve_edit([path], shown)
        case "Edit":
            path = guard.locate(arguments["file_path"])
            scope = ", everywhere that this occurs" if arguments.get("replace_all") else ""
            old, new = _marked("-", arguments["old_string"]), _marked("+", arguments["new_string"])
            return await guard.approve_edit([path], f"Edit {path}{scope}\n{old}\n{new}")
    return f"{tool} is turned off here."


async def _search(guard: Guard, tool: str, arguments: Mapping[str, Any]) -> str | None:
    root = guard.locate(arguments.get("path") or ".")
    if tool == "Glob":
        root = _fixed_part(root / os.path.expanduser(arguments["pattern"]))  # noqa: PTH111
    if why := guard.may_read(root):
        return why
    without_rule = holding_attachments(guard)
    if any(folder.is_relative_to(start) for folder in without_rule for start in destinations(root)):
        return f"{root} holds Checkback's own data. Search a folder inside it."
    return await guard.approve_read(root)


def _fixed_part(pattern: Path) -> Path:
    """Where a pattern starts to search, which may be outside the folder given with it."""
    return next(p for p in (pattern, *pattern.parents) if not set(str(p)) & set("*?[{"))


def _marked(mark: str, text: str) -> str:
    return "\n".join(mark + line for line in text.splitlines())
