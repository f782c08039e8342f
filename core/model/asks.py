"""What waits for a person: approvals, questions, countdowns and half-finished requests."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from core.model.conversation import Conversation
from core.ports.bridge import Button
from storage.columns import new_id
from storage.states import AskKind, AskStatus, MessageKind
from storage.tables import Ask

APPROVE, REJECT, KEEP_ALLOWING = "Approve", "Reject", "Keep allowing"
SEND_NOW, SKIP = "Send now", "Don't check in"
ANSWER_WITHIN = 86400  # for whatever has no time of its own


def open_asks(here: Conversation, *kinds: AskKind) -> list[Ask]:
    return here.tx.asks.open_in(here.id, *kinds)


def ask(
    here: Conversation,
    kind: AskKind,
    person_id: str,
    shown: str,
    *,
    text: str,
    lasts: float = ANSWER_WITHIN,
    options: Sequence[str] = (),
    ping: Iterable[str] = (),
    label: str = "",
    turn_id: int | None = None,
    call: Mapping[str, Any] | None = None,
) -> Ask:
    ask_id = new_id("a")
    message = here.post(
        MessageKind.ASK,
        shown,
        buttons=[Button(option, f"answer:{ask_id}:{n}") for n, option in enumerate(options)],
        ping=ping,
        label=label,
        subject_id=ask_id,
        turn_id=turn_id,
    )
    asked = Ask(
        id=ask_id,
        conversation_id=here.id,
        kind=kind,
        person_id=person_id,
        text=text,
        options=list(options),
        turn_id=turn_id,
        call=dict(call or {}),
        message_number=message.number,
        expires_at=here.now + lasts,
    )
    _announce(here, here.tx.add(asked))
    return asked


def lapse(here: Conversation, asked: Ask, why: str) -> None:
    asked.request = ""
    here.end_escalation(asked.id)
    close(here, asked, AskStatus.LAPSED, why, why)


def time_out(here: Conversation, asked: Ask, why: str) -> None:
    """An approval can still be allowed afterwards, for the wait that needs it."""
    close(here, asked, AskStatus.LAPSED, why, why)
    if asked.request:
        here.edit(asked.message_number, buttons=[Button(KEEP_ALLOWING, f"allow:{asked.id}")])


def lapse_all(here: Conversation, why: str) -> None:
    for asked in open_asks(here):
        lapse(here, asked, why)


def close(here: Conversation, asked: Ask, status: AskStatus, answer: str, label: str) -> None:
    asked.status, asked.answer = status, answer
    here.edit(asked.message_number, buttons=(), label=label, delete=asked.kind == AskKind.COUNTDOWN)
    if asked.turn_id:
        here.tx.signal("turn", str(asked.turn_id))
    _announce(here, asked)


def _announce(here: Conversation, asked: Ask) -> None:
    here.emit("chat.ask.changed", ask_id=asked.id, kind=asked.kind, status=asked.status)
