"""The outbox's side of the database: what is owed to a platform, and what has reached it."""

from collections.abc import Sequence
from typing import NamedTuple

from core.actions import conversations
from core.model.context import Context
from core.model.conversation import Conversation, lock, place_of
from core.model.pings import PingReason
from core.ports.bridge import Place
from storage.queries.outbox import Destination, Outgoing, Receipt
from storage.states import MessageKind
from storage.transaction import Transaction

_LOST = "lost"  # the `Message.state` of the notice that a post was refused


class Owed(NamedTuple):
    place: Place
    message: Outgoing
    closed_at: float | None

    @property
    def is_edit(self) -> bool:
        """Whether it only changes or removes an old message, which nobody is waiting for."""
        return self.message.outbox == "edit"


class Progress(NamedTuple):
    """A receipt, and what its delivery has shown about the place."""

    receipt: Receipt
    address: str | None = None  # the platform has given the conversation this new one
    accepted: bool = False  # the platform has taken a call, so the place is open


def next_owed(conversation_ids: Sequence[str], tx: Transaction) -> list[Owed | None]:
    """For each conversation, the message to deliver next."""
    owed = (_owed(*found) for found in tx.outbox.next_in(conversation_ids))
    by_id = {each.message.conversation_id: each for each in owed}
    return [by_id.get(conversation_id) for conversation_id in conversation_ids]


def next_edit(conversation_id: str, after: int, tx: Transaction) -> Owed | None:
    """The next message to edit. Each takes its turn, so a busy card cannot starve the others."""
    found = tx.outbox.next_edit(conversation_id, after)
    return _owed(*found) if found else None


def places_owed(platform: str, tx: Transaction) -> dict[str, Place]:
    return {row.id: place_of(row) for row in tx.outbox.conversations_owed(platform)}


def record(ctx: Context, made: Sequence[Progress], tx: Transaction) -> None:
    """Note what the platform now holds. Those that change no conversation share one statement."""
    closed = tx.lock_unread([progress.receipt.message.conversation_id for progress in made])
    ordinary = []
    for receipt, address, accepted in made:
        conversation_id = receipt.message.conversation_id
        reopens = accepted and conversation_id in closed
        if not (address or reopens):
            ordinary.append(receipt)
        elif tx.outbox.record([receipt]):
            here = lock(ctx, tx, conversation_id)
            if address:
                conversations.readdress(here, address)
            if reopens:
                conversations.reopen(here)
    if ordinary:
        tx.outbox.record(ordinary)


def give_up(here: Conversation, receipt: Receipt) -> None:
    """Give up on a refused message, and post a notice, unless it was such a notice itself."""
    was = receipt.message
    is_ours = was.kind not in (MessageKind.PROGRESS, MessageKind.PERSON)
    if here.tx.outbox.record([receipt]) and was.outbox == "send" and is_ours and was.state != _LOST:
        here.post(
            MessageKind.NOTICE,
            "⚠️ A message could not be delivered here. It can be read on Checkback's page.",
            ping=[person_id for person_id, _ in was.pings],
            reason=PingReason.OTHER,
            state=_LOST,
        )


def _owed(to: Destination, message: Outgoing) -> Owed:
    return Owed(Place(to.address, to.channel, to.direct, to.title), message, to.closed_at)
