"""Column types and ids that behave alike on SQLite and PostgreSQL."""

import json
import re
import secrets
from dataclasses import asdict
from enum import StrEnum
from typing import Any, cast

import pydantic_core
from sqlalchemy import (
    JSON,
    BigInteger,
    CheckConstraint,
    Dialect,
    Index,
    Integer,
    MetaData,
    Text,
    TypeDecorator,
    text,
)
from sqlmodel import Field

from storage.states import Stopped

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_DECODER = json.JSONDecoder()
_ID_LETTERS = bytes.maketrans(bytes(range(256)), b"0123456789abcdefghjkmnpqrstvwxyz" * 8)

# Only a column declared INTEGER numbers itself in SQLite, where it has 64 bits anyway.
Serial = BigInteger().with_variant(Integer, "sqlite")


class Prose(TypeDecorator[str]):
    """Text from outside. PostgreSQL refuses NUL, and neither database takes half a surrogate."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _UNSTORABLE.sub("\ufffd", value)


# One instance serves most columns, because SQLAlchemy makes a class for each instance.
_PROSE = cast(type, Prose())


class Choice(TypeDecorator[StrEnum]):
    """A member of an enum, stored as its value."""

    impl = Text
    cache_ok = True

    def __init__(self, choices: type[StrEnum]) -> None:
        super().__init__()
        self.choices = choices

    def process_result_value(self, value: str | None, dialect: Dialect) -> StrEnum | None:
        return None if value is None else self.choices(value)


class StoppedJson(TypeDecorator[Stopped]):
    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: Stopped | None, dialect: Dialect) -> Any:
        return asdict(value or Stopped())

    def process_result_value(self, value: Any, dialect: Dialect) -> Stopped:
        return Stopped(value["everything"], tuple(value["ids"]), tuple(value["subjects"]))


def to_json(value: object) -> str:
    """NaN and Infinity, which a model can send but JSON does not have, become words."""
    try:
        return pydantic_core.to_json(value, inf_nan_mode="strings").decode()
    except ValueError:  # half a surrogate, which only an escape can hold
        return json.dumps(json.loads(json.dumps(value), parse_constant=str))


def from_json(stored: str) -> Any:
    return _DECODER.raw_decode(stored)[0]  # `loads` spends most of its time on white space


def prose(default: str | None = "") -> Any:
    return Field(default=default, sa_type=_PROSE)


def json_list() -> Any:
    """Changes in place are not noticed: assign a new list."""
    return Field(default=[], sa_type=JSON)


def json_object() -> Any:
    """Changes in place are not noticed: assign a new dict."""
    return Field(default={}, sa_type=JSON)


def json_or_null() -> Any:
    """None is stored as NULL, so that an index can leave it out."""
    return Field(default=None, sa_type=cast(type, JSON(none_as_null=True)))


def choice(choices: type[StrEnum], default: Any = ...) -> Any:
    return Field(default=default, sa_type=cast(type, Choice(choices)))


def one_of(table: str, column: str, choices: type[StrEnum]) -> CheckConstraint:
    values = ", ".join(f"'{member}'" for member in choices)
    return CheckConstraint(f"{column} IN ({values})", name=f"{table}_{column}")


def set_while(table: str, column: str, status: StrEnum) -> CheckConstraint:
    """The column has a value in this status, and in no other."""
    same = f"({column} IS NOT NULL) = (status = '{status}')"
    return CheckConstraint(same, name=f"{table}_{column}_while_{status}")


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(name, *columns, unique=unique, sqlite_where=text(where))


def declare_for_postgresql(metadata: MetaData) -> None:
    """Give each partial index the same condition on PostgreSQL as on SQLite.

    This is a step of its own because it imports PostgreSQL's dialect, which a service on SQLite
    does not need to load.
    """
    for table in metadata.tables.values():
        for index in table.indexes:
            if (where := index.dialect_kwargs.get("sqlite_where")) is not None:
                index.dialect_kwargs["postgresql_where"] = where


def new_id(prefix: str) -> str:
    """55 random bits behind a letter that tells what the id names."""
    return prefix + secrets.token_bytes(11).translate(_ID_LETTERS).decode()
