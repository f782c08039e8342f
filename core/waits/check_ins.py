"""The life of a check-in. `docs/architecture.md` has the state diagram."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import col, select

from core.model.conversation import Room
from core.model.views import iso
from core.turns import queue
from core.turns.queue import Mandate
from core.waits import cards
from storage.columns import new_id
from storage.tables import Cause, CheckIn, CheckInStatus
from storage.transaction import Transaction

OPEN: Sequence[CheckInStatus] = ("armed", "queued", "put_off", "held")
LIVE: Sequence[CheckInStatus] = (*OPEN, "looking")
CANCELLED_BY_AGENT = "cancelled by the agent"
SNOOZE = 600.0

_LISTED = (
    select(CheckIn)
    .where(CheckIn.conversation_id == bindparam("here"))
    .where(col(CheckIn.status).in_(bindparam("statuses")))
    .order_by(col(CheckIn.due_at), col(CheckIn.created_at))
)


def listed(
    tx: Transaction, conversation_id: str, statuses: Sequence[CheckInStatus] = OPEN
) -> Sequence[CheckIn]:
    """Soonest first."""
    return tx.all(_LISTED, here=conversation_id, statuses=statuses)


def live(room: Room) -> Sequence[CheckIn]:
    """The open ones, and the one whose turn is running: every wait that has not ended."""
    return listed(room.tx, room.id, LIVE)


def held_by(room: Room, agent_id: str) -> list[CheckIn]:
    return [c for c in listed(room.tx, room.id) if c.agent_id == agent_id]


def find(room: Room, check_in_id: str | None) -> CheckIn | None:
    found = room.tx.get(CheckIn, check_in_id) if check_in_id else None
    return found if found and found.conversation_id == room.id else None


def begin(room: Room, mandate: Mandate, due_at: float, **columns: Any) -> CheckIn:
    check_in = CheckIn(
        id=new_id("c"),
        conversation_id=room.id,
        due_at=due_at,
        created_at=room.now,
        armed_at=room.now,
        **mandate.columns(),
        **columns,
    )
    arm(room, room.tx.add(check_in), due_at, check_in.reason)
    return check_in


def arm(room: Room, check_in: CheckIn, due_at: float, why: str) -> None:
    _withdraw_turns(room, check_in)
    check_in.due_at = due_at
    check_in.armed_at = room.now
    room.tx.signal("timers")
    move(room, check_in, "armed", f"for {iso(due_at)}: {why}")


def wake(room: Room, check_in: CheckIn, cause: Cause, why: str, **turn: Any) -> None:
    """Queue the turn in which the agent looks."""
    _withdraw_turns(room, check_in)
    check_in.probe_at = None
    move(room, check_in, "queued", why)
    queue.enqueue(
        room, cause, Mandate.of(check_in), check_in_id=check_in.id, job_id=check_in.job_id, **turn
    )


def end(room: Room, check_in: CheckIn, why: str) -> None:
    _withdraw_turns(room, check_in, even_begun=True)
    check_in.probe_at = None
    check_in.ended_at = room.now
    check_in.ended_why = why
    cards.retire(room, check_in)
    move(room, check_in, "ended", why)


def move(room: Room, check_in: CheckIn, status: CheckInStatus, why: str) -> None:
    check_in.status = status
    room.tx.record(check_in.id, status, room.ctx.secrets.redact(why), room.now)
    _announce(room, check_in)
    if status not in ("queued", "looking"):  # too brief to be worth an edit
        cards.refresh(room, check_in)


def show_progress(room: Room, check_in: CheckIn, fraction: float | None, evidence: str) -> None:
    evidence = room.ctx.secrets.redact(evidence)
    if (check_in.fraction, check_in.evidence) != (fraction, evidence):
        check_in.fraction, check_in.evidence = fraction, evidence
        _announce(room, check_in)
        cards.refresh(room, check_in)


def look_now(room: Room, check_in: CheckIn, why: str) -> None:
    if check_in.probe_at is not None:
        check_in.probe_at = room.now
        room.tx.signal("probes")
    elif check_in.status in ("armed", "put_off", "held"):
        room.conversation.awaiting_answer = False
        arm(room, check_in, room.now, why)


def snooze(room: Room, check_in: CheckIn, seconds: float, why: str) -> None:
    """Put the next look that much later. It never comes sooner for it."""
    arm(room, check_in, max(room.now, check_in.due_at) + seconds, why)


def release(room: Room) -> None:
    """Let those that were waiting for a person come due again."""
    waiting: list[CheckInStatus] = ["held"]
    if not room.conversation.awaiting_answer:
        waiting.append("put_off")
    for check_in in listed(room.tx, room.id, waiting):
        arm(room, check_in, check_in.due_at, "a person wrote")


def _announce(room: Room, check_in: CheckIn) -> None:
    room.emit("chat.check_in.changed", agent_id=check_in.agent_id, check_in_id=check_in.id)


def _withdraw_turns(room: Room, check_in: CheckIn, *, even_begun: bool = False) -> None:
    """One that a crash cut off is back in the queue, but still owes its reply."""
    for turn in queue.queued(room.tx, room.id):
        if turn.check_in_id == check_in.id and (even_begun or not turn.claims):
            queue.close(room, turn, "cancelled")
