"""Which terminal session a tool call comes from."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from checkback.client.here import working_folder
from checkback.terminal.folders import folder_of
from core.ports.terminal import ProgramName
from runners.terminal.mailbox import Json, Mailbox


@dataclass(frozen=True, slots=True)
class Caller:
    described: Json  # as the API takes it
    has_hooks: bool  # without them, its terminal cannot be woken


def find_caller(home: Path, meta: Mapping[str, Any]) -> Caller | None:
    """Returns None for a client that is neither Claude Code nor Codex."""
    with suppress(ValueError):  # an id that no session has
        if thread := meta.get("threadId"):
            mailbox = Mailbox(home, str(thread))
            return _with_hooks(mailbox) or _without_hooks("codex", mailbox, "sessions/*/*/*/*-")
        if session_id := os.environ.get("CLAUDE_CODE_SESSION_ID"):
            mailbox = _opened_by_our_parent(home) or Mailbox(home, session_id)
            return _with_hooks(mailbox) or _without_hooks("claude-code", mailbox, "projects/*/")
    return None


def _opened_by_our_parent(home: Path) -> Mailbox | None:
    """After /clear or /resume, the id in our environment is that of the session before."""
    opened = [box for box in Mailbox.every(home) if box.opener()]
    for parent in psutil.Process().parents():
        if theirs := {box: at for box in opened if (at := box.used_at(parent.pid))}:
            return max(theirs, key=theirs.__getitem__)
    return None


def _with_hooks(mailbox: Mailbox) -> Caller | None:
    if mailbox.opener() is None:
        return None
    woken = mailbox.in_progress()
    return Caller(mailbox.describe() | {"turn_id": woken and woken.turn_id}, has_hooks=True)


def _without_hooks(program: ProgramName, mailbox: Mailbox, pattern: str) -> Caller:
    """`pattern` matches the path of a transcript, up to the session's id."""
    session_id = mailbox.folder.name
    described = {
        "program": program,
        "session_id": session_id,
        "folder": working_folder(),
        "transcript": str(next(folder_of(program).glob(f"{pattern}{session_id}.jsonl"), "")),
        "prompt_key": os.urandom(16).hex(),
    }
    return Caller(described, has_hooks=False)
