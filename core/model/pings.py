"""When a post pings: at once, after a person's quiet hours, or again if nobody reacts."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta
from enum import Enum, auto

from core.model import preferences
from core.model.context import Context
from core.parsing.zones import time_zone
from storage.states import PingKind
from storage.tables import ConversationRow, Message, PendingPing, Person
from storage.transaction import Transaction

GOT_IT = "got_it"  # the verb of the button's action


class PingReason(Enum):
    TROUBLE = auto()  # a failure, a question or an approval, which is escalated
    GOOD_NEWS = auto()  # it waits for the end of quiet hours, and settles earlier trouble
    OTHER = auto()


def quiet_until(person: Person | None, reason: PingReason, now: float) -> float | None:
    """The end of the person's quiet hours, if those hold back such a ping just now."""
    hours = person.quiet_hours if person else None
    if not (person and hours and (hours["everything"] or reason == PingReason.GOOD_NEWS)):
        return None
    local = datetime.fromtimestamp(now, time_zone(person.zone))
    start, end = time.fromisoformat(hours["start"]), time.fromisoformat(hours["end"])
    has_begun, is_before_end = local.time() >= start, local.time() < end
    if not ((has_begun and is_before_end) if start < end else (has_begun or is_before_end)):
        return None
    day = local.date() if is_before_end else local.date() + timedelta(days=1)
    # In the hour that a change of the clocks repeats, the end is the one still to come.
    return datetime.combine(day, end.replace(fold=local.fold), local.tzinfo).timestamp()


def hold_back(
    tx: Transaction, message: Message, person_ids: Iterable[str], reason: PingReason
) -> list[str]:
    """Put off the pings of those in their quiet hours. Returns the others."""
    at_once = []
    for who in person_ids:
        if until := quiet_until(tx.people.get(who), reason, message.created_at):
            _put_off(tx, message, who, PingKind.HELD, until)
            message.silent = True
        else:
            at_once.append(who)
    return at_once


def escalate(
    ctx: Context, tx: Transaction, row: ConversationRow, message: Message, person_ids: list[str]
) -> bool:
    """Store all the later pings now, so that their number is fixed. False if escalation is off."""
    chosen = preferences.in_force(ctx, tx, row)
    if not chosen.escalate_after:
        return False
    due_at = message.created_at
    for _ in range(chosen.escalate_repeats):
        due_at += chosen.escalate_after
        for who in person_ids:
            _put_off(tx, message, who, PingKind.AGAIN, due_at)
    if chosen.escalate_to:
        due_at += chosen.escalate_after
        _put_off(tx, message, chosen.escalate_to, PingKind.SECOND_PERSON, due_at)
    return True


def _put_off(
    tx: Transaction, message: Message, person_id: str, kind: PingKind, due_at: float
) -> None:
    tx.add(
        PendingPing(
            conversation_id=message.conversation_id,
            message_number=message.number,
            subject_id=message.subject_id,
            person_id=person_id,
            kind=kind,
            due_at=due_at,
        )
    )
    tx.signal("timers")
