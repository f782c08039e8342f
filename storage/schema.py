"""Bringing a database up to the schema that this version declares."""

from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Column, Connection, Engine, MetaData, String, Table, insert, inspect, select

from storage.columns import declare_for_postgresql
from storage.engines import lift_timeouts
from storage.errors import NoDatabase, StorageError, explained
from storage.postgres import has_living_nodes, take_turns
from storage.tables import Row

MIGRATIONS = Path(__file__).with_name("migrations")

# Alembic's own table, declared here because Alembic is slow to import.
VERSION = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def revisions() -> list[str]:
    """Oldest first. A migration's file name begins with its revision."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def revision_of(connection: Connection) -> str | None:
    """None for a database that holds nothing of ours."""
    if not inspect(connection).has_table(VERSION.name):
        return None
    revision: str | None = connection.scalar(select(VERSION))
    if revision and revision not in revisions():
        raise StorageError(
            f"The database is from a newer Checkback: its schema is {revision}, and this version "
            f"knows up to {revisions()[-1]}. Upgrade Checkback, or restore a backup."
        )
    return revision


def require_revision(connection: Connection) -> str:
    if revision := revision_of(connection):
        return revision
    raise NoDatabase("The database holds nothing of Checkback's.")


def migrate(engine: Engine, back_up: Callable[[str], object] = lambda revision: None) -> None:
    """All of it happens or none. `back_up` is called before an older schema is changed."""
    with explained():
        with engine.begin() as connection:
            if revision_of(connection) == revisions()[-1]:
                return
        with engine.connect() as connection:
            # SQLite alters a table by dropping it, which foreign keys would refuse.
            if engine.dialect.name == "sqlite":
                connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
                connection.detach()
            with connection.begin():
                lift_timeouts(connection)
                take_turns(connection, "schema")
                _bring_up(connection, back_up)


def create(connection: Connection, revision: str) -> None:
    """Make the tables of that revision in an empty database."""
    if revision != revisions()[-1]:
        upgrade(connection, revision)
        return
    if connection.dialect.name == "postgresql":
        declare_for_postgresql(Row.metadata)
    Row.metadata.create_all(connection, checkfirst=False)
    VERSION.create(connection, checkfirst=True)
    connection.execute(insert(VERSION).values(version_num=revision))


def upgrade(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def _bring_up(connection: Connection, back_up: Callable[[str], object]) -> None:
    found, latest = revision_of(connection), revisions()[-1]
    if found is None:
        create(connection, latest)
    elif found != latest:
        if has_living_nodes(connection):
            raise StorageError("Nodes of an older Checkback are running. Stop them all first.")
        back_up(found)
        upgrade(connection, latest)
