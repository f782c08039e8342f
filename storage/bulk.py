"""Writes that skip the ORM's bookkeeping for each row, which costs more than the database does."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from sqlalchemy import Insert, Update, bindparam, insert, update
from sqlalchemy.orm import class_mapper
from sqlalchemy.orm.attributes import set_committed_value
from sqlmodel import Session

from storage.rows import Row

Values = dict[str, Any]


class BulkSession(Session):
    """Such writes are part of the next flush, so every later query sees them."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._inserts: defaultdict[type[Row], list[Row]] = defaultdict(list)
        self._updates: dict[int, tuple[Row, Values]] = {}

    def insert(self, row: Row) -> None:
        """For a row with its key that nothing will change through this object again."""
        self._inserts[type(row)].append(row)

    def update(self, row: Row, **changes: Any) -> None:
        """For a row of this session."""
        for column, value in changes.items():
            set_committed_value(row, column, value)
        self._updates.setdefault(id(row), (row, {}))[1].update(changes)

    def flush(self, objects: Sequence[Any] | None = None) -> None:
        self._flush_updates()  # first, since whatever was assigned to the same column came later
        super().flush(objects)
        while self._inserts:
            table, rows = self._inserts.popitem()
            self.connection().execute(_inserting(table), [_columns(row) for row in rows])

    def _flush_updates(self) -> None:
        alike = defaultdict(list)
        for row, changes in self._updates.values():
            key = {f"key_{column}": getattr(row, column) for column in _key(type(row))}
            alike[type(row), *changes].append(changes | key)
        self._updates.clear()
        for (table, *_), values in alike.items():
            self.connection().execute(_updating(table), values)


def _columns(row: Row) -> Values:
    return {name: value for name, value in vars(row).items() if not name.startswith("_")}


@cache
def _key(table: type[Row]) -> list[str]:
    return [column.name for column in class_mapper(table).primary_key]


@cache
def _inserting(table: type[Row]) -> Insert:
    return insert(table)


@cache
def _updating(table: type[Row]) -> Update:
    key = class_mapper(table).primary_key
    return update(table).where(*(column == bindparam(f"key_{column.name}") for column in key))
