"""The message that opens a CLI's turn: what its session has missed, then the prompt."""

import asyncio
import json
from collections.abc import Iterator

from core.ports.runner import Exchange, Run
from runners.attachments import NO_MESSAGE, Attachments, Content, Shown


async def opening(run: Run, attachments: Attachments, *, resumed: bool) -> Shown:
    return await asyncio.to_thread(_opening, run, attachments, resumed)


def _opening(run: Run, attachments: Attachments, resumed: bool) -> Shown:
    missed: list[str] = []
    earlier: list[Content] = []
    for exchange in run.unseen if resumed else run.history:
        prompt, contents = attachments.earlier(exchange)
        missed += _record(prompt, exchange)
        earlier += contents
    text, contents = attachments.new(run.prompt, run.files)
    if missed:
        heading = "Earlier in this conversation, as JSON lines. It is over: do not act on it again."
        text = "\n".join([heading, *missed, "", "Now:", text])
    return text.strip() or NO_MESSAGE, [*earlier, *contents]


def _record(prompt: str, exchange: Exchange) -> Iterator[str]:
    """The exchange as JSON lines, so that nobody's words can pass for another entry."""
    entries: list[dict[str, object]] = [{"prompt": prompt}] if prompt else []
    entries += [
        {"you_called": use.name, "with": dict(use.arguments), "result": use.result}
        for use in exchange.tools
    ]
    entries += [{"you_replied": exchange.reply}] if exchange.reply else []
    return (json.dumps(entry, ensure_ascii=False) for entry in entries)
