from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Text, bindparam, cast
from sqlmodel import and_, col, func, or_, select
from sqlmodel.sql.expression import Select

from storage.loaded import TURN_IDS
from storage.queries.base import Queries, fixed
from storage.states import MessageKind
from storage.tables import Ask, ConversationRow, Message, Turn, Wait

_NUMBER = col(Message.number)
_IS_OWED = col(Message.outbox).is_not(None)
_IS_SHOWN = (col(Message.kind) != MessageKind.PROGRESS) & ~col(Message.deleted)
_IN = select(Message).where(Message.conversation_id == bindparam("conversation_id"))
_AFTER = _IN.where(bindparam("after") < _NUMBER).order_by(_NUMBER)
_WITH_BUTTONS = _AFTER.where(cast(Message.buttons, Text) != "[]")
_WITH_NO_TURN = _AFTER.where(
    col(Message.kind).in_([MessageKind.REMINDER, MessageKind.REPLY, MessageKind.NOTICE]),
    col(Message.turn_id).is_(None),
)
_LATER_STATUS = _AFTER.where(
    _IS_OWED,
    Message.outbox == "send",
    Message.kind == MessageKind.STATUS,
    col(Message.subject_id).is_not_distinct_from(bindparam("subject_id")),
).limit(1)


_CARDS = (
    select(Message)
    .join(
        Wait, (col(Wait.conversation_id) == Message.conversation_id) & (Wait.card_number == _NUMBER)
    )
    .join(Turn, col(Turn.wait_id) == Wait.id)
    .where(col(Turn.id).in_(TURN_IDS))
)


def _next_owed() -> Any:
    """New messages in order, then edits: nobody waits for a card to change."""
    owed = Message.metadata.tables["message"].alias("owed").c
    owner = col(ConversationRow.id)
    first = select(func.min(owed.number)).where(
        owed.conversation_id == owner, owed.outbox.is_not(None)
    )
    new = first.where(owed.outbox == fixed("send"))
    head = func.coalesce(new.scalar_subquery(), first.scalar_subquery())
    return (
        select(ConversationRow, Message)
        .join(Message, (col(Message.conversation_id) == owner) & (head == _NUMBER))
        .where(owner.in_(bindparam("ids")))
    )


_NEXT_OWED = _next_owed()
_NEXT_EDIT = (
    select(ConversationRow, Message)
    .join(Message)
    .where(Message.conversation_id == bindparam("conversation_id"))
    .where(_IS_OWED, Message.outbox == "edit")
    .order_by(bindparam("after") >= _NUMBER, _NUMBER)
    .limit(1)
)


class Found(NamedTuple):
    """The numbers of a conversation's latest messages that hold the words of a search."""

    with_all: int | None
    by_word: dict[str, int]


