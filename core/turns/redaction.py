"""Removes the service's secrets from all that goes to a model, and all that comes from one."""

from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import Any

from core.ports.runner import (
    Agent,
    Exchange,
    Original,
    Replied,
    Run,
    RunEvent,
    Runner,
    TextDelta,
    ThinkingDelta,
    TokensUsed,
    Tool,
    ToolFinished,
    ToolResult,
    ToolStarted,
)
from core.secrets import Secrets


class RedactingRunner:
    """Wraps a runner for one try."""

    def __init__(self, runner: Runner, secrets: Secrets) -> None:
        self._runner = runner
        self._secrets = secrets
        # The end of each stream is kept back while it could be the beginning of a secret.
        self._kept_back: dict[type[TextDelta | ThinkingDelta], str] = {}

    async def check(self, agent: Agent) -> str | None:
        return await self._runner.check(agent)

    async def run(self, run: Run) -> AsyncGenerator[RunEvent, None]:
        async def take_steering() -> Sequence[str]:
            return list(map(self._secrets.redact, await run.take_steering()))

        redacted = replace(
            run,
            prompt=self._secrets.redact(run.prompt),
            history=list(map(self._exchange, run.history)),
            unseen=list(map(self._exchange, run.unseen)),
            original=run.original and self._original(run.original),
            tools=[replace(tool, call=partial(self._call, tool)) for tool in run.tools],
            take_steering=take_steering,
            secrets=self._secrets,
        )
        async with aclosing(self._runner.run(redacted)) as events:
            async for event in events:
                for safe in self._events(event):
                    yield safe

    def _original(self, original: Original) -> Original:
        return replace(original, unseen=list(map(self._exchange, original.unseen)))

    def _exchange(self, exchange: Exchange) -> Exchange:
        clean = self._secrets.redact_json
        tools = (
            replace(t, arguments=clean(t.arguments), result=clean(t.result)) for t in exchange.tools
        )
        return Exchange(clean(exchange.prompt), tuple(tools), clean(exchange.reply), exchange.files)

    async def _call(self, tool: Tool, arguments: Mapping[str, Any]) -> ToolResult:
        return self._result(await tool.call(self._secrets.redact_json(arguments)))

    def _result(self, result: ToolResult) -> ToolResult:
        return replace(result, text=self._secrets.redact(result.text))

    def _events(self, event: RunEvent) -> Iterator[RunEvent]:
        if isinstance(event, TextDelta | ThinkingDelta):
            text = self._kept_back.get(type(event), "") + event.text
            shown, self._kept_back[type(event)] = self._secrets.split_stream(text)
            yield replace(event, text=shown)
            return
        if not isinstance(event, TokensUsed):
            yield from (delta(text) for delta, text in self._kept_back.items() if text)
            self._kept_back.clear()
        match event:
            case ToolStarted():
                event = replace(event, arguments=self._secrets.redact_json(event.arguments))
            case ToolFinished():
                event = replace(event, result=self._result(event.result))
            case Replied():
                event = Replied(self._secrets.redact(event.text))
        yield event
