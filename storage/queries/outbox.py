"""The messages that their platform does not yet match.

Every post passes through here twice, so these statements name only the columns that they need, and
give plain values and not rows.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    Boolean,
    ColumnElement,
    Text,
    bindparam,
    case,
    cast,
    exists,
    null,
    select,
    update,
)
from sqlmodel import col, func
from sqlmodel import select as select_rows

from storage.columns import from_json, to_json
from storage.queries.base import Queries, fixed, table_of
from storage.states import MessageKind
from storage.tables import ConversationRow, Message, StoredFile


class Outgoing(NamedTuple):
    """A message as it was when it was read for delivery. The fields are those of `Message`."""

    conversation_id: str
    number: int
    kind: MessageKind
    author_name: str
    text: str
    label: str
    state: str | None
    card: str
    buttons: list[list[str]]
    pings: list[list[str]]
    silent: bool | None
    files: list[StoredFile]
    deleted: bool
    created_at: float
    revision: int
    outbox: Literal["send", "edit"]
    stored_parts: str  # `Message.sent_parts` exactly as stored, so that SQL can compare it
    superseded: bool  # it is an unsent status, and a later one of the same wait is owed too

    @property
    def sent_parts(self) -> list[list[str]]:
        parts: list[list[str]] = from_json(self.stored_parts)
        return parts

    def with_parts(self, sent_parts: list[list[str]]) -> "Outgoing":
        return self._replace(stored_parts=to_json(sent_parts))


class Destination(NamedTuple):
    """The fields are those of `ConversationRow`."""

    address: str
    channel: str
    direct: bool
    title: str
    closed_at: float | None


class Receipt(NamedTuple):
    """How much of a message the platform now holds."""

    message: Outgoing
    sent_parts: list[list[str]]
    finished: bool
    failure: str | None = None


_MESSAGES, _CONVERSATIONS = table_of(Message), table_of(ConversationRow)
_MESSAGE, _CONVERSATION, _OTHER = _MESSAGES.c, _CONVERSATIONS.c, _MESSAGES.alias("other").c
_IS_OWED = _MESSAGE.outbox.is_not(None)
_STORED_PARTS = cast(_MESSAGE.sent_parts, Text)

_OTHER_IS_OWED = _OTHER.conversation_id == _CONVERSATION.id, _OTHER.outbox.is_not(None)
_OTHER_IS_NEW = _OTHER.outbox == fixed("send")
_HAS_LATER_STATUS = exists().where(
    *_OTHER_IS_OWED,
    _OTHER_IS_NEW,
    _OTHER.number > _MESSAGE.number,
    _OTHER.kind == fixed(MessageKind.STATUS),
    _OTHER.subject_id.is_not_distinct_from(_MESSAGE.subject_id),
)
_IS_UNSENT_STATUS = (_MESSAGE.kind == fixed(MessageKind.STATUS)) & (fixed("[]") == _STORED_PARTS)
_COMPUTED = {"stored_parts": _STORED_PARTS, "superseded": _IS_UNSENT_STATUS & _HAS_LATER_STATUS}
_COLUMNS: tuple[Any, ...] = (
    *(_CONVERSATION[name] for name in Destination._fields),
    *(_COMPUTED[name] if name in _COMPUTED else _MESSAGE[name] for name in Outgoing._fields),
)


def _first_owed(preferred: ColumnElement[bool], *among: ColumnElement[bool]) -> Any:
    """Each conversation's first owed message that is `preferred`, or else its first of all."""
    first = select(func.min(_OTHER.number)).where(*_OTHER_IS_OWED, *among)
    number = func.coalesce(first.where(preferred).scalar_subquery(), first.scalar_subquery())
    is_it = (_MESSAGE.conversation_id == _CONVERSATION.id) & (_MESSAGE.number == number)
    query = select(*_COLUMNS).join_from(_CONVERSATIONS, _MESSAGES, is_it)
    return query.where(_CONVERSATION.id.in_(bindparam("ids")))


_NEXT = _first_owed(_OTHER_IS_NEW)
_NEXT_EDIT = _first_owed(_OTHER.number > bindparam("after"), ~_OTHER_IS_NEW)

_WAS_EDITED = _MESSAGE.revision != bindparam("sent_revision")
_RECORD = (
    update(_MESSAGES)
    .where(_MESSAGE.conversation_id == bindparam("owner"), _MESSAGE.number == bindparam("which"))
    .where(_IS_OWED, bindparam("parts_before") == _STORED_PARTS)
    .values(
        outbox=case(
            (~bindparam("finished", type_=Boolean), _MESSAGE.outbox),
            (_WAS_EDITED & bindparam("is_shown", type_=Boolean), fixed("edit")),
            else_=null(),
        )
    )
)


class Outbox(Queries):
    def next_in(self, conversation_ids: Sequence[str]) -> list[tuple[Destination, Outgoing]]:
        """For each of these conversations that is owed anything, the message to deliver next.

        New messages go first, in order, and then edits: nobody waits for a card to change.
        """
        return self._read(_NEXT, ids=conversation_ids)

    def next_edit(self, conversation_id: str, after: int) -> tuple[Destination, Outgoing] | None:
        """The first edit after this number, or else from the start."""
        return next(iter(self._read(_NEXT_EDIT, ids=[conversation_id], after=after)), None)

    def record(self, receipts: Sequence[Receipt]) -> int:
        """Store the receipts, and return how many applied. Their conversations must be locked.

        A message that was edited while it was being sent stays in the outbox, as an edit. A receipt
        does not apply if its message is no longer owed, or if another node has recorded it first.
        """
        session = self._tx.session
        session.flush()
        values = [
            {
                "owner": message.conversation_id,
                "which": message.number,
                "sent_revision": message.revision,
                "parts_before": message.stored_parts,
                "finished": finished,
                "is_shown": bool(sent_parts),
                "sent_parts": sent_parts,
                "failure": failure,
            }
            for message, sent_parts, finished, failure in receipts
        ]
        applied = session.connection().execute(_RECORD, values).rowcount
        for message, *_ in receipts:  # another write of this transaction may have read the row
            for row in self._tx.loaded.seen(Message, message.conversation_id):
                if row.number == message.number:
                    session.refresh(row)
        return applied

    def owed_in(self, conversation_id: str) -> Sequence[Message]:
        query = select_rows(Message).where(Message.conversation_id == conversation_id)
        is_owed = col(Message.outbox).is_not(None)
        return self._tx.all(query.where(is_owed).order_by(col(Message.number)))

    def conversations_owed(self, platform: str) -> Sequence[ConversationRow]:
        owed = col(ConversationRow.id).in_(select(_MESSAGE.conversation_id).where(_IS_OWED))
        query = select_rows(ConversationRow).where(ConversationRow.platform == platform, owed)
        return self._tx.all(query)

    def measure(self, platform: str | None) -> tuple[int, float | None]:
        """How many are owed to places that are open, and when the oldest unsent one was made."""
        is_unsent = (col(Message.outbox) == "send") & ~col(Message.deleted)
        oldest = func.min(Message.created_at).filter(is_unsent)
        query = select_rows(func.count(), oldest).select_from(Message).join(ConversationRow)
        ours = platform is None or ConversationRow.platform == platform
        is_open = col(ConversationRow.closed).is_(None)
        return self._tx.session.exec(query.where(_IS_OWED, is_open, ours)).one()

    def _read(self, query: Any, **values: object) -> list[tuple[Destination, Outgoing]]:
        rows, split = self._plain(query, **values), len(Destination._fields)
        return [(Destination._make(row[:split]), Outgoing._make(row[split:])) for row in rows]
