"""What an agent must know of a wait that its history does not hold."""

from collections.abc import Collection, Iterable

from core import wording
from core.model import people
from core.model.conversation import Conversation
from core.parsing.durations import say_duration
from core.parsing.replies import read_reply
from core.parsing.subjects import overlap
from storage.tables import Turn, Wait

_MOST_REQUESTS = 5
_MOST_REQUEST_CHARS = 4000
_MOST_REMARKS_SEARCHED = 200
_MOST_REMARK_CHARS = 600
_MOST_CHARS_OF_REMARKS = 4000
_LOOKS_RECALLED = 2
_MOST_LOOK_CHARS = 240


def requests(
    here: Conversation, turn: Turn, waits: Iterable[Wait], in_history: Collection[int]
) -> list[str]:
    """The requests behind this turn and the open waits, and what people have said since."""
    subjects = {wait.request_id: wait.waiting_on for wait in waits}
    ids = [key for key in dict.fromkeys([turn.request_id, *subjects]) if key and key != turn.id]
    ids = ids[:_MOST_REQUESTS]
    if all(key in in_history for key in ids):
        # The history holds the requests, and so it also holds all that was said since.
        return []
    if not (asked := [found for key in ids if (found := here.tx.get(Turn, key))]):
        return []
    topic = " ".join([*subjects.values(), *(request.text[:500] for request in asked)])
    said = here.tx.turns.said_since(here.id, min(r.id for r in asked), _MOST_REMARKS_SEARCHED)
    remarks = [t for t in said if t.id not in in_history and t.id != turn.id and t not in asked]
    lines = {
        r.id: _quote(here, r, "asked", _MOST_REQUEST_CHARS) for r in asked if r.id not in in_history
    }
    left = _MOST_CHARS_OF_REMARKS
    # Those about the work come first, then short ones, which are rarely a pasted log.
    for remark in sorted(
        remarks, key=lambda t: (not overlap(t.text[:2000], topic), len(t.text) > 300)
    ):
        line = _quote(here, remark, "said", _MOST_REMARK_CHARS)
        if len(line) <= left:
            lines[remark.id], left = line, left - len(line)
    return [lines[key] for key in sorted(lines)]


def earlier_looks(here: Conversation, turn: Turn) -> list[str]:
    """The latest routine looks or runs, in a line each, however many there have been."""
    lines = []
    looks = here.tx.history.looks(turn, _LOOKS_RECALLED)
    steps = here.tx.history.steps(here.id, [look.id for look in looks])
    for look in reversed(looks):
        ago = say_duration(here.now - look.started_at)
        seen = [s.result for s in steps if s.turn_id == look.id and s.tool == "run_command"]
        newest = " ".join("".join(seen[-1:]).split())[-_MOST_LOOK_CHARS:]
        said = read_reply(look.reply).text or newest or "nothing to report"
        lines.append(f"Your look {ago} ago: {wording.shorten(said, _MOST_LOOK_CHARS)}")
    return lines


def _quote(here: Conversation, turn: Turn, verb: str, limit: int) -> str:
    name = people.name_of(here.tx, turn.requester_id)
    ago = say_duration(here.now - turn.created_at)
    quoted = f"{wording.clip(turn.quoted, limit // 2)}\n" if turn.quoted else ""
    return f"{quoted}{name} {verb}, {ago} ago: {wording.clip(turn.text, limit)}"
