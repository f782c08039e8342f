"""The base of every table."""

from copy import copy
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlmodel import SQLModel


class Row(SQLModel):
    """A table is never validated, so its rows skip the work that SQLModel does for pydantic."""

    model_config = SQLModel.model_config | {"defer_build": True}

    if not TYPE_CHECKING:  # mypy would take these to mean that a row has any attribute
        __setattr__ = object.__setattr__

        def __init__(self, **values: Any) -> None:
            # A new row is inserted whole, so SQLAlchemy need not hear of each value as a change.
            every, containers = _defaults(type(self))
            self.__dict__.update(every, **{name: copy(empty) for name, empty in containers.items()})
            self.__dict__.update(values)


@cache
def _defaults(table: type[Row]) -> tuple[dict[str, Any], dict[str, Any]]:
    """All of them, and then the lists and dicts, of which each row needs its own."""
    fields = table.model_fields.items()
    every = {name: field.default for name, field in fields if not field.is_required()}
    return every, {name: value for name, value in every.items() if isinstance(value, list | dict)}
