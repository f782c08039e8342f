"""Connections to SQLite and PostgreSQL, set up for durability."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from storage.columns import from_json, to_json
from storage.errors import NoDatabase, StorageError, explained

LEASE = 8  # seconds for which a node may be silent before it loses all that it holds

# libpq would wait for minutes on a server that has vanished. The URL can override each.
_CLIENT_TIMEOUTS = {"connect_timeout": "5", "tcp_user_timeout": "10000", "keepalives_idle": "5"}
# A wait for a lock outlasts the transaction of a frozen node, which the server ends.
_SERVER_TIMEOUTS = (
    f"SET idle_in_transaction_session_timeout = '{LEASE}s'; SET lock_timeout = '{2 * LEASE}s'"
)


def parse(url: str | URL) -> URL:
    try:
        return make_url(url)
    except (ArgumentError, ValueError):
        raise StorageError("The database's URL is malformed.") from None


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def sqlite_file(url: str | URL) -> Path | None:
    """None for PostgreSQL."""
    parsed = parse(url)
    return Path(parsed.database or "").resolve() if parsed.get_backend_name() == "sqlite" else None


def open_engine(url: str | URL, *, writer: bool, node: str = "") -> Engine:
    """A reader's transaction sees one moment throughout, on either database."""
    if path := sqlite_file(url):
        return _open_sqlite(parse(url), path, writer)
    return _open_postgres(parse(url), writer, node)


@contextmanager
def connected(url: str | URL, *, writer: bool) -> Iterator[Connection]:
    """One transaction outside the service, however long it takes."""
    engine = open_engine(url, writer=writer)
    try:
        with explained(), engine.begin() as connection:
            lift_timeouts(connection)
            yield connection
    finally:
        engine.dispose()


def lift_timeouts(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        for limit in ("idle_in_transaction_session_timeout", "lock_timeout"):
            connection.exec_driver_sql(f"SET LOCAL {limit} = 0")


@contextmanager
def sole_user(path: Path) -> Iterator[None]:
    """Hold an SQLite file against other services. The kernel lets go however the process dies."""
    with explained():
        # A file of its own: closing any descriptor of the database would drop SQLite's locks.
        lock = os.open(f"{path}.lock", os.O_RDWR | os.O_CREAT | os.O_CLOEXEC, 0o600)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StorageError(f"Another Checkback is already running on {path}.") from None
        yield
    finally:
        os.close(lock)


def _open_sqlite(url: URL, path: Path, writer: bool) -> Engine:
    if not path.exists():
        if not writer:
            raise NoDatabase(f"There is no database at {path}.")
        with explained():
            path.touch(mode=0o600)  # SQLite gives its other files the same mode
    engine = create_engine(
        url, hide_parameters=True, json_serializer=to_json, json_deserializer=from_json
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # sqlite3 would begin too late, at the first write
        if writer:
            for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
                connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writer else "BEGIN")

    return engine


def _open_postgres(url: URL, writer: bool, node: str) -> Engine:
    if find_spec("psycopg") is None:
        raise StorageError("PostgreSQL needs psycopg: pip install 'checkback[postgres]'")
    ours = {"application_name": f"checkback {node}".strip(), "client_encoding": "utf8"}
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query={**_CLIENT_TIMEOUTS, **url.query, **ours}),
        isolation_level="READ COMMITTED" if writer else "REPEATABLE READ",
        pool_pre_ping=True,
        hide_parameters=True,
        json_serializer=to_json,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(_SERVER_TIMEOUTS)
        connection.commit()

    return engine
