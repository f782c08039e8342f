"""What an agent reports during a turn, as a queue of events."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress

from acp import schema
from pydantic import ValidationError

from core.ports.runner import (
    RunEvent,
    SessionOpened,
    TextDelta,
    ThinkingDelta,
    TokensUsed,
    ToolStarted,
)
from runners.acp.calls import Call, Report
from runners.native.process import Json

_REPORTS_LAG = 2.0  # the longest wait for a report that was sent at the same time as a request


class Transcript:
    def __init__(self, our_tools: Collection[str]) -> None:
        self.events: asyncio.Queue[RunEvent | None] = asyncio.Queue()
        self.reply = ""  # what has been said since the last tool began
        self.session: str | None = None  # to be stored once the agent has surely had the prompt
        self.model = ""  # the session's, if the agent says which
        self._our_tools = our_tools
        self._calls: dict[str, Call] = {}
        self._message_id: str | None = None
        self._own_calls_received = 0
        self._agent_reports_own_calls = True
        self._counts_tokens = False
        self._changed = asyncio.Event()

    def add(self, event: RunEvent) -> None:
        self.keep_session()
        if isinstance(event, ToolStarted):
            self.reply = ""
        self.events.put_nowait(event)

    def keep_session(self) -> None:
        if self.session:
            self.events.put_nowait(SessionOpened(self.session))
            self.session = None

    def take(self, update: object) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self._say(text, update.message_id)
            case schema.AgentMessageChunk(content=schema.ResourceContentBlock(uri=uri)):
                self._say(uri, update.message_id)
            case schema.AgentMessageChunk(content=other):
                self._say(f" (Left out: the agent's {other.type}.) ", update.message_id)
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                self.add(ThinkingDelta(text))
            case schema.ToolCallStart() | schema.ToolCallProgress():
                call = self._record_report(update)
                if call.status != "pending":  # until then its arguments may still be arriving
                    self.start(call)
                if call.status in ("completed", "failed"):
                    self._finish(call)
            case schema.SessionUpdateTokenUsage(usage=usage):
                self._counts_tokens = True
                self._count(usage, update.model)

    def take_result(self, result: Json) -> None:
        """Agents of an earlier draft of the protocol give their tokens with the prompt's result."""
        if "usage" in result and not self._counts_tokens:
            with suppress(ValidationError):
                self._count(schema.Usage.model_validate(result["usage"]))

    async def asked_about(self, request: schema.ToolCallUpdate) -> Call:
        """The call that a permission request is about.

        OpenCode may ask before it has reported the arguments. They name the command's folder, so
        this waits for them.
        """
        known, given = self._calls.get(request.tool_call_id), request.raw_input
        if known and not known.is_ours:
            keys = given.keys() if isinstance(given, dict) else set()
            await self._until(
                lambda: known.has_started or bool(known.arguments and keys <= set(known.arguments))
            )
        return self._record_report(request)

    async def catch_up(self) -> None:
        """Wait until the agent has reported this call of a Checkback tool.

        The call arrives over MCP, so it can overtake the text that the agent sent before it over
        ACP.
        """
        self._own_calls_received += 1
        if self._agent_reports_own_calls:
            self._agent_reports_own_calls = await self._until(
                lambda: (
                    sum(call.is_ours for call in self._calls.values()) >= self._own_calls_received
                )
            )

    def start(self, call: Call) -> None:
        """Emit the call's start. Checkback's own tools emit their events where they are run."""
        if not (call.is_ours or call.has_started):
            call.has_started = True
            self.add(call.started())

    def finish_calls(self) -> None:
        for call in self._calls.values():
            self._finish(call)

    def _finish(self, call: Call) -> None:
        if call.has_started and not call.has_finished:
            call.has_finished = True
            self.add(call.finished())

    def _record_report(self, report: Report) -> Call:
        known = self._calls.get(report.tool_call_id)
        if known is None or (
            known.has_finished and not isinstance(report, schema.ToolCallProgress)
        ):
            known = self._calls[report.tool_call_id] = Call.first_seen(report, self._our_tools)
        known.take(report)
        self._changed.set()
        return known

    def _say(self, text: str, message_id: str | None) -> None:
        if self.reply and message_id != self._message_id:
            text = f"\n\n{text}"
        self._message_id = message_id
        self.reply += text
        self.add(TextDelta(text))

    def _count(self, usage: schema.Usage, model: str | None = None) -> None:
        output = usage.output_tokens or 0
        used = TokensUsed(
            max(usage.total_tokens - output, 0),
            output,
            cached=usage.cached_read_tokens or 0,
            cache_written=usage.cached_write_tokens or 0,
            model=model or self.model.rpartition("/")[2],  # without its provider
        )
        self.add(used)

    async def _until(self, has_come: Callable[[], bool]) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(_REPORTS_LAG):
                while not has_come():
                    self._changed.clear()
                    await self._changed.wait()
        return has_come()
