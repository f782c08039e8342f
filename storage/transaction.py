"""One transaction: the rows, and the events and signals that go out with them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Integer, bindparam, func, insert
from sqlalchemy.orm.exc import StaleDataError
from sqlmodel import Session, SQLModel, col, select
from sqlmodel.sql.expression import SelectOfScalar

from storage.loaded import Loaded
from storage.postgres import notify, take_turns
from storage.queries.allowances import Allowances
from storage.queries.asks import Asks
from storage.queries.audit import Audit
from storage.queries.callbacks import Callbacks
from storage.queries.charges import Charges
from storage.queries.conversations import Conversations
from storage.queries.devices import Devices
from storage.queries.durations import Durations
from storage.queries.events import Events
from storage.queries.handled_events import HandledEvents
from storage.queries.history import History
from storage.queries.jobs import Jobs
from storage.queries.messages import Messages
from storage.queries.outbox import Outbox
from storage.queries.participants import Participants
from storage.queries.pending_pings import PendingPings
from storage.queries.people import People
from storage.queries.schedules import Schedules
from storage.queries.steps import Steps
from storage.queries.transitions import Transitions
from storage.queries.turns import Turns
from storage.queries.uploads import Uploads
from storage.queries.waits import Waits
from storage.signals import Signal, Topic
from storage.tables import ConversationRow, Event, Setting, Transition

T = TypeVar("T")
RowT = TypeVar("RowT", bound=SQLModel)

_EMIT, _RECORD = insert(Event), insert(Transition)
_SETTINGS = select(Setting).where(
    func.substr(Setting.key, 1, bindparam("length", type_=Integer)) == bindparam("prefix")
)


_CONVERSATIONS = select(ConversationRow)
_CLOSURES = select(ConversationRow.id, ConversationRow.closed)


@cache
def _locking(query: Any, several: bool, nowait: bool) -> Any:
    key = col(ConversationRow.id)
    named = key.in_(bindparam("ids")) if several else key == bindparam("id")
    return query.where(named).order_by(key).with_for_update(nowait=nowait)


class Transaction:
    def __init__(self, session: Session, node: str | None = None, *, batched: bool = False) -> None:
        """`node` is this node, if others can write at the same time."""
        self.session = session
        self._node = node
        self._batched = batched
        self.signals: set[Signal] = set()
        self._locked: dict[str, ConversationRow] = {}
        self._has_unread_locks = False
        self.loaded = Loaded(session, self._locked.keys())
        self._settings: dict[str, dict[str, str]] = {}
        self._events: list[dict[str, Any]] = []
        self._transitions: list[dict[str, Any]] = []
        self._afterwards: list[Callable[[], object]] = []
        self.allowances = Allowances(self)
        self.asks = Asks(self)
        self.audit = Audit(self)
        self.callbacks = Callbacks(self)
        self.charges = Charges(self)
        self.conversations = Conversations(self)
        self.devices = Devices(self)
        self.durations = Durations(self)
        self.events = Events(self)
        self.handled_events = HandledEvents(self)
        self.history = History(self)
        self.jobs = Jobs(self)
        self.messages = Messages(self)
        self.outbox = Outbox(self)
        self.participants = Participants(self)
        self.pending_pings = PendingPings(self)
        self.people = People(self)
        self.schedules = Schedules(self)
        self.steps = Steps(self)
        self.transitions = Transitions(self)
        self.turns = Turns(self)
        self.uploads = Uploads(self)
        self.waits = Waits(self)

    @property
    def locked(self) -> Collection[str]:
        return self._locked.keys()

    def get(self, table: type[RowT], key: object) -> RowT | None:
        return self.session.get(table, key)

    def every(self, table: type[RowT]) -> Sequence[RowT]:
        """All rows of a table. Use it only for tables that stay small."""
        return self.all(select(table))

    def all(self, query: SelectOfScalar[T], **values: object) -> Sequence[T]:
        """`values` are those of the query's `bindparam`s."""
        return self.session.exec(query, params=values).all()

    def first(self, query: SelectOfScalar[T], **values: object) -> T | None:
        return self.session.exec(query.limit(1), params=values).first()

    def count(self, table: type[SQLModel], *conditions: ColumnElement[bool] | bool) -> int:
        return self.session.exec(select(func.count()).select_from(table).where(*conditions)).one()

    def add(self, row: RowT) -> RowT:
        self.session.add(row)
        if isinstance(row, ConversationRow):
            self.session.flush()  # so that `lock` finds it
        return row

    def delete(self, row: SQLModel) -> None:
        self.loaded.forget(row)
        if row in self.session.new:
            self.session.expunge(row)
        else:
            self.session.delete(row)

    def flush(self) -> None:
        self.session.flush()

    def lock(self, conversation_id: str) -> ConversationRow | None:
        """The conversation, ours alone until the commit. To take several, go in order of id."""
        if conversation_id not in self._locked:
            self.lock_all([conversation_id])
        return self._locked.get(conversation_id)

    def lock_all(self, conversation_ids: Collection[str]) -> None:
        if missing := [key for key in conversation_ids if key not in self._locked]:
            query = _locking(_CONVERSATIONS, len(missing) > 1, self._must_not_wait)
            # With no flush before each lock, a batch's rows are written in one statement.
            with self.session.no_autoflush:
                taken = self._read_afresh(query, {"ids": missing, "id": missing[0]})
            self._hold(taken)

    def lock_unread(self, conversation_ids: Sequence[str]) -> set[str]:
        """Take the locks without reading the rows. Returns the conversations that are closed."""
        query = _locking(_CLOSURES, len(conversation_ids) > 1, self._must_not_wait)
        self._has_unread_locks = True
        found = self.all(query, ids=conversation_ids, id=conversation_ids[0])
        return {key for key, closed in found if closed}

    def take(
        self, query: SelectOfScalar[ConversationRow], **values: object
    ) -> dict[str, ConversationRow]:
        """Run a query that locks conversations."""
        return self._hold(self._read_afresh(query, values))

    def remove(self, conversation: ConversationRow) -> None:
        self._locked.pop(conversation.id, None)
        self.loaded.forget_conversation(conversation.id)
        self.session.delete(conversation)
        self.session.flush()

    def recall(self, key: str) -> str | None:
        setting = self.get(Setting, key)
        return setting.value if setting else None

    def remember(self, key: str, value: str) -> None:
        self._settings.clear()
        self.session.merge(Setting(key=key, value=value))

    def recall_all(self, prefix: str) -> dict[str, str]:
        """The stored values whose keys begin with `prefix`, by the rest of their keys.

        A transaction reads them only once, because every turn in it asks for the budgets.
        """
        if prefix not in self._settings:
            rows = self.all(_SETTINGS, prefix=prefix, length=len(prefix))
            self._settings[prefix] = {row.key.removeprefix(prefix): row.value for row in rows}
        return dict(self._settings[prefix])

    def forget(self, key: str) -> bool:
        """Whether it was there."""
        if setting := self.get(Setting, key):
            self._settings.clear()
            self.session.delete(setting)
        return setting is not None

    def signal(self, topic: Topic, key: str = "") -> None:
        self.signals.add((topic, key))

    def emit(
        self, kind: str, payload: Mapping[str, Any], at: float, snapshot_of: str | None = None
    ) -> None:
        """Add an event. It replaces any earlier event that has the same `snapshot_of`."""
        about = payload.get("conversation_id")
        event = {"type": kind, "conversation_id": about, "payload": payload, "at": at}
        self._events.append({**event, "snapshot_of": snapshot_of})
        self.signal("events")

    def record(self, subject_id: str, status: str, why: str, at: float) -> None:
        self._transitions.append({"subject_id": subject_id, "status": status, "why": why, "at": at})

    def after_commit(self, note: Callable[[], object]) -> None:
        """`note` runs on the writer's thread, only if this commits, and must not raise."""
        self._afterwards.append(note)

    def commit(self) -> None:
        self.session.flush()
        self.charges.flush()
        connection = self.session.connection()
        if self._transitions:
            connection.execute(_RECORD, self._transitions)
        if self._node:
            notify(connection, self._node, self.signals)
        if renewed := {event["snapshot_of"] for event in self._events} - {None}:
            self.events.delete_snapshots(renewed)
        if self._events:
            # Numbered and committed under one lock, so that no `seq` shows before a lower one.
            take_turns(connection, "events")
            connection.execute(_EMIT, self._events)
        self.session.commit()
        self.loaded.clear()
        for note in self._afterwards:
            note()

    @property
    def _must_not_wait(self) -> bool:
        """A batch takes its locks in no order, so it fails and is split rather than deadlock."""
        return self._batched and (bool(self._locked) or self._has_unread_locks)

    def _read_afresh(
        self, query: SelectOfScalar[ConversationRow], values: dict[str, Any]
    ) -> dict[str, ConversationRow]:
        fresh = {"populate_existing": self._node is not None}
        found = self.session.exec(query, params=values, execution_options=fresh)
        return {conversation.id: conversation for conversation in found}

    def _hold(self, taken: dict[str, ConversationRow]) -> dict[str, ConversationRow]:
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
