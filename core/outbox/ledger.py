"""The outbox's side of the database: what is owed to a platform, and what has reached it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import col, func, select

from core import conversations
from core.model.context import Context
from core.model.conversation import Room
from core.ports.bridge import Place
from storage.tables import Conversation, Message
from storage.transaction import Transaction, fixed

_OWED = col(Message.outbox).is_not(None)


def _heads() -> Any:
    """New messages in order, then edits: nobody waits for a card to change."""
    owed = Message.metadata.tables["message"].alias("owed").c
    first = select(func.min(owed.number)).where(
        owed.conversation_id == Conversation.id, owed.outbox.is_not(None)
    )
    new = first.where(owed.outbox == fixed("send"))
    head = func.coalesce(new.scalar_subquery(), first.scalar_subquery())
    return (
        select(Message)
        .select_from(Conversation)
        .join(Message, (col(Message.conversation_id) == Conversation.id) & (head == Message.number))
        .where(col(Conversation.id).in_(bindparam("ids")))
    )


_HEADS = _heads()
_HEADS_AND_PLACES = _HEADS.add_columns(
    Conversation.address, Conversation.channel, Conversation.direct, Conversation.title
)


@dataclass(frozen=True, slots=True)
class Owed:
    place: Place
    message: Message
    superseded: bool  # a later status of the same wait is owed too


@dataclass(frozen=True, slots=True)
class Progress:
    """What the platform now holds of `was`."""

    was: Message
    receipts: list[list[str]]
    finished: bool
    address: str | None = None


def conversations_owed(platform: str, tx: Transaction) -> Sequence[str]:
    owed = select(Message.conversation_id).where(_OWED)
    ours = select(Conversation.id).where(Conversation.platform == platform)
    return tx.all(ours.where(col(Conversation.id).in_(owed)))


def next_owed(conversation_ids: Sequence[str], tx: Transaction) -> list[Owed | None]:
    """For each conversation, the message to deliver next."""
    found = {
        message.conversation_id: Owed(Place(*place), message, _superseded(tx, message))
        for message, *place in tx.session.execute(_HEADS_AND_PLACES, {"ids": conversation_ids})
    }
    return [found.get(conversation_id) for conversation_id in conversation_ids]


def _superseded(tx: Transaction, message: Message) -> bool:
    if message.kind != "status" or message.receipts:
        return False
    later = select(Message.number).where(
        Message.conversation_id == message.conversation_id,
        Message.number > message.number,
        _OWED,
        Message.outbox == "send",
        Message.kind == "status",
        Message.subject_id == message.subject_id,
    )
    return tx.first(later) is not None


def record_all(ctx: Context, made: Sequence[Progress], tx: Transaction) -> list[bool]:
    """`record` each, with two queries and one update for them all."""
    ids = [progress.was.conversation_id for progress in made]
    tx.lock_all(ids)
    _held = tx.all(_HEADS, ids=ids)  # the session forgets a row that nothing refers to
    return [
        conversation is not None
        and record(
            Room(ctx, tx, conversation), p.was, p.receipts, finished=p.finished, address=p.address
        )
        for p, conversation in zip(made, map(tx.lock, ids), strict=True)
    ]


def record(
    room: Room,
    was: Message,
    receipts: list[list[str]],
    *,
    finished: bool,
    address: str | None = None,
    failure: str | None = None,
) -> bool:
    """Note what the platform now holds of `was`, which may have been edited meanwhile.

    False if the message is no longer this courier's to record: its chat is gone, or a node that
    took over has been there first.
    """
    message = room.message(was.number)
    if message is None or message.outbox is None or message.receipts != was.receipts:
        return False
    if address:
        conversations.readdress(room, address)
    changed = message.revision != was.revision and bool(receipts)
    outbox = ("edit" if changed else None) if finished else message.outbox
    room.tx.session.update(message, receipts=receipts, failure=failure, outbox=outbox)
    return True


def give_up(room: Room, was: Message, receipts: list[list[str]], why: str) -> None:
    """The platform refuses this message. Say so there, unless that is what it refused."""
    if not record(room, was, receipts, finished=True, failure=why):
        return
    if was.outbox == "send" and was.kind not in ("progress", "person") and was.state != "lost":
        room.post(
            "notice",
            "⚠️ A message could not be delivered here. It can be read on Checkback's page.",
            ping=[person_id for person_id, _ in was.pings],
            state="lost",
        )
