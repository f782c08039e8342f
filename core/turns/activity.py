"""What an agent is doing, in words for people."""

from collections.abc import Mapping
from typing import Any

from core import wording
from core.model.conversation import Conversation
from core.turns.tools import mcp_names
from storage.tables import Turn

THINKING = "thinking"
WRITING = "writing"

_BY_TOOL = {
    "schedule_check_in": "setting the next look",
    "list_check_ins": "looking over its check-ins",
    "cancel_check_in": "ending a check-in",
    "watch": "setting up a watch",
    "create_callback": "setting up a callback",
    "set_pings": "changing who is pinged",
    "job_status": "looking at a job",
    "job_output": "reading a job's output",
    "stop_job": "stopping a job",
    "send_file": "sending",
    "ask_questions": "asking a question",
}
_BY_WORD = {"schedule": "seeing to a schedule", "read": "reading", "edit": "editing"}
_BY_WORD |= {"write": "editing", "patch": "editing", "search": "searching", "grep": "searching"}


def describe_call(tool: str, arguments: Mapping[str, Any]) -> str:
    if mcp_names.SEPARATOR in tool:  # its name and its arguments may mean anything
        return f"using {wording.code(tool, 64)}"
    if isinstance(command := arguments.get("command"), str):
        return f"running {wording.code(command, 60)}"
    verb = _BY_TOOL.get(tool) or next((v for w, v in _BY_WORD.items() if w in tool.lower()), None)
    path = arguments.get("path") or arguments.get("file_path")
    if verb and isinstance(path, str):
        return f"{verb} {wording.code(path[-60:])}"
    return verb or f"using {wording.code(tool, 40)}"


def describe_turn(here: Conversation, turn: Turn) -> str:
    """From the stored stream, since the turn may be running on another node."""
    for event in here.tx.events.streamed_by(turn)[-1:]:
        if event.type == "tool_start":
            return describe_call(event.payload["name"], event.payload["input"])
        if event.type == "content_delta":
            return WRITING
    return THINKING
