"""Claude Code's messages, as the events of a run."""

from collections.abc import Iterator

import claude_agent_sdk as sdk

from core.ports.runner import (
    RunEvent,
    SessionOpened,
    TextDelta,
    ThinkingDelta,
    TokensUsed,
    ToolFinished,
    ToolResult,
    ToolStarted,
)
from runners.claude.launch import SERVER
from runners.native.process import Json

OURS = f"mcp__{SERVER}__"

_STATUSES = {"authentication_failed": 401, "billing_error": 402, "invalid_request": 400}


class Transcript:
    def __init__(self) -> None:
        self.opened = False
        self.reply = ""  # the text of the latest step
        self.implied_status: int | None = None  # for a failure that came with no HTTP status
        self._usage: Json = {}
        self._model = ""
        self._calls: dict[str, sdk.ToolUseBlock] = {}
        self._started: set[str] = set()

    def start(self, call: sdk.ToolUseBlock) -> ToolStarted:
        self._started.add(call.id)
        return ToolStarted(call.id, call.name.removeprefix(OURS), call.input)

    def read(self, message: sdk.Message) -> Iterator[RunEvent]:
        match message:
            case sdk.SystemMessage(subtype="init") if not self.opened:
                self.opened = True
                yield SessionOpened(message.data["session_id"])
            case sdk.StreamEvent():
                yield from self._streamed(message.event)
            case sdk.AssistantMessage():
                self.implied_status = _STATUSES.get(message.error or "")
                self._calls |= {b.id: b for b in message.content if isinstance(b, sdk.ToolUseBlock)}
            case sdk.UserMessage(content=list(blocks)):
                for block in blocks:
                    if isinstance(block, sdk.ToolResultBlock):
                        yield from self._finished(block)

    def _streamed(self, event: Json) -> Iterator[RunEvent]:
        match event:
            case {"type": "message_start", "message": message}:
                self.reply, self._usage = "", message.get("usage") or {}
                self._model = message.get("model") or ""
            case {"delta": {"type": "text_delta", "text": text}}:
                self.reply += text
                yield TextDelta(text)
            case {"delta": {"type": "thinking_delta", "thinking": thought}} if thought:
                yield ThinkingDelta(thought)
            case {"type": "message_delta", "usage": usage}:
                yield self._tokens_used(self._usage | {key: n for key, n in usage.items() if n})

    def _tokens_used(self, usage: Json) -> TokensUsed:
        cached = usage.get("cache_read_input_tokens") or 0
        written = usage.get("cache_creation_input_tokens") or 0
        lifetimes = usage.get("cache_creation") or {}
        return TokensUsed(
            (usage.get("input_tokens") or 0) + cached + written,
            usage.get("output_tokens") or 0,
            cached=cached,
            cache_written=written,
            cache_written_for_an_hour=lifetimes.get("ephemeral_1h_input_tokens") or 0,
            model=self._model,
        )

    def _finished(self, block: sdk.ToolResultBlock) -> Iterator[RunEvent]:
        call_id = block.tool_use_id
        if call_id not in self._started:  # the CLI turned the call down before our hook saw it
            if call_id not in self._calls:
                return
            yield self.start(self._calls[call_id])
        content = block.content or ""
        if not isinstance(content, str):
            content = "\n".join(part.get("text", f"({part.get('type')})") for part in content)
        yield ToolFinished(call_id, ToolResult(content, failed=bool(block.is_error)))
