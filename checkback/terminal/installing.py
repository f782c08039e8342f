"""The entries that put Checkback into the settings of Claude Code and Codex."""

import json
import os
import shlex
import sys
import tomllib
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from checkback.terminal.folders import folder_of
from core.errors import Refused
from core.ports.terminal import ProgramName

SERVER = "checkback"

_OUR_MODULES = "-m checkback.terminal."
_QUICK = 20
_LONGEST = 20 * 86400  # about the longest that a JavaScript timer can wait
# These run no command and read no file. The program goes on asking about the other tools.
_HARMLESS = (
    *("schedule_check_in", "list_check_ins", "cancel_check_in", "ask_questions"),
    *("job_status", "job_output", "list_schedules"),
)
# Without these, the person sees "Stop hook feedback" and the model "Stop hook blocking error".
_WAKE_UP_LABELS = {"rewakeSummary": "Checkback has news", "rewakeMessage": "News:"}

Settings = MutableMapping[str, Any]


@dataclass(frozen=True, slots=True)
class Change:
    path: Path
    before: str  # as we would write it, so that only our entries differ
    after: str

    def make(self) -> None:
        path = self.path.resolve()  # people keep these files behind links
        if self.after.strip() in ("", "{}"):
            path.write_text(self.after) if self.path.is_symlink() else path.unlink()
            return
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.checkback")
        draft.touch(mode=0o600)
        draft.write_text(self.after, encoding="utf-8")
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def changes(program: ProgramName, home: Path, *, undo: bool) -> list[Change]:
    """Raises `Refused`, before anything is written, if a file cannot be read."""
    server: dict[str, Any] = {
        "command": sys.executable,
        "args": ["-I", "-m", "checkback", "mcp"],
        "env": {"CHECKBACK_HOME": str(home)},
    }
    hooks = partial(_set_hooks, {} if undo else _hooks(program, home))
    files: dict[Path, list[Callable[[Settings], None]]]
    if program == "codex":
        tools = tomlkit.inline_table()
        tools.update({name: {"approval_mode": "approve"} for name in _HARMLESS})
        server |= {
            "env_vars": ["CODEX_HOME"],
            "tool_timeout_sec": 120,
            "omit_tools_from": ["deferred"],  # or its model is not shown them
            "tools": tools,
        }
        config = folder_of(program) / "config.toml"
        files = {
            config: [partial(_set_server, "mcp_servers", None if undo else server)],
            _hooks_file(program): [hooks],
        }
    else:
        chosen = os.environ.get("CLAUDE_CONFIG_DIR")
        allowed = partial(_set_allowed, () if undo else _HARMLESS)
        files = {
            Path(chosen or "~", ".claude.json").expanduser(): [
                partial(_set_server, "mcpServers", None if undo else server)
            ],
            _hooks_file(program): [hooks, allowed],
        }
    found = (_change(path, edits) for path, edits in files.items())
    return [change for change in found if change.before != change.after]


def installed_hooks(program: ProgramName) -> list[tuple[str, Path]]:
    """Each Python and home that our hooks name. Raises `Refused` if their file is broken."""
    path = _hooks_file(program)
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return []
    if _OUR_MODULES not in text:
        return []
    try:
        commands = [
            shlex.split(hook["command"].removeprefix("exec "))
            for groups in json.loads(text).get("hooks", {}).values()
            for group in groups
            for hook in group.get("hooks", [])
            if _OUR_MODULES in hook.get("command", "")
        ]
    except (ValueError, AttributeError, TypeError) as error:
        raise Refused(f"{path} cannot be read: {error}") from None
    return sorted({(words[0], Path(words[-1])) for words in commands})


def _hooks_file(program: ProgramName) -> Path:
    return folder_of(program) / ("hooks.json" if program == "codex" else "settings.json")


