"""Migrations: they arrive at the declared schema, run once, and follow a backup."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, update

from storage import schema
from storage.backup import back_up, restore
from storage.engines import connected, open_engine
from storage.errors import StorageError
from storage.opening import opened
from storage.tables import Row
from tests.support.postgres import ask
from tests.support.rows import everything

NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{latest}"

def upgrade():
    op.create_table("later", sa.Column("id", sa.Integer, primary_key=True))
    with op.batch_alter_table("conversation") as table:
        table.alter_column("title", nullable=True)
    {ending}
"""


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Makes this a later version, with one more migration."""

    def release(ending=""):
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
        source = NEXT_MIGRATION.format(latest=schema.revisions()[-1], ending=ending)
        (folder / "versions" / "9000_later.py").write_text(source)
        monkeypatch.setattr(schema, "MIGRATIONS", folder)

    return release


@pytest.fixture
async def used_url(world):
    await world.start()
    await world.say("remind me in 10 minutes to stretch")
    await world.go_down()
    return world.database_url


def definition(url):
    with connected(url, writer=False) as connection:
        look = inspect(connection)
        return {
            table: (
                {c["name"]: (str(c["type"]), c["nullable"]) for c in look.get_columns(table)},
                {
                    index["name"]: (
                        index["column_names"],
                        index["unique"],
                        [str(option) for option in index.get("dialect_options", {}).values()],
                    )
                    for index in look.get_indexes(table)
                },
                {check["name"]: check["sqltext"] for check in look.get_check_constraints(table)},
            )
            for table in look.get_table_names()
        }


async def start(url, tmp_path):
    async with opened(url, tmp_path / "backups"):
        pass


def test_migrations_arrive_at_the_declared_schema(empty_url, database_url):
    with connected(empty_url, writer=True) as connection:
        schema.upgrade(connection, "head")
        assert schema.revision_of(connection) == schema.revisions()[-1]
        assert compare_metadata(MigrationContext.configure(connection), Row.metadata) == []
    # Alembic compares neither the conditions of indexes nor CHECK constraints.
    assert definition(empty_url) == definition(database_url)
    *_, checks = definition(empty_url)["wait"]
    assert "model_outage" in checks["wait_pause_reason"]


async def test_migration_follows_a_backup_and_keeps_every_row(used_url, tmp_path, release):
    before = everything(used_url)
    release()
    await start(used_url, tmp_path)
    await start(used_url, tmp_path)
    [backup] = (tmp_path / "backups").iterdir()
    assert "later" in definition(used_url)
    assert "later" not in definition(f"sqlite:///{backup}")
    assert everything(used_url) == everything(f"sqlite:///{backup}") == before


async def test_migration_that_fails_changes_nothing(database_url, tmp_path, release):
    before = definition(database_url)
    release("op.execute('SELECT * FROM nowhere')")
    with pytest.raises(StorageError, match="nowhere"):
        await start(database_url, tmp_path)
    assert definition(database_url) == before


async def test_database_from_a_newer_version_is_refused(database_url, tmp_path):
    with connected(database_url, writer=True) as connection:
        connection.execute(update(schema.VERSION).values(version_num="9999"))
    with pytest.raises(StorageError, match=r"^The database is from a newer Checkback: .*9999.*$"):
        await start(database_url, tmp_path)


async def test_older_backup_is_migrated_as_it_is_restored(used_url, tmp_path, release):
    await asyncio.to_thread(back_up, used_url, tmp_path / "old.db")
    release()
    restore(f"sqlite:///{tmp_path}/new.db", tmp_path / "old.db")
    assert "later" in definition(f"sqlite:///{tmp_path}/new.db")
    assert everything(f"sqlite:///{tmp_path}/new.db") == everything(used_url)


def test_nodes_that_start_together_create_and_migrate_once(postgres, release):
    url, backups = postgres.create(empty=True), []

    def start_node(_):
        engine = open_engine(url, writer=True)
        schema.migrate(engine, backups.append)
        engine.dispose()

    with ThreadPoolExecutor(3) as nodes:
        list(nodes.map(start_node, range(3)))
        first = schema.revisions()[-1]
        release()
        list(nodes.map(start_node, range(3)))
    assert backups == [first]


async def test_schema_is_not_changed_under_a_running_node(postgres_url, tmp_path, release):
    ask(postgres_url, "INSERT INTO node VALUES ('n1', 'there', extract(epoch FROM now()) + 600)")
    release()
    with pytest.raises(StorageError, match="Stop them all"):
        await start(postgres_url, tmp_path)