class Messages(Queries):
    def prefetch_card(self, turn: Turn) -> None:
        """Getting the card of the wait that woke this turn then needs no query."""
        self._tx.loaded.read_for_turn(_CARDS, turn)

    def page(self, conversation_id: str, before: int | None, most: int) -> Sequence[Message]:
        """The latest first."""
        query = _IN.where(_IS_SHOWN, before is None or before > _NUMBER).order_by(_NUMBER.desc())
        return self._tx.all(query.limit(most), conversation_id=conversation_id)

    def posted_with_no_turn(self, conversation_id: str, after: int) -> Sequence[Message]:
        return self._tx.all_in(conversation_id, Message, _WITH_NO_TURN, after=after)

    def has_any_from_a_turn(self, conversation_id: str, after: int) -> bool:
        query = _AFTER.where(col(Message.turn_id).is_not(None))
        return bool(self._tx.first(query, conversation_id=conversation_id, after=after))

    def with_buttons(self, conversation_id: str, after: int) -> Sequence[Message]:
        """A card has just been edited when this is asked, so it goes by the rows in memory."""
        with self._tx.session.no_autoflush:
            self._tx.all(_WITH_BUTTONS, conversation_id=conversation_id, after=after)
        seen = self._tx.loaded.seen(Message, conversation_id)
        return sorted((m for m in seen if m.number > after and m.buttons), key=lambda m: m.number)

    def labelled(self, conversation_id: str, beginning: str) -> Sequence[Message]:
        query = _IN.where(col(Message.label).startswith(beginning))
        return self._tx.all(query, conversation_id=conversation_id)

    def about(
        self, conversation_id: str, subject_id: str, turn_ids: Collection[int]
    ) -> Sequence[Message]:
        about = or_(Message.subject_id == subject_id, col(Message.turn_id).in_(turn_ids))
        query = _IN.where(about, _IS_SHOWN).order_by(_NUMBER)
        return self._tx.all(query, conversation_id=conversation_id)

    def latest_about(
        self,
        conversation_id: str,
        subject_ids: Collection[str],
        turn_ids: Collection[int],
        most: int,
    ) -> Sequence[Message]:
        """The latest first."""
        asks = select(Ask.id).where(col(Ask.turn_id).in_(turn_ids))
        subject = col(Message.subject_id)
        about = subject.in_(subject_ids) | subject.in_(asks) | col(Message.turn_id).in_(turn_ids)
        query = _IN.where(about, _IS_SHOWN).order_by(_NUMBER.desc()).limit(most)
        return self._tx.all(query, conversation_id=conversation_id)

    def numbered(self, conversation_id: str, number: int | None) -> Message | None:
        query = _IN.where(number == _NUMBER, _IS_SHOWN)
        return self._tx.first(query, conversation_id=conversation_id)

    def with_files(self, conversation_id: str, most: int) -> Sequence[Message]:
        """The latest first."""
        query = _IN.where(cast(Message.files, Text) != "[]", _IS_SHOWN).order_by(_NUMBER.desc())
        return self._tx.all(query.limit(most), conversation_id=conversation_id)

    def search(self, words: Sequence[str]) -> dict[str, Found]:
        """By conversation, in one pass over the messages. `words` are folded already."""
        holds = [col(Message.searched).contains(word, autoescape=True) for word in words]
        latest = [func.max(_NUMBER).filter(each) for each in (and_(*holds), *holds)]
        owner = col(Message.conversation_id)
        query = Select[Any](owner, *latest).where(or_(*holds), _IS_SHOWN).group_by(owner)
        rows: list[Any] = list(self._tx.session.exec(query))
        return {
            key: Found(with_all, {w: n for w, n in zip(words, numbers, strict=True) if n})
            for key, with_all, *numbers in rows
        }

    def attached_file_ids(self, conversation_id: str | None = None) -> set[str]:
        theirs = conversation_id is None or Message.conversation_id == conversation_id
        attached = select(Message.files).where(cast(Message.files, Text) != "[]", theirs)
        return {file["id"] for files in self._tx.all(attached) for file in files}

    def owed_in(self, conversation_id: str) -> Sequence[Message]:
        return self._tx.all(_IN.where(_IS_OWED).order_by(_NUMBER), conversation_id=conversation_id)

    def next_owed(self, conversation_ids: Sequence[str]) -> list[tuple[ConversationRow, Message]]:
        """For each of these conversations that is owed anything, the message to deliver next."""
        return list(self._tx.session.exec(_NEXT_OWED, params={"ids": conversation_ids}))

    def next_edit(self, conversation_id: str, after: int) -> tuple[ConversationRow, Message] | None:
        """The first that is owed an edit after this number, or else from the start."""
        asked = {"conversation_id": conversation_id, "after": after}
        return self._tx.session.exec(_NEXT_EDIT, params=asked).first()

    def has_later_status_owed(self, status: Message) -> bool:
        same = {"conversation_id": status.conversation_id, "subject_id": status.subject_id}
        return bool(self._tx.all(_LATER_STATUS, after=status.number, **same))

    def conversations_owed(self, platform: str) -> Sequence[ConversationRow]:
        owed = col(ConversationRow.id).in_(select(Message.conversation_id).where(_IS_OWED))
        query = select(ConversationRow).where(ConversationRow.platform == platform, owed)
        return self._tx.all(query)

    def measure_outbox(self, platform: str | None) -> tuple[int, float | None]:
        """How many are owed to places that are open, and when the oldest unsent one was made."""
        is_unsent = (col(Message.outbox) == "send") & ~col(Message.deleted)
        oldest = func.min(Message.created_at).filter(is_unsent)
        query = select(func.count(), oldest).select_from(Message).join(ConversationRow)
        ours = platform is None or ConversationRow.platform == platform
        is_open = col(ConversationRow.closed).is_(None)
        return self._tx.session.exec(query.where(_IS_OWED, is_open, ours)).one()

    def latest_by_an_agent(self, conversation_id: str) -> Message | None:
        by_one = col(Message.author_id).is_not(None), Message.kind != MessageKind.PERSON
        query = select(Message).where(Message.conversation_id == conversation_id, *by_one)
        return self._tx.first(query.order_by(col(Message.number).desc()))
