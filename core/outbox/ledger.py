"""The outbox's side of the database: what is owed to a platform, and what has reached it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import col, select

from core import conversations
from core.room import Room, place_of
from core.seams.bridge import Place
from storage.tables import Conversation, Message
from storage.transaction import Transaction

_OWED = col(Message.outbox).is_not(None)


@dataclass(frozen=True, slots=True)
class Owed:
    place: Place
    message: Message
    superseded: bool  # a later status of the same wait is owed too


def conversations_owed(platform: str, tx: Transaction) -> Sequence[str]:
    owed = select(Message.conversation_id).where(_OWED)
    ours = select(Conversation.id).where(Conversation.platform == platform)
    return tx.all(ours.where(col(Conversation.id).in_(owed)))


def next_owed(conversation_id: str, tx: Transaction) -> Owed | None:
    """New messages in order, then edits: nobody waits for a card to change."""
    conversation = tx.get(Conversation, conversation_id)
    here = select(Message).where(Message.conversation_id == conversation_id, _OWED)
    in_order = here.order_by(col(Message.number))
    message = tx.first(in_order.where(Message.outbox == "send")) or tx.first(in_order)
    if conversation is None or message is None:
        return None
    later = here.where(
        Message.number > message.number, Message.kind == "status", Message.outbox == "send"
    ).where(Message.subject_id == message.subject_id)
    superseded = message.kind == "status" and not message.receipts and bool(tx.first(later))
    return Owed(place_of(conversation), message, superseded)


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
    message.receipts, message.failure = receipts, failure
    if finished:
        changed = message.revision != was.revision and bool(receipts)
        message.outbox = "edit" if changed else None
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
