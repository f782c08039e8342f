"""Rows that a transaction reads once, with one query for all the conversations it has locked.

Nobody else can change what belongs to a locked conversation. So once its rows have been read, the
objects in memory are the truth, with every change that has not been flushed yet. Asking again needs
no query and no flush, and the writes that share a commit share their statements too.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import BindParameter, bindparam, event
from sqlalchemy.orm.attributes import instance_state
from sqlmodel import Session, SQLModel, select

from storage.states import TurnStatus
from storage.tables import Turn

RowT = TypeVar("RowT", bound=SQLModel)

CONVERSATION_IDS: BindParameter[list[str]] = bindparam("conversation_ids", expanding=True)
TURN_IDS: BindParameter[list[int]] = bindparam("turn_ids", expanding=True)

_ROWS = "rows"  # the key in `Session.info`


@dataclass(frozen=True, slots=True)
class Subset(Generic[RowT]):
    """Some of a table's rows. `query` and `includes` have to say the same, in SQL and in Python."""

    table: type[RowT]
    query: Any
    includes: Callable[[RowT], bool]


def subset(
    table: type[RowT], *conditions: Any, includes: Callable[[RowT], bool] = lambda row: True
) -> Subset[RowT]:
    """The conditions name the rows' owners by `CONVERSATION_IDS`, by `TURN_IDS`, or by both."""
    return Subset(table, select(table).where(*conditions), includes)


class Loaded:
    def __init__(self, session: Session, locked: Collection[str]) -> None:
        """`locked` grows as the transaction takes its locks."""
        self._session = session
        self._locked = locked
        self._read: defaultdict[object, set[str | int]] = defaultdict(set)
        self._rows: defaultdict[tuple[type, str], list[Any]] = defaultdict(list)
        session.info[_ROWS] = self._rows

    def of_conversation(self, wanted: Subset[RowT], conversation_id: str) -> list[RowT]:
        """In no order."""
        if conversation_id not in self._locked:
            return self._query(wanted.query, [conversation_id])
        if conversation_id not in (read := self._read[wanted.query]):
            unread = [key for key in self._locked if key not in read]
            with self._session.no_autoflush:
                self._query(wanted.query, unread)
            read.update(unread)
        return [row for row in self._rows[wanted.table, conversation_id] if wanted.includes(row)]

    def of_turn(self, wanted: Subset[RowT], turn_id: int) -> list[RowT]:
        """In no order."""
        if (turn := self._session.get(Turn, turn_id)) is None:
            return []
        if turn.conversation_id not in self._locked:
            return self._query(wanted.query, [turn.conversation_id], [turn_id])
        self.read_for_turn(wanted.query, turn)
        rows = self._rows[wanted.table, turn.conversation_id]
        return [row for row in rows if row.turn_id == turn_id and wanted.includes(row)]

    def read_for_turn(self, query: Any, turn: Turn) -> None:
        """Run the query once for this turn, and for the other running turns along with it."""
        if turn.id not in (read := self._read[query]):
            others = (other for key in self._locked for other in self._rows[Turn, key])
            running = (other for other in others if other.status == TurnStatus.RUNNING)
            unread = {t.id: t.conversation_id for t in (turn, *running) if t.id not in read}
            with self._session.no_autoflush:
                self._query(query, list(unread.values()), list(unread))
            read.update(unread)

    def flush_changes(
        self, table: type[SQLModel], conversation_id: str, apart_from: object = None
    ) -> None:
        """Flush only if rows of this table have changed in this conversation."""
        if any(
            row is not apart_from and _is_changed(row) for row in self._rows[table, conversation_id]
        ):
            self._session.flush()

    def seen(self, table: type[RowT], conversation_id: str) -> list[RowT]:
        """Whatever has been read or added so far."""
        return self._rows[table, conversation_id]

    def forget(self, row: SQLModel) -> None:
        """It is being deleted."""
        if (owner := row.__dict__.get("conversation_id")) is not None:
            key = type(row), owner
            self._rows[key] = [other for other in self._rows[key] if other is not row]

    def forget_conversation(self, conversation_id: str) -> None:
        for key in [key for key in self._rows if key[1] == conversation_id]:
            del self._rows[key]

    def clear(self) -> None:
        """Drop the rows now, so that they need not wait for the garbage collector."""
        self._rows.clear()
        self._read.clear()

    def _query(
        self, query: Any, conversation_ids: list[str], turn_ids: Collection[int] = ()
    ) -> list[Any]:
        owners = {CONVERSATION_IDS.key: conversation_ids, TURN_IDS.key: turn_ids}
        return list(self._session.exec(query, params=owners).all())


def _is_changed(row: SQLModel) -> bool:
    """Whether it is new or different, and has not been flushed since."""
    state = instance_state(row)
    return state.modified or state.pending


@event.listens_for(Session, "loaded_as_persistent")
@event.listens_for(Session, "after_attach")
def _note(session: Session, row: SQLModel) -> None:
    """Remember a row under its conversation. It is called for every row that is read or added."""
    owner = row.__dict__.get("conversation_id")
    if owner is not None and (rows := session.info.get(_ROWS)) is not None:
        rows[type(row), owner].append(row)
