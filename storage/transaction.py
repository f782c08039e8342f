"""One transaction: the rows, and the events and signals that go out with them."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, bindparam, func, insert
from sqlalchemy.orm.exc import StaleDataError
from sqlmodel import Session, SQLModel, col, select
from sqlmodel.sql.expression import SelectOfScalar

from storage.postgres import notify, take_turns
from storage.signals import Signal, Topic
from storage.tables import Conversation, Event, Setting, Transition

T = TypeVar("T")
RowT = TypeVar("RowT", bound=SQLModel)


def fixed(value: str) -> ColumnElement[str]:
    """A value written into the SQL itself, without which no partial index on it can be used."""
    return bindparam(None, value, literal_execute=True)


class Transaction:
    def __init__(self, session: Session, node: str | None = None, *, batched: bool = False) -> None:
        """`node` is this node, if others can write at the same time."""
        self.session = session
        self._node = node
        self._batched = batched
        self.signals: set[Signal] = set()
        self._locked: dict[str, Conversation] = {}
        self._events: list[dict[str, Any]] = []
        self._transitions: list[dict[str, Any]] = []
        self._afterwards: list[Callable[[], object]] = []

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

    def lock(self, conversation_id: str) -> Conversation | None:
        """The conversation, ours alone until the commit. To take several, go in order of id."""
        if conversation_id not in self._locked:
            query = select(Conversation).where(col(Conversation.id) == conversation_id)
            # A batch takes its locks in no order, so waiting could deadlock. It fails instead,
            # and is split.
            self._take(query.with_for_update(nowait=self._batched and bool(self._locked)))
        return self._locked.get(conversation_id)

    def lock_free(self, query: SelectOfScalar[Conversation]) -> dict[str, Conversation]:
        """Lock those of these conversations that no other node holds."""
        return self._take(query.with_for_update(of=Conversation, skip_locked=True))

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

    def after_commit(self, note: Callable[[], object]) -> None:
        """`note` runs on the writer's thread, only if this commits, and must not raise."""
        self._afterwards.append(note)

    def commit(self) -> None:
        self.session.flush()
        connection = self.session.connection()
        if self._transitions:
            connection.execute(insert(Transition), self._transitions)
        if self._node:
            notify(connection, self._node, self.signals)
        if self._events:
            # Numbered and committed under one lock, so that no `seq` shows before a lower one.
            take_turns(connection, "events")
            connection.execute(insert(Event), self._events)
        self.session.commit()
        for note in self._afterwards:
            note()

    def _take(self, query: SelectOfScalar[Conversation]) -> dict[str, Conversation]:
        fresh = query.execution_options(populate_existing=self._node is not None)
        taken = {conversation.id: conversation for conversation in self.session.exec(fresh)}
        if self._node:
            self._reload(taken.keys() - self._locked.keys())
        self._locked |= taken
        return taken

    def _reload(self, conversation_ids: Collection[str]) -> None:
        """Another node may have changed the rows that were read before the lock was ours."""
        for row in self.session.identity_map.all_states():
            stale = row.dict.get("conversation_id") in conversation_ids
            if stale and not self.session.get(row.class_, row.identity, populate_existing=True):
                raise StaleDataError("another node has deleted the row")
