"""An agent's tool calls, pieced together from its reports, and the events that they make."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from acp import schema

from core.ports.runner import ToolFinished, ToolResult, ToolStarted
from runners.acp.tool_server import SERVER

Report = schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate

EDITS = ("edit", "delete", "move")

# The protocol does not say which server a tool is from, so agents put that in its name or title.
_OURS = re.compile(
    rf"(?:mcp(?:__?|\.))?{SERVER}(?:__?|[./])([\w-]+)|([\w-]+) \({SERVER} MCP Server\)"
)


@dataclass(slots=True)
class Call:
    id: str
    # Without a name this is its first title, since later titles may hold the model's words.
    name: str
    title: str = ""
    kind: str = "other"
    status: str = "pending"
    arguments: dict[str, Any] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)
    content: list[object] = field(default_factory=list)
    output: object = None
    refusal: str | None = None
    is_ours: bool = False
    has_started: bool = False
    has_finished: bool = False

    @classmethod
    def first_seen(cls, report: Report, our_tools: Collection[str]) -> "Call":
        name = report.name or report.title or report.kind or "tool"
        # The model chooses the title of a command or a search, so such a title cannot show that the
        # tool is one of Checkback's.
        ours = _OURS.fullmatch(name) if report.name or report.kind in (None, "other") else None
        is_ours = ours is not None and (ours[1] or ours[2]) in our_tools
        return cls(report.tool_call_id, name, is_ours=is_ours)

    def take(self, report: Report) -> None:
        """A report holds only what has changed."""
        self.title, self.kind = report.title or self.title, report.kind or self.kind
        self.status = report.status or self.status
        if report.raw_input is not None:
            given = report.raw_input
            self.arguments |= given if isinstance(given, dict) else {"input": given}
        self.paths = [place.path for place in report.locations or ()] or self.paths
        self.content = list(report.content or self.content)
        self.output = report.raw_output or self.output

    @property
    def diffs(self) -> list[schema.FileEditToolCallContent]:
        return [part for part in self.content if isinstance(part, schema.FileEditToolCallContent)]

    def started(self) -> ToolStarted:
        # The diff is left out, since it may quote a file that is off limits.
        if self.kind in EDITS:
            return ToolStarted(self.id, "edit", {"paths": self.paths})
        name = "shell" if self.kind == "execute" else self.name
        return ToolStarted(self.id, name, dict(self.arguments) or {"title": self.title})

    def finished(self) -> ToolFinished:
        blocks = [c.content for c in self.content if isinstance(c, schema.ContentToolCallContent)]
        text = "\n".join(b.text for b in blocks if isinstance(b, schema.TextContentBlock))
        if self.status not in ("completed", "failed"):
            text = "Ended with the turn."
        elif not text and self.output:
            text = self.output if isinstance(self.output, str) else json.dumps(self.output)
        failed = self.refusal is not None or self.status != "completed"
        return ToolFinished(self.id, ToolResult(self.refusal or text or self.status, failed))
