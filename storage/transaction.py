"""One transaction: the rows, and the events and signals that go out with them."""

from collections.abc import Sequence
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, bindparam, func, insert
from sqlmodel import Session, SQLModel, col, select
from sqlmodel.sql.expression import SelectOfScalar

from storage.signals import Signal, Topic
from storage.tables import Conversation, Event, Setting, Transition

T = TypeVar("T")
RowT = TypeVar("RowT", bound=SQLModel)


def fixed(value: str) -> ColumnElement[str]:
    """A value written into the SQL itself, without which no partial index on it can be used."""
    return bindparam(None, value, literal_execute=True)


class Transaction:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.signals: set[Signal] = set()
        self._locked: dict[str, Conversation] = {}
        self._events: list[dict[str, Any]] = []
        self._transitions: list[dict[str, Any]] = []

    def get(self, table: type[RowT], key: object) -> RowT | None:
        return self.session.get(table, key)

    def all(self, query: SelectOfScalar[T]) -> Sequence[T]:
        return self.session.exec(query).all()

    def first(self, query: SelectOfScalar[T]) -> T | None:
        return self.session.exec(query.limit(1)).first()

    def count(self, table: type[SQLModel], *conditions: ColumnElement[bool] | bool) -> int:
        return self.session.exec(select(func.count()).select_from(table).where(*conditions)).one()

    def add(self, row: RowT) -> RowT:
        self.session.add(row)
        return row

    def lock(self, conversation_id: str, *, wait: bool = True) -> Conversation | None:
        """The conversation, ours alone until the commit. Without `wait`, None if it is taken."""
        if conversation_id not in self._locked:
            query = select(Conversation).where(col(Conversation.id) == conversation_id)
            found = self.session.exec(query.with_for_update(skip_locked=not wait)).first()
            if found is None:
                return None
            self._locked[conversation_id] = found
        return self._locked[conversation_id]

    def remove(self, conversation: Conversation) -> None:
        self._locked.pop(conversation.id, None)
        self.session.delete(conversation)

    def recall(self, key: str) -> str | None:
        setting = self.get(Setting, key)
        return setting.value if setting else None

    def remember(self, key: str, value: str) -> None:
        self.session.merge(Setting(key=key, value=value))

    def signal(self, topic: Topic, key: str = "") -> None:
        self.signals.add((topic, key))

    def emit(self, kind: str, payload: dict[str, Any], at: float) -> None:
        about = payload.get("conversation_id")
        self._events.append({"type": kind, "conversation_id": about, "payload": payload, "at": at})
        self.signal("events")

    def record(self, subject_id: str, status: str, why: str, at: float) -> None:
        self._transitions.append({"subject_id": subject_id, "status": status, "why": why, "at": at})

    def commit(self) -> None:
        self.session.flush()
        for table, rows in ((Transition, self._transitions), (Event, self._events)):
            if rows:
                self.session.connection().execute(insert(table), rows)
        self.session.commit()
