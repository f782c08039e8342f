"""What the queries of several tables share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sqlalchemy import (
    ColumnElement,
    Executable,
    String,
    Table,
    Text,
    bindparam,
    cast,
    literal_column,
)
from sqlalchemy.orm import Mapped
from sqlmodel import SQLModel, col, func, select
from sqlmodel.sql.expression import Select

from storage.columns import to_json
from storage.tables import ConversationRow, PendingPing, Schedule, Wait

if TYPE_CHECKING:
    from storage.transaction import Transaction

TimerT = TypeVar("TimerT", Wait, Schedule, PendingPing)

_DUE_AT_ONCE = 200
_EXPIRED_AT_ONCE = 500


class Queries:
    def __init__(self, tx: "Transaction") -> None:
        self._tx = tx

    def _plain(self, query: Executable, **values: object) -> Sequence[Any]:
        """Run a query that gives plain values. It does not see changes that are not yet flushed."""
        return self._tx.session.connection().execute(query, values).all()

    def _expired(self, key: Mapped[Any], old: ColumnElement[bool], after: object) -> Sequence[Any]:
        """The next batch of keys for retention, which removes one batch to a transaction."""
        query = select(key).where(old).order_by(key).limit(_EXPIRED_AT_ONCE)
        return self._tx.all(query if after is None else query.where(key > after))


def table_of(table: type[SQLModel]) -> Table:
    """For statements that go past the ORM, which costs most of the time of a small query."""
    return SQLModel.metadata.tables[str(table.__tablename__)]


def fixed(value: str) -> ColumnElement[str]:
    """A value written into the SQL itself, without which no partial index on it can be used."""
    return literal_column("'{}'".format(value.replace("'", "''")), String)


def is_followed_by(table: type[Wait | Schedule], person_id: str) -> ColumnElement[bool]:
    """Few rows have followers, and an index holds just those."""
    listed = col(table.followers)
    return listed.is_not(None) & cast(listed, Text).contains(to_json(person_id), autoescape=True)


class Timers(Generic[TimerT]):
    """The rows of a table that are waiting for the moment in one of its columns."""

    def __init__(
        self, table: type[TimerT], moment: Mapped[Any], waiting: ColumnElement[bool]
    ) -> None:
        due = waiting & (moment <= bindparam("until"))
        self._backlog = select(func.count(), func.min(moment)).where(due)
        self.soonest_query = select(func.min(moment)).where(waiting)
        owners = select(ConversationRow).join(table).where(due).order_by(moment)
        self._owners = owners.limit(_DUE_AT_ONCE).with_for_update(
            of=ConversationRow, skip_locked=True
        )
        # An expression, so that the planner uses the index of times and not that of conversations.
        ours = col(table.conversation_id).concat("").in_(bindparam("locked"))
        self._rows: Any = select(table).where(due, ours).order_by(moment).limit(_DUE_AT_ONCE)

    def soonest(self, tx: "Transaction") -> float | None:
        moment: float | None = tx.all(self.soonest_query)[0]
        return moment

    def measure_due(self, tx: "Transaction", until: float) -> tuple[int, float | None]:
        """How many are due, and since when the first has been."""
        return tx.session.exec(self._backlog, params={"until": until}).one()

    def lock_due(self, tx: "Transaction", until: float) -> list[tuple[ConversationRow, TimerT]]:
        """The soonest of those whose conversations no other node has locked."""
        locked = tx.take(self._owners, until=until)
        rows = tx.all(self._rows, until=until, locked=list(locked)) if locked else ()
        return [(locked[row.conversation_id], row) for row in rows]


class Soonest:
    """The soonest moment of each of several `Timers`, in one query."""

    def __init__(self, *timers: Timers[Any]) -> None:
        self._timers = timers
        self._query = Select[Any](*(each.soonest_query.scalar_subquery() for each in timers))

    def read(self, tx: "Transaction") -> dict[Timers[Any], float]:
        """Those with nothing waiting are left out."""
        moments = zip(self._timers, tx.session.connection().execute(self._query).one(), strict=True)
        return {each: moment for each, moment in moments if moment is not None}
