"""The statements by which nodes tell each other things and keep out of each other's way."""

import json
from collections.abc import Collection

from sqlalchemy import Connection, text

from storage.signals import Signal

CHANNEL = "checkback"
NOW = "extract(epoch FROM clock_timestamp())::float8"

_SIGNALS_PER_NOTICE = 100  # a payload has to stay under 8000 bytes


def lock_key(name: str) -> str:
    """SQL for an advisory lock's key, given SQL for its name."""
    return f"hashtextextended('checkback ' || {name}, 0)"


def take_turns(connection: Connection, name: str) -> None:
    """Take the named lock until the transaction ends. SQLite has one writer, and needs none."""
    if connection.dialect.name == "postgresql":
        lock = f"SELECT pg_advisory_xact_lock({lock_key('CAST(:name AS text)')})"
        connection.execute(text(lock), {"name": name})


def notify(connection: Connection, node: str, signals: Collection[Signal]) -> None:
    """The other nodes get these if, and once, the transaction commits."""
    listed = list(signals)
    for start in range(0, len(listed), _SIGNALS_PER_NOTICE):
        payload = json.dumps([node, listed[start : start + _SIGNALS_PER_NOTICE]])
        connection.execute(text(f"SELECT pg_notify('{CHANNEL}', :payload)"), {"payload": payload})


def signals_for(node: str, payload: str) -> list[Signal]:
    """The signals in a notification, or none if this node sent it and so has had them already."""
    sender, signals = json.loads(payload)
    return [] if sender == node else [(topic, key) for topic, key in signals]


def has_living_nodes(connection: Connection) -> bool:
    living = text(f"SELECT 1 FROM node WHERE lease_until > {NOW}")
    return connection.dialect.name == "postgresql" and bool(connection.execute(living).first())
