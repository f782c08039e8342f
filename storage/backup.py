"""Backups. Each is one SQLite file, whichever database it was taken from or goes into."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, MetaData, func, insert, select
from sqlmodel import Session

from storage import schema
from storage.engines import connected, open_engine, sole_user, sqlite_file, sqlite_url
from storage.errors import StorageError, explained
from storage.postgres import has_living_nodes, take_turns
from storage.tables import RESTORED_AT, Node, Row, Setting, UploadRow

_ROWS_AT_ONCE, _UPLOADS_AT_ONCE = 1000, 1


def dated(folder: Path, occasion: str) -> Path:
    """A name that no file in `folder` has."""
    stem = f"{occasion}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.db" for n in count(1))
    return next(path for path in paths if not path.exists())


def back_up(url: str, destination: Path) -> None:
    """Copy the database as it is at one moment. The service can go on writing meanwhile."""
    if destination.exists():
        raise StorageError(f"{destination} exists already.")
    with explained(), connected(url, writer=False) as source:
        revision = schema.require_revision(source)
        destination.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _draft(destination.parent) as draft:
            if path := sqlite_file(url):
                _copy_file(path, draft)
            else:
                with connected(sqlite_url(draft), writer=True) as target:
                    schema.create(target, revision)
                    _copy_rows(source, target)
            _publish(draft, destination)


def restore(url: str, source: Path, save_first: Callable[[], None] = lambda: None) -> None:
    """Replace all that the database holds. No service may be running on it.

    `save_first` is called once nothing else stands in the way.
    """
    if not source.is_file():
        raise StorageError(f"There is no backup at {source}.")
    path = sqlite_file(url)
    with explained(), _draft(path.parent if path else None) as draft:
        _prepare(source, draft)
        if path:
            with sole_user(path):
                save_first()
                for leftover in ("-wal", "-shm"):
                    Path(f"{path}{leftover}").unlink(missing_ok=True)
                _publish(draft, path)
        else:
            with (
                connected(sqlite_url(draft), writer=False) as rows,
                connected(url, writer=True) as target,
            ):
                _require_no_nodes(target)
                save_first()
                _replace(rows, target)


@contextmanager
def _draft(folder: Path | None) -> Iterator[Path]:
    with TemporaryDirectory(prefix=".checkback-", dir=folder) as private:
        draft = Path(private, "draft.db")
        draft.touch(mode=0o600)
        yield draft


def _publish(draft: Path, destination: Path) -> None:
    with closing(sqlite3.connect(draft)) as file:
        file.execute("PRAGMA journal_mode=DELETE")  # one file, which opens in a read-only folder
    draft.replace(destination)
    folder = os.open(destination.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _copy_file(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def _prepare(source: Path, draft: Path) -> None:
    """Check the backup and bring it up to this version, before anything is replaced."""
    try:
        _copy_file(source, draft)
        with closing(sqlite3.connect(draft)) as file:
            (verdict,) = file.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise StorageError(f"{source} cannot be restored: {' '.join(verdict.split())}")
    with connected(sqlite_url(draft), writer=False) as connection:
        if schema.revision_of(connection) is None:
            raise StorageError(f"{source} is not a backup of Checkback.")
    engine = open_engine(sqlite_url(draft), writer=True)
    try:
        schema.migrate(engine)
        with Session(engine) as session, session.begin():
            session.merge(Setting(key=RESTORED_AT, value=str(time.time())))
    finally:
        engine.dispose()


def _require_no_nodes(target: Connection) -> None:
    take_turns(target, "schema")
    if Node.__tablename__ in _tables(target).tables and has_living_nodes(target):
        raise StorageError("Checkback is running on this database. Stop every node first.")


def _replace(rows: Connection, target: Connection) -> None:
    ours = Row.metadata
    ours.drop_all(target)
    schema.VERSION.drop(target, checkfirst=True)
    schema.create(target, schema.revisions()[-1])
    _copy_rows(rows, target)
    for table in ours.sorted_tables:
        if (serial := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.max(serial))))


def _copy_rows(source: Connection, target: Connection) -> None:
    """Copy the rows. The tables are read from the databases, whose schema may be an older one."""
    old, new = _tables(source), _tables(target)
    for table in new.sorted_tables:
        if table.name in old.tables and table.name not in (schema.VERSION.name, Node.__tablename__):
            most = _UPLOADS_AT_ONCE if table.name == UploadRow.__tablename__ else _ROWS_AT_ONCE
            everything = select(old.tables[table.name]).execution_options(yield_per=most)
            for rows in source.execute(everything).mappings().partitions(most):
                target.execute(insert(table), [dict(row) for row in rows])


def _tables(connection: Connection) -> MetaData:
    tables = MetaData()
    tables.reflect(connection)
    return tables
