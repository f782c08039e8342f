"""The guard's answer when an agent asks whether it may do something."""

import difflib
import json
import shlex
from collections.abc import Sequence

from acp import schema

from core.ports.runner import Run
from runners.acp.calls import EDITS, Call
from runners.guard import Guard
from runners.path_guard import NUL_IN_PATH

_FOLDER_KEYS = ("workdir", "cwd", "directory", "dir_path")
_INERT_KEYS = ("command", "description", "timeout", *_FOLDER_KEYS)


async def refusal(guard: Guard, run: Run, call: Call) -> str | None:
    """Why the call may not go ahead, or None. This may wait for an operator."""
    written = [*call.paths, *(diff.path for diff in call.diffs)]
    if any("\0" in path for path in written):
        return NUL_IN_PATH
    paths = list(dict.fromkeys(map(guard.locate, written)))
    if call.kind == "execute":
        return await guard.approve_command(_command(guard, call))
    if call.kind in EDITS:
        shown = "\n\n".join(map(_describe_diff, call.diffs)) if call.kind == "edit" else ""
        others = set(paths) - {guard.locate(diff.path) for diff in call.diffs}
        return await guard.approve_edit(
            paths, shown if shown and not others else _describe_call(call)
        )
    if call.kind in ("read", "search"):
        for path in paths or [guard.workdir]:
            if why := guard.may_read(path):
                return why
        # A search or a whole folder may take in a file that is off limits, so a person decides.
        if call.kind == "read" and len(paths) == 1 and not paths[0].is_dir():
            return await guard.approve_read(paths[0])
    return await run.approve(_describe_call(call))


def answer(
    options: Sequence[schema.PermissionOption], *, allowed: bool
) -> schema.RequestPermissionResponse:
    """Choose a one-time option, since the agent would keep "always" after the wait has ended."""
    kind = "allow_once" if allowed else "reject_once"
    chosen = next((option for option in options if option.kind == kind), None)
    if chosen is None:
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome())
    return schema.RequestPermissionResponse(
        outcome=schema.AllowedOutcome(option_id=chosen.option_id)
    )


def _command(guard: Guard, call: Call) -> str:
    """The command as it is shown for approval.

    It includes the folder and any other argument that affects what runs, so that no pattern or
    allowance covers more than was approved.
    """
    command = call.arguments.get("command")
    if isinstance(command, list):
        command = shlex.join(map(str, command))
    if not isinstance(command, str):
        return f"# The agent does not give the command itself.\n{_describe_call(call)}"
    lines = [command]
    folder = next((call.arguments[key] for key in _FOLDER_KEYS if call.arguments.get(key)), ".")
    if (place := guard.locate(str(folder))) != guard.workdir:
        lines.insert(0, f"cd {shlex.quote(str(place))}")
    if rest := {key: value for key, value in call.arguments.items() if key not in _INERT_KEYS}:
        lines.append(f"# With {json.dumps(rest, ensure_ascii=False, sort_keys=True)}")
    return "\n".join(lines)


def _describe_diff(diff: schema.FileEditToolCallContent) -> str:
    old, new = (diff.old_text or "").splitlines(), diff.new_text.splitlines()
    lines = list(difflib.unified_diff(old, new, lineterm=""))[2:]
    return "\n".join([f"{'Edit' if old else 'Write'} {diff.path}", *lines])


def _describe_call(call: Call) -> str:
    heading = ": ".join(dict.fromkeys(filter(None, [call.name, call.title])))
    arguments = json.dumps(call.arguments, ensure_ascii=False, indent=2, sort_keys=True)
    return "\n".join([heading, *call.paths, *([arguments] if call.arguments else [])])
