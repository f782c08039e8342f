"""One action that an app sent as several messages is one request.

A piece holds its turn back for a moment, for the rest to join it. An ordinary message is never
held: if a piece follows it before the agent has done anything, its turn begins again.
"""

from collections.abc import Sequence

from core.inbound.caller import Caller
from core.model import turn_queue
from core.model.uploads import MAX_FILES
from core.ports.bridge import Said
from storage.states import Cause, TurnStatus
from storage.tables import StoredFile, Turn
from storage.transaction import Transaction

HOLD = 1.0

_SENT_WITHIN = 2.0
_MOST_RESTARTS = 4


def turns_to_join(
    tx: Transaction, conversation_id: str, person_id: str, said: Said, now: float
) -> list[Turn]:
    """The turns of the person's last message, if this one is of the same action."""
    unfinished = [*tx.turns.queued_in(conversation_id), tx.turns.running_in(conversation_id)]
    theirs = [
        t for t in unfinished if t and t.cause == Cause.PERSON and t.requester_id == person_id
    ]
    last = max((turn.message_number or 0 for turn in theirs), default=0)
    return [
        turn
        for turn in theirs
        if turn.message_number == last
        and (said.is_piece or turn.not_before is not None)
        and abs((said.sent_at or now) - (turn.sent_at or turn.created_at)) <= _SENT_WITHIN
        and turn.claims <= _MOST_RESTARTS
        and not (turn.claims and (tx.steps.of_turn(turn.id) or tx.asks.of_turn(turn.id)))
    ]


def join(caller: Caller, text: str, files: Sequence[StoredFile]) -> bool:
    here, said = caller.here, caller.said
    turns = turns_to_join(here.tx, here.id, caller.person.id, said, here.now) if said else []
    most_chars = here.ctx.rules.max_message_chars
    if any(len(t.text + text) > most_chars or len([*t.files, *files]) > MAX_FILES for t in turns):
        return False
    for turn in turns:
        turn.text, turn.files = f"{turn.text}\n{text}".strip(), [*turn.files, *files]
        turn.prompt = ""
        mark(caller, turn)
        if turn.status == TurnStatus.RUNNING:
            turn_queue.requeue(here, turn)
        else:
            turn_queue.announce(here, turn)
    return bool(turns)


def mark(caller: Caller, turn: Turn) -> None:
    """Give the turn what its message points to, and hold it back if more may follow."""
    if said := caller.said:
        turn.quoted = f"{turn.quoted}\n{caller.quoted}".strip()
        turn.sent_at = said.sent_at or caller.here.now
        turn.not_before = caller.here.now + HOLD if said.is_piece else None
        turn.event_key = said.key if turn.message_number == caller.message_number else None
