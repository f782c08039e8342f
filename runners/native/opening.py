"""The message that opens a CLI's turn: what its session has missed, then the prompt."""

import asyncio
import json
from collections.abc import Collection, Iterator, Sequence

from core.ports.runner import Exchange, Run
from runners.attachments import NO_MESSAGE, Content, attach


async def opening(run: Run, *, resumed: bool, takes: Collection[str]) -> tuple[str, list[Content]]:
    """The text, and the attachments whose media type the CLI `takes`."""
    text, contents = await asyncio.to_thread(attach, run.prompt, run.files, takes.__contains__)
    if missed := "\n".join(_record(run.unseen if resumed else run.history)):
        text = (
            "Earlier in this conversation, as JSON lines. It is over: do not act on it again.\n"
            f"{missed}\n\nNow:\n{text}"
        )
    return text.strip() or NO_MESSAGE, contents


def _record(exchanges: Sequence[Exchange]) -> Iterator[str]:
    """JSON, so that nobody's words can pass for another entry."""
    for exchange in exchanges:
        entries: list[dict[str, object]] = [{"prompt": exchange.prompt}] if exchange.prompt else []
        entries += [
            {"you_called": use.name, "with": dict(use.arguments), "result": use.result}
            for use in exchange.tools
        ]
        entries += [{"you_replied": exchange.reply}] if exchange.reply else []
        yield from (json.dumps(entry, ensure_ascii=False) for entry in entries)
