"""Reading the history out of the file in which Codex records a terminal's session."""

import json
from contextlib import suppress
from pathlib import Path

from core.ports.terminal import RECAP
from runners.native.process import Json


def history_in(rollout: Path) -> list[Json]:
    """What its model would be sent next, without the terminal's own instructions."""
    items: list[Json] = []
    with rollout.open("rb") as lines:
        for line in lines:
            with suppress(ValueError):  # the last line may be half written
                match json.loads(line):
                    case {"type": "response_item", "payload": item}:
                        items.append(item)
                    case {"type": "compacted", "payload": {"replacement_history": list(kept)}}:
                        items = kept
    return [item for item in items if not _is_instruction(item)]


def _is_instruction(item: Json) -> bool:
    """What our hook tells a reopened session has the role of one, but is history."""
    return item.get("role") in ("developer", "system") and not any(
        RECAP in part.get("text", "") for part in item.get("content", [])
    )
