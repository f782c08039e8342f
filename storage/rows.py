"""The base of every table."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from sqlmodel import SQLModel


class Row(SQLModel):
    model_config = SQLModel.model_config | {"defer_build": True}  # a table is never validated

    if not TYPE_CHECKING:  # which would otherwise stop checking each table's own arguments

        def __init__(self, **columns: Any) -> None:
            # SQLModel's takes 25 times as long, as it inspects each default's factory every time.
            constants, factories = _defaults(type(self))
            made = {name: make() for name, make in factories.items()}
            self.__dict__.update(constants | made | columns)

        __setattr__ = object.__setattr__  # SQLAlchemy still notices; pydantic has no need to


@cache
def _defaults(table: type[Row]) -> tuple[dict[str, Any], dict[str, Callable[[], Any]]]:
    optional = {name: f for name, f in table.model_fields.items() if not f.is_required()}
    return (
        {name: f.default for name, f in optional.items() if not f.default_factory},
        {
            name: cast(Callable[[], Any], f.default_factory)
            for name, f in optional.items()
            if f.default_factory
        },
    )