def _hooks(program: ProgramName, home: Path) -> dict[str, list[dict[str, object]]]:
    def hook(module: str, *arguments: str, **options: object) -> dict[str, object]:
        # With `exec`, the hook's parent is the program, which is how its closing is noticed.
        words = ["exec", sys.executable, "-I", "-m", f"checkback.terminal.{module}", *arguments]
        return {"type": "command", "command": shlex.join(words), **options}

    quick = hook("hook", program, str(home), timeout=_QUICK)
    hooks = {event: [quick] for event in ("SessionStart", "UserPromptSubmit", "Stop")}
    hooks["PermissionRequest"] = [quick | {"timeout": _LONGEST}]
    hooks["SessionEnd"] = [quick | {"timeout": 3}]
    if program == "claude-code":
        hooks["StopFailure"] = [quick]
        waiter = hook("waiter", str(home), asyncRewake=True, timeout=_LONGEST) | _WAKE_UP_LABELS
        for event in ("SessionStart", "UserPromptSubmit", "Stop"):
            hooks[event].append(waiter)
    return hooks


def _change(path: Path, edits: list[Callable[[Settings], None]]) -> Change:
    is_toml = path.suffix == ".toml"
    write = tomlkit.dumps if is_toml else _as_json
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        settings = tomlkit.parse(text) if is_toml else json.loads(text.strip() or "{}")
        before = write(settings)
        for edit in edits:
            edit(settings)
    except ValueError as error:
        raise Refused(f"{path} cannot be read: {error}. Nothing was changed.") from None
    except (AttributeError, TypeError):
        raise Refused(f"{path} has an entry of the wrong kind. Nothing was changed.") from None
    after = write(settings)
    # After a dotted key, tomlkit puts a new table where it swallows the keys that follow.
    if is_toml and tomllib.loads(after) != settings.unwrap():
        how = "Write its servers as [mcp_servers.NAME] tables"
        raise Refused(f"{path} cannot be changed safely. {how}. Nothing was changed.")
    return Change(path, before, after if after == before else after.rstrip("\n") + "\n")


def _as_json(settings: Any) -> str:
    text = json.dumps(settings, indent=2, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode() + "\n"  # half an emoji stays escaped


def _set_server(key: str, server: dict[str, Any] | None, settings: Settings) -> None:
    if server is None:
        if settings.get(key, {}).pop(SERVER, None) is not None and not settings[key]:
            del settings[key]
    elif settings.get(key, {}).get(SERVER) != server:
        if key in settings:
            settings[key][SERVER] = server
        else:
            settings[key] = {SERVER: server}


def _set_hooks(ours: dict[str, list[dict[str, object]]], settings: Settings) -> None:
    events = dict(settings.get("hooks", {}))
    for event in dict.fromkeys([*events, *ours]):
        groups = events.get(event, [])
        wanted = [{"hooks": ours[event]}] if event in ours else []
        if [group for group in groups if _without_ours(group) != group] != wanted:
            theirs = [group for group in map(_without_ours, groups) if group.get("hooks")]
            _put(events, event, theirs + wanted)
    if events != settings.get("hooks", {}):
        _put(settings, "hooks", events)


def _without_ours(group: dict[str, Any]) -> dict[str, Any]:
    theirs = [h for h in group.get("hooks", []) if _OUR_MODULES not in h.get("command", "")]
    return group | {"hooks": theirs} if "hooks" in group else group


def _set_allowed(tools: tuple[str, ...], settings: Settings) -> None:
    permissions = dict(settings.get("permissions", {}))
    rules, ours = permissions.get("allow", []), {f"mcp__{SERVER}__{t}": t for t in _HARMLESS}
    kept = [rule for rule in rules if rule not in ours or ours[rule] in tools]
    wanted = kept + [rule for rule, tool in ours.items() if tool in tools and rule not in rules]
    if wanted != rules:
        _put(permissions, "allow", wanted)
        _put(settings, "permissions", permissions)


def _put(settings: Settings, key: str, value: object) -> None:
    if value:
        settings[key] = value
    else:
        settings.pop(key, None)
