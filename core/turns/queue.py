"""A conversation's queue of turns. One runs at a time, and people come first."""

from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import bindparam
from sqlmodel import select

from core.model.conversation import Room
from storage.tables import Cause, CheckIn, Job, Schedule, Turn, TurnStatus
from storage.transaction import Transaction, fixed

EVERYTHING = ""  # in `Turn.stops`: the turn may arm nothing at all

_RANK: dict[Cause, int] = {"person": 0, "nudge": 1, "job": 1, "watch": 1, "check_in": 3}
_ORDINARY_RANK = 2
_HERE = select(Turn).where(Turn.conversation_id == bindparam("here"))
_QUEUED = _HERE.where(Turn.status == fixed("queued"))
_RUNNING = _HERE.where(Turn.status == fixed("running"))


@dataclass(frozen=True, slots=True)
class Mandate:
    """Which agent acts for whom, with what rights. Whatever a turn sets going inherits its own."""

    agent_id: str
    requester_id: str
    operator: bool

    @classmethod
    def of(cls, source: Turn | CheckIn | Job | Schedule) -> Self:
        return cls(source.agent_id, source.requester_id, source.operator)

    def columns(self) -> dict[str, Any]:
        return {
            "agent_id": self.agent_id,
            "requester_id": self.requester_id,
            "operator": self.operator,
        }


def enqueue(room: Room, cause: Cause, mandate: Mandate, **columns: Any) -> Turn:
    turn = Turn(
        conversation_id=room.id, cause=cause, created_at=room.now, **mandate.columns(), **columns
    )
    room.tx.add(turn)
    room.tx.session.flush()
    announce(room, turn)
    return turn


def queued(tx: Transaction, conversation_id: str) -> list[Turn]:
    """In the order in which they will run. One that a crash cut off goes first."""
    turns = tx.all(_QUEUED, here=conversation_id)
    return sorted(turns, key=lambda t: (not t.claims, _RANK.get(t.cause, _ORDINARY_RANK), t.id))


def running(tx: Transaction, conversation_id: str) -> Turn | None:
    return next(iter(tx.all(_RUNNING, here=conversation_id)), None)


def unfinished(room: Room) -> list[Turn]:
    current = running(room.tx, room.id)
    return ([current] if current else []) + queued(room.tx, room.id)


def close(room: Room, turn: Turn, status: TurnStatus) -> None:
    turn.status = status
    turn.ended_at = room.now
    room.ctx.metrics.turn_ended(room.tx, turn)
    announce(room, turn)


def announce(room: Room, turn: Turn) -> None:
    room.tx.signal("queue", room.id)
    room.tx.signal("turn", str(turn.id))
    room.emit("chat.turn.changed", turn_id=turn.id, agent_id=turn.agent_id, status=turn.status)


def announce_start(room: Room, turn: Turn) -> None:
    """Sent before every try, so a client drops whatever it has streamed of an earlier one."""
    if turn.cause != "estimate":
        room.emit("message_start", turn_id=turn.id, agent_id=turn.agent_id, cause=turn.cause)
