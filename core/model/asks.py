"""What waits for a person: approvals, questions, countdowns and half-finished requests."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import col, select

from core import wording
from core.model.conversation import Room
from core.ports.bridge import Button
from core.turns import queue
from storage.columns import new_id
from storage.tables import Ask, AskKind, Person, Turn

APPROVE, REJECT = "Approve", "Reject"
SEND_NOW, SKIP = "Send now", "Don't check in"

_OPEN = (
    select(Ask)
    .where(Ask.conversation_id == bindparam("here"), Ask.status == "open")
    .order_by(col(Ask.message_number))
)


def open_asks(room: Room, *kinds: AskKind) -> Sequence[Ask]:
    return [asked for asked in room.tx.all(_OPEN, here=room.id) if not kinds or asked.kind in kinds]


def of_turn(room: Room, turn: Turn) -> Sequence[Ask]:
    return room.tx.all(select(Ask).where(Ask.turn_id == turn.id).order_by(col(Ask.message_number)))


def ask(
    room: Room,
    kind: AskKind,
    person_id: str,
    shown: str,
    *,
    lasts: float,
    options: Sequence[str] = (),
    ping: Iterable[str] = (),
    label: str = "",
    **columns: Any,
) -> Ask:
    ask_id = new_id("a")
    buttons = [Button(option, f"answer:{ask_id}:{n}") for n, option in enumerate(options)]
    turn_id = columns.get("turn_id")
    message = room.post(
        "ask", shown, buttons=buttons, ping=ping, label=label, subject_id=ask_id, turn_id=turn_id
    )
    asked = Ask(
        id=ask_id,
        conversation_id=room.id,
        kind=kind,
        person_id=person_id,
        options=list(options),
        message_number=message.number,
        expires_at=room.now + lasts,
        **columns,
    )
    _announce(room, room.tx.add(asked))
    return asked


def answer(room: Room, asked: Ask, person: Person, words: str) -> None:
    asked.status, asked.answer = "answered", words
    turn = queue.running(room.tx, room.id)
    if turn and asked.kind == "question" and not room.is_operator(person.id):
        turn.operator = False  # an answer steers the turn as much as a message does
    verb = {APPROVE: "Approved", REJECT: "Rejected"}.get(words) if asked.kind == "approval" else ""
    outcome = f"{verb} by {person.name}" if verb else f"{person.name}: {words}"
    _close(room, asked, wording.escape(wording.shorten(outcome, 200)))


def lapse(room: Room, asked: Ask, why: str) -> None:
    asked.status, asked.answer = "lapsed", why
    _close(room, asked, why)


def lapse_all(room: Room, why: str) -> None:
    for asked in open_asks(room):
        lapse(room, asked, why)


def _close(room: Room, asked: Ask, outcome: str) -> None:
    room.edit(asked.message_number, buttons=(), label=outcome, deleted=asked.kind == "countdown")
    if asked.turn_id:
        room.tx.signal("turn", str(asked.turn_id))
    _announce(room, asked)


def _announce(room: Room, asked: Ask) -> None:
    room.emit("chat.ask.changed", ask_id=asked.id, kind=asked.kind, status=asked.status)
