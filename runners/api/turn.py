"""A turn on an API: ask the model, run the tools that it calls, and ask again."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from typing import Any, Final

from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    CachePoint,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ModelResponseStreamEvent,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ThinkingPart,
    ThinkingPartDelta,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from core.ports.runner import (
    Replied,
    Run,
    RunEvent,
    RunnerError,
    TextDelta,
    ThinkingDelta,
    TokensUsed,
    ToolFinished,
    ToolStarted,
)
from runners.api.history import as_content, as_messages
from runners.api.vendor import Vendor
from runners.attachments import NO_MESSAGE, Attachments
from runners.failures import out_of_context
from runners.tool_calls import NO_OUTPUT, call_tool

MAX_STEPS = 50

# Anthropic caches only on request; the others do so by themselves. Looks are mostly more than five
# minutes apart, so what the next turn reuses is kept for an hour. This turn's steps need less.
_PREFIX_TTL: Final = "1h"
_ANTHROPIC_CACHING: Any = {
    "anthropic_cache_tool_definitions": _PREFIX_TTL,
    "anthropic_cache_instructions": _PREFIX_TTL,
    "anthropic_cache": "5m",
}

_WITHHELD = {
    "content_filter": "had its reply withheld by a content filter{}. Reword the request",
    "length": "ran out of output tokens before it replied{}. Ask for less at once",
}


async def run_turn(
    vendor: Vendor, run: Run, attachments: Attachments
) -> AsyncGenerator[RunEvent, None]:
    messages, said = await asyncio.to_thread(_opening, vendor, run, attachments)
    for step in range(MAX_STEPS):
        if step:
            said += [UserPromptPart(text) for text in await run.take_steering() if text.strip()]
        messages.append(ModelRequest(said, instructions=run.instructions or None))
        async with aclosing(_ask(vendor, run, messages)) as events:
            async for event in events:
                if isinstance(event, ModelResponse):
                    response = event
                else:
                    yield event
        messages.append(response)
        yield _tokens_used(response)
        _require_whole(vendor, response)
        if not response.tool_calls:
            yield Replied(response.text or "")
            return
        said = []
        for call in response.tool_calls:
            arguments = _arguments(call)
            yield ToolStarted(call.tool_call_id, call.tool_name, arguments or {})
            result = await call_tool(run.tools, call.tool_name, arguments)
            yield ToolFinished(call.tool_call_id, result)
            said.append(
                ToolReturnPart(
                    call.tool_name,
                    as_content(await attachments.of_result(result), NO_OUTPUT),
                    call.tool_call_id,
                    outcome="failed" if result.failed else "success",
                )
            )
    raise RunnerError(
        f"The agent took {MAX_STEPS} steps without replying. Send a message to let it carry on.",
        retryable=False,
    )


def _opening(
    vendor: Vendor, run: Run, attachments: Attachments
) -> tuple[list[ModelMessage], list[ModelRequestPart]]:
    """The history, and the prompt."""
    history = list(as_messages(run.history, attachments, with_tools=bool(run.tools)))
    # A cache point marks the block before it.
    before = [CachePoint(ttl=_PREFIX_TTL)] if history and vendor.is_anthropic else []
    prompt = as_content(attachments.new(run.prompt, run.files), NO_MESSAGE, *before)
    return history, [UserPromptPart(prompt)]


async def _ask(
    vendor: Vendor, run: Run, messages: list[ModelMessage]
) -> AsyncGenerator[RunEvent | ModelResponse, None]:
    """One request: its deltas, then the whole response."""
    tools = [
        ToolDefinition(
            name=tool.name,
            description=tool.description,
            parameters_json_schema=dict(tool.schema),
            strict=False,  # each tool checks its own arguments, and explains what is wrong
        )
        for tool in run.tools
        # Each schema costs tokens in every request.
        if tool.is_of_use is None or await tool.is_of_use()
    ]
    try:
        async with model_request_stream(
            vendor.model,
            messages,
            model_settings=_ANTHROPIC_CACHING if vendor.is_anthropic else None,
            model_request_parameters=ModelRequestParameters(function_tools=tools),
        ) as stream:
            async for event in stream:
                if delta := _delta(event):
                    yield delta
            yield stream.get()
    except Exception as error:
        raise vendor.failure(error) from error


def _delta(event: ModelResponseStreamEvent) -> TextDelta | ThinkingDelta | None:
    match event:
        case (
            PartStartEvent(part=TextPart(content=text))
            | PartDeltaEvent(delta=TextPartDelta(content_delta=text))
        ) if text:
            return TextDelta(text)
        case (
            PartStartEvent(part=ThinkingPart(content=thought))
            | PartDeltaEvent(delta=ThinkingPartDelta(content_delta=thought))
        ) if thought:
            return ThinkingDelta(thought)
    return None


def _tokens_used(response: ModelResponse) -> TokensUsed:
    usage, cost = response.usage, response.usage.cost  # a gateway says what it has charged
    if cost is None:
        with suppress(LookupError, ValueError):  # an unknown model, or counts that do not add up
            cost = response.cost().total_price
    return TokensUsed(
        usage.input_tokens,
        usage.output_tokens,
        cached=usage.cache_read_tokens,
        cache_written=usage.cache_write_tokens,
        model=response.model_name or "",
        cost=None if cost is None else float(cost),
    )


def _arguments(call: ToolCallPart) -> Mapping[str, Any] | None:
    try:
        return call.args_as_dict(raise_if_invalid=True)
    except (ValueError, AssertionError):
        call.args = {}  # the call goes back in the next request, where broken JSON is refused
        return None


def _require_whole(vendor: Vendor, response: ModelResponse) -> None:
    """Raise if the response was cut off. An empty response is otherwise a valid reply."""
    reason, who = response.finish_reason, f"The model {vendor.name}"
    theirs = (response.provider_details or {}).get("finish_reason")
    said = f" ({theirs})" if theirs else ""
    # Not every compatible server says why it has finished.
    if reason == "error" or (reason is None and not vendor.is_compatible_server):
        raise RunnerError(f"{who} broke off its reply{said}.", retryable=True)
    if reason in _WITHHELD and not (response.tool_calls or (response.text or "").strip()):
        if theirs == "model_context_window_exceeded":
            raise out_of_context(who, theirs)
        raise RunnerError(f"{who} {_WITHHELD[reason].format(said)}.", retryable=False)
