from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Text, bindparam, cast
from sqlmodel import and_, col, func, or_, select
from sqlmodel.sql.expression import Select

from storage.folding import for_search
from storage.loaded import TURN_IDS
from storage.queries.base import Queries
from storage.states import MessageKind
from storage.tables import Ask, Message, Turn, Wait

_NUMBER = col(Message.number)
_IS_SHOWN = (col(Message.kind) != MessageKind.PROGRESS) & ~col(Message.deleted)
_IN = select(Message).where(Message.conversation_id == bindparam("conversation_id"))
_AFTER = _IN.where(bindparam("after") < _NUMBER).order_by(_NUMBER)
_NUMBERED = _IN.where(_NUMBER.in_(bindparam("numbers")))
_WITH_BUTTONS = _AFTER.with_only_columns(_NUMBER).where(cast(Message.buttons, Text) != "[]")
_CARDS = (
    select(Message)
    .join(
        Wait, (col(Wait.conversation_id) == Message.conversation_id) & (Wait.card_number == _NUMBER)
    )
    .join(Turn, col(Turn.wait_id) == Wait.id)
    .where(col(Turn.id).in_(TURN_IDS))
)


def searched_text(message: Message) -> str:
    """The value for `Message.searched`."""
    return for_search(" ".join([message.text, *(file["name"] for file in message.files)]))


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

    def has_any_from_a_turn(self, conversation_id: str, after: int) -> bool:
        query = _AFTER.where(col(Message.turn_id).is_not(None))
        return bool(self._tx.first(query, conversation_id=conversation_id, after=after))

    def with_buttons(self, conversation_id: str, after: int) -> Sequence[Message]:
        """A card has just been edited when this is asked, so it goes by the rows in memory."""
        seen = self._tx.loaded.seen(Message, conversation_id)
        stored = self._plain(_WITH_BUTTONS, conversation_id=conversation_id, after=after)
        if unread := {number for (number,) in stored} - {message.number for message in seen}:
            with self._tx.session.no_autoflush:
                self._tx.all(_NUMBERED, conversation_id=conversation_id, numbers=list(unread))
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

    def latest_by_an_agent(self, conversation_id: str) -> Message | None:
        by_one = col(Message.author_id).is_not(None), Message.kind != MessageKind.PERSON
        query = select(Message).where(Message.conversation_id == conversation_id, *by_one)
        return self._tx.first(query.order_by(col(Message.number).desc()))
