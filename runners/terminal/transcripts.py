"""How far a woken turn has come, by the program's own record of the session.

No hook runs when a person presses Esc, nor in Codex when a turn fails.
"""

import json
import os
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

_END_BYTES = 1 << 16
_INTERRUPTED = "[Request interrupted by user"
# Both programs also record what they have only queued.
_SHOWN_TO_THE_MODEL = ("user", "attachment", "response_item")


class Stage(Enum):
    UNSEEN = auto()
    SEEN = auto()
    INTERRUPTED = auto()
    ENDED = auto()  # only Codex records this


def stage_of(transcript: str, offset: int, mark: str) -> Stage:
    """The stage of the turn whose prompt holds `mark`. Only what follows `offset` is read."""
    stage = Stage.UNSEEN
    with suppress(OSError), Path(transcript).open("rb") as lines:
        lines.seek(offset)
        for line in lines:
            with suppress(ValueError):  # a line that is half written
                if stage == Stage.SEEN:
                    stage = _after(json.loads(line))
                elif stage == Stage.UNSEEN and mark.encode() in line:
                    is_shown = json.loads(line).get("type") in _SHOWN_TO_THE_MODEL
                    stage = Stage.SEEN if is_shown else stage
    return stage


def holds_its_queue(transcript: str) -> bool:
    """After Esc, Codex starts nothing that is queued until its user has typed again."""
    with suppress(OSError), Path(transcript).open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _END_BYTES))
        for line in reversed(file.readlines()):
            with suppress(ValueError):
                match json.loads(line):
                    case {"payload": {"type": "task_started" | "turn_aborted" as event}}:
                        return bool(event == "turn_aborted")
    return False


def _after(entry: object) -> Stage:
    match entry:
        case {"type": "user", "message": {"content": [{"text": str(text)}]}}:
            return Stage.INTERRUPTED if text.startswith(_INTERRUPTED) else Stage.SEEN
        case {"type": "event_msg", "payload": {"type": "turn_aborted"}}:
            return Stage.INTERRUPTED
        case {"type": "event_msg", "payload": {"type": "task_complete"}}:
            return Stage.ENDED
    return Stage.SEEN
