"""The outbox's side of the database: what is owed to a platform, and what has reached it."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.actions import conversations
from core.model.context import Context
from core.model.conversation import Conversation, place_of
from core.model.pings import PingReason
from core.ports.bridge import Place
from storage.states import MessageKind
from storage.tables import Message
from storage.transaction import Transaction

_LOST = "lost"  # the `Message.state` of the notice that a post was refused


@dataclass(frozen=True, slots=True)
class Owed:
    place: Place
    message: Message
    superseded: bool  # a later status of the same wait is owed too
    closed_at: float | None

    @property
    def is_edit(self) -> bool:
        """Whether it only changes or removes an old message, which nobody is waiting for."""
        return self.message.outbox == "edit"


@dataclass(frozen=True, slots=True)
class Progress:
    """How much of a message the platform now holds. `was` is the message as it was sent."""

    was: Message
    sent_parts: list[list[str]]
    finished: bool
    address: str | None = None
    failure: str | None = None
    accepted: bool = False  # the platform has taken a call, so the place is open


def next_owed(conversation_ids: Sequence[str], tx: Transaction) -> list[Owed | None]:
    """For each conversation, the message to deliver next."""
    found = {
        row.id: Owed(place_of(row), message, _is_superseded(tx, message), row.closed_at)
        for row, message in tx.messages.next_owed(conversation_ids)
    }
    return [found.get(conversation_id) for conversation_id in conversation_ids]


def next_edit(conversation_id: str, after: int, tx: Transaction) -> Owed | None:
    """The next message to edit. Each takes its turn, so a busy card cannot starve the others."""
    if found := tx.messages.next_edit(conversation_id, after):
        row, message = found
        return Owed(place_of(row), message, superseded=False, closed_at=row.closed_at)
    return None


def places_owed(platform: str, tx: Transaction) -> dict[str, Place]:
    return {row.id: place_of(row) for row in tx.messages.conversations_owed(platform)}


def record_all(ctx: Context, made: Sequence[Progress], tx: Transaction) -> list[bool]:
    """`record` each, with two queries and one update for them all."""
    ids = [progress.was.conversation_id for progress in made]
    tx.lock_all(ids)
    _loaded = tx.messages.next_owed(ids)  # the session forgets a row that nothing refers to
    return [
        row is not None and record(Conversation(ctx, tx, row), progress)
        for progress, row in zip(made, map(tx.lock, ids), strict=True)
    ]


def record(here: Conversation, progress: Progress) -> bool:
    """Note what the platform now holds of a message, which may have been edited meanwhile.

    False if it is no longer this worker's to record: its chat is gone, or a node that took over
    has been there first.
    """
    was, message = progress.was, here.message(progress.was.number)
    if message is None or message.outbox is None or message.sent_parts != was.sent_parts:
        return False
    if progress.address:
        conversations.readdress(here, progress.address)
    if progress.accepted and here.row.closed:
        conversations.reopen(here)
    if progress.finished:
        changed = message.revision != was.revision and bool(progress.sent_parts)
        message.outbox = "edit" if changed else None
    message.sent_parts, message.failure = progress.sent_parts, progress.failure
    return True


def give_up(here: Conversation, progress: Progress) -> None:
    """Give up on a refused message, and post a notice, unless it was such a notice itself."""
    was = progress.was
    is_ours = was.kind not in (MessageKind.PROGRESS, MessageKind.PERSON)
    if record(here, progress) and was.outbox == "send" and is_ours and was.state != _LOST:
        here.post(
            MessageKind.NOTICE,
            "⚠️ A message could not be delivered here. It can be read on Checkback's page.",
            ping=[person_id for person_id, _ in was.pings],
            reason=PingReason.OTHER,
            state=_LOST,
        )


def _is_superseded(tx: Transaction, message: Message) -> bool:
    is_unsent_status = message.kind == MessageKind.STATUS and not message.sent_parts
    return is_unsent_status and tx.messages.has_later_status_owed(message)
