"""Earlier exchanges as messages that every vendor accepts.

The strictest vendor's rules are applied to all: the person speaks first, the sides alternate,
nothing is empty, and each tool call is followed by its result and then by the model. For a call
with no Gemini signature, pydantic-ai supplies the placeholder that Google documents.

A vendor's cache hits only on the same bytes, so an exchange is rendered the same in every turn: its
calls are numbered from the start of the history, and their arguments are sorted.
"""

import itertools
import json
import re
from collections.abc import Iterator, Sequence

from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
)

from core.ports.runner import Exchange
from runners.attachments import NO_MESSAGE, Attachments, Shown
from runners.tool_calls import NO_OUTPUT

NOTHING_POSTED = "(No reply was posted.)"


def as_messages(
    history: Sequence[Exchange], attachments: Attachments, *, with_tools: bool
) -> Iterator[ModelMessage]:
    """Some vendors refuse tool calls in a request that offers no tools, hence `with_tools`."""
    # Nine letters and digits suit every vendor.
    call_ids = (f"call{number:05}" for number in itertools.count())
    for exchange in history:
        yield ModelRequest([UserPromptPart(as_content(attachments.earlier(exchange), NO_MESSAGE))])
        for use in exchange.tools if with_tools else ():
            name, call_id = _valid_name(use.name), next(call_ids)
            arguments = json.loads(json.dumps(dict(use.arguments), sort_keys=True))
            yield ModelResponse([ToolCallPart(name, arguments, call_id)])
            yield ModelRequest([ToolReturnPart(name, or_else(use.result, NO_OUTPUT), call_id)])
        yield ModelResponse([TextPart(or_else(exchange.reply, NOTHING_POSTED))])


def as_content(shown: Shown, stand_in: str, *before: UserContent) -> str | list[UserContent]:
    text = or_else(shown[0], stand_in)
    files = [BinaryContent(each.data, media_type=each.media_type) for each in shown[1]]
    return [*before, *files, text] if before or files else text


def or_else(text: str, stand_in: str) -> str:
    return text if text.strip() else stand_in


def _valid_name(name: str) -> str:
    """A model may have called a tool by any name."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    return (name if name[:1].isalpha() else f"tool_{name}")[:64]
