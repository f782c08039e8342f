"""Codex's tool calls, as events and as an operator is shown them."""

import shlex
from contextlib import suppress
from pathlib import Path

from core.ports.runner import ToolFinished, ToolResult, ToolStarted
from runners.native.process import Json

_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")


def started(item: Json) -> ToolStarted | None:
    match item["type"]:
        case "dynamicToolCall":
            arguments = item["arguments"] if isinstance(item["arguments"], dict) else {}
            return ToolStarted(item["id"], item["tool"], arguments)
        case "commandExecution":
            return ToolStarted(item["id"], "shell", {"command": _unwrapped(item["command"])})
        case "fileChange":  # not the diff: that of a deletion quotes the file, secret or not
            return ToolStarted(item["id"], "edit", {"paths": changed_paths(item)})
    return None


def finished(item: Json, refusal: str | None) -> ToolFinished:
    parts = [part.get("text", "") for part in item.get("contentItems") or []]
    text = refusal or item.get("aggregatedOutput") or "\n".join(parts) or item["status"]
    failed = item["status"] != "completed" or item.get("success") is False
    return ToolFinished(item["id"], ToolResult(text, failed))


def changed_paths(item: Json) -> list[str]:
    moves = [(change["path"], change["kind"].get("move_path")) for change in item["changes"]]
    return [path for move in moves for path in move if path]


def shown_edit(item: Json) -> str:
    shown = []
    for change in item["changes"]:
        kind, moved = change["kind"]["type"], change["kind"].get("move_path")
        heading = f"{kind.capitalize()} {change['path']}" + (f" → {moved}" if moved else "")
        shown.append(heading if kind == "delete" else f"{heading}\n{change['diff'].rstrip()}")
    return "\n\n".join(shown)


def shown_command(request: Json, workdir: Path) -> str:
    """Another folder is made part of it, so that what is allowed here is not allowed there."""
    command, folder = _unwrapped(request["command"]), request.get("cwd") or str(workdir)
    return command if Path(folder) == workdir else f"cd {shlex.quote(folder)}\n{command}"


def _unwrapped(command: str) -> str:
    """Without Codex's `/bin/bash -lc`. Any other program that it names stays in view."""
    with suppress(ValueError):
        shell, flag, script = shlex.split(command)
        folder, _, name = shell.rpartition("/")
        if folder in _SYSTEM_FOLDERS and name in ("bash", "zsh", "sh") and flag in ("-lc", "-c"):
            return script
    return command
