"""Group commit, and what a failure leaves behind."""

import asyncio
import stat
import subprocess
import sys

import pytest

from storage import engines
from storage.errors import StorageError
from storage.opening import opened
from storage.tables import Setting, Wait


def remember(key):
    return lambda tx: tx.remember(key, "kept")


async def test_write_that_raises_keeps_nothing_and_costs_its_batch_nothing(db):
    def fail(tx):
        tx.remember("bad", "kept")
        tx.session.flush()
        raise ValueError("no")

    writes = [remember("a"), fail, remember("b"), remember("c")]
    results = await asyncio.gather(*map(db.write, writes), return_exceptions=True)
    assert [repr(result) for result in results] == ["None", "ValueError('no')", "None", "None"]
    kept = await db.read(lambda tx: [key for key in ("a", "bad", "b", "c") if tx.recall(key)])
    assert (kept, db.fault) == (["a", "b", "c"], None)


async def test_signal_follows_a_commit_and_never_a_rollback(db):
    def signal_and_fail(tx):
        tx.signal("jobs", "lost")
        raise ValueError

    heard = []
    with db.signals.calling("jobs", heard.append):
        with pytest.raises(ValueError):
            await db.write(signal_and_fail)
        await db.write(lambda tx: tx.signal("jobs", "kept"))
    assert heard == ["kept"]


async def test_read_sees_one_moment_throughout(db):
    loop = asyncio.get_running_loop()

    async def write():
        await db.write(remember("a"))

    def count_twice(tx):
        before = tx.count(Setting)
        asyncio.run_coroutine_threadsafe(write(), loop).result()
        return before, tx.count(Setting)

    assert await db.read(count_twice) == (0, 0)


async def test_id_with_a_nul_names_nothing(db):
    assert await db.write(lambda tx: (tx.lock("v\0"), tx.get(Wait, "c\0"))) == (None, None)


async def refusal(url, tmp_path):
    with pytest.raises(StorageError) as refused:
        async with opened(url, tmp_path / "backups"):
            pass
    assert "\n" not in str(refused.value)
    return str(refused.value)


async def test_new_file_and_its_companions_are_private(tmp_path):
    async with opened(f"sqlite:///{tmp_path}/new.db", tmp_path) as db:
        await db.write(remember("a"))
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    assert modes == dict.fromkeys(["new.db", "new.db-wal", "new.db-shm", "new.db.lock"], 0o600)


async def test_second_service_on_a_file_is_refused_by_any_name(tmp_path, sqlite_url):
    (tmp_path / "link.db").symlink_to(tmp_path / "checkback.db")
    async with opened(sqlite_url, tmp_path):
        assert "already running" in await refusal(f"sqlite:///{tmp_path}/link.db", tmp_path)


async def test_child_process_does_not_keep_the_file_taken(tmp_path, sqlite_url):
    async with opened(sqlite_url, tmp_path):
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, close_fds=False)
    with child:
        async with opened(sqlite_url, tmp_path) as db:
            assert await db.read(lambda tx: tx.count(Setting)) == 0


async def test_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Not a database. " * 100)
    assert "file is not a database" in await refusal(f"sqlite:///{notes}", tmp_path)
    assert notes.read_text() == "Not a database. " * 100


async def test_missing_folder_is_named(tmp_path):
    assert f"{tmp_path}/no/a.db" in await refusal(f"sqlite:///{tmp_path}/no/a.db", tmp_path)


async def test_unreachable_database_is_named_without_the_password(tmp_path, postgres_url):
    url = postgres_url.replace("postgresql://checkback", "postgres://checkback:hunter2") + "_none"
    why = await refusal(url, tmp_path)
    assert "does not exist" in why
    assert "hunter2" not in why


async def test_malformed_url_is_not_repeated(tmp_path):
    why = await refusal("postgresql://me:hunter2@127.0.0.1:port/db", tmp_path)
    assert why == "The database's URL is malformed."


async def test_missing_driver_says_what_to_install(tmp_path, postgres_url, monkeypatch):
    monkeypatch.setattr(engines, "find_spec", lambda name: None)
    assert "checkback[postgres]" in await refusal(postgres_url, tmp_path)


def test_new_and_current_databases_open_without_alembic_or_psycopg(tmp_path):
    program = """if True:
        import sys
        from storage.database import Database
        from storage.schema import migrate
        for _ in range(2):
            migrate(Database(sys.argv[1]).engine)
        print({"alembic", "psycopg"} & set(sys.modules))"""
    command = [sys.executable, "-I", "-c", program, f"sqlite:///{tmp_path}/new.db"]
    assert subprocess.check_output(command, text=True) == "set()\n"


def test_new_rows_share_no_list_or_dict():
    first, second = (Wait(id=key) for key in "ab")
    first.probe["url"] = "https://example.com"
    assert (second.probe, Wait().probe) == ({}, {})
