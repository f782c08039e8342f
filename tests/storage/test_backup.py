"""Backing up and restoring, and the commands that read the database directly."""

import asyncio
import os
import stat
from unittest import mock

import pytest

from checkback.cli import data
from core.errors import Refused
from storage.backup import back_up, restore
from storage.engines import connected
from storage.errors import StorageError
from storage.opening import opened
from storage.tables import Setting, Wait
from tests.support.cast import check_in, done, waiting
from tests.support.postgres import ask
from tests.support.rows import everything
from tests.support.service import environment


@pytest.fixture
async def waiting_world(world):
    await world.start(check_in(600), waiting("Started."), done("Green."))
    await world.say("build it \0 🙂")
    return world


@pytest.fixture
def command_line(tmp_path, database_url, monkeypatch):
    settings = environment(tmp_path, CHECKBACK_DATABASE_URL=database_url, TZ="UTC")
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ, settings, clear=True):
        yield


async def test_restored_backup_has_every_row_and_carries_on_the_wait(waiting_world, tmp_path):
    world, backup = waiting_world, tmp_path / "kept" / "backup.db"
    back_up(world.database_url, backup)
    before = everything(world.database_url)
    assert [(p.name, stat.S_IMODE(p.stat().st_mode)) for p in backup.parent.iterdir()] == [
        ("backup.db", 0o600)
    ]
    await world.say("stop checking")
    await world.go_down()
    restore(world.database_url, backup)
    assert everything(world.database_url) == before
    await world.come_back()
    await world.skip(600)
    assert (world.last.post.text, world.last.pinged) == ("Green.", ["ada"])


async def test_backup_goes_into_either_database(waiting_world, tmp_path, postgres):
    back_up(waiting_world.database_url, tmp_path / "backup.db")
    for url in (f"sqlite:///{tmp_path}/new.db", postgres.create(empty=True)):
        restore(url, tmp_path / "backup.db")
        assert everything(url) == everything(waiting_world.database_url)


async def test_backup_during_writes_is_of_one_moment(db, database_url, tmp_path):
    def write_pair(tx):
        tx.add(Setting(key=str(tx.count(Setting))))
        tx.record("c1", "armed", "", 0)

    await db.write(write_pair)
    copying = asyncio.create_task(asyncio.to_thread(back_up, database_url, tmp_path / "backup.db"))
    while not copying.done():
        await db.write(write_pair)
    await copying
    rows = everything(f"sqlite:///{tmp_path}/backup.db")
    assert len(rows["setting"]) == len(rows["transition"]) > 0


def test_backup_overwrites_nothing(database_url, tmp_path):
    (tmp_path / "mine").write_text("mine")
    with pytest.raises(StorageError, match="exists already"):
        back_up(database_url, tmp_path / "mine")
    assert (tmp_path / "mine").read_text() == "mine"


async def test_bad_backup_is_refused_and_replaces_nothing(db, database_url, tmp_path):
    await db.write(lambda tx: tx.remember("key", "kept"))
    back_up(database_url, tmp_path / "whole")
    (tmp_path / "cut").write_bytes((tmp_path / "whole").read_bytes()[:20_000])
    (tmp_path / "text").write_text("Not a database. " * 100)
    (tmp_path / "empty").touch()
    with connected(f"sqlite:///{tmp_path}/whole", writer=True) as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    for name, why in {
        "missing": "no backup at",
        "cut": "malformed",
        "text": "not a database",
        "empty": "not a backup of Checkback",
        "whole": "newer Checkback",
    }.items():
        with pytest.raises(StorageError, match=why):
            restore(database_url, tmp_path / name)
    assert everything(database_url)["setting"] == [("key", "kept")]


async def test_restore_under_a_running_service_is_refused(database_url, tmp_path):
    back_up(database_url, tmp_path / "backup.db")
    async with opened(database_url, tmp_path) as db:
        if db.shared:
            ask(database_url, "INSERT INTO node VALUES ('n', 'h', extract(epoch FROM now()) + 600)")
        with pytest.raises(StorageError, match="running"):
            restore(database_url, tmp_path / "backup.db")


async def test_restore_command_saves_what_it_replaces(world, command_line, tmp_path, capsys):
    data.backup()
    [empty] = (tmp_path / "home" / "backups").iterdir()
    assert capsys.readouterr().out == f"{empty}\n"
    await world.start()
    await world.say("remind me in 10 minutes to stretch")
    await world.go_down()
    before = everything(world.database_url)
    data.restore(empty)
    [saved] = empty.parent.glob("before-restore-*")
    assert everything(world.database_url)["schedule"] == []
    assert everything(f"sqlite:///{saved}") == before


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_damaged_file_is_replaced_only_by_force(command_line, database_url, tmp_path):
    data.backup(str(tmp_path / "backup.db"))
    (tmp_path / "checkback.db").write_text("damaged " * 1000)
    with pytest.raises(Refused, match="--force"):
        data.restore(tmp_path / "backup.db")
    data.restore(tmp_path / "backup.db", force=True)
    assert everything(database_url)["message"] == []


async def test_why_tells_a_check_ins_life_with_the_service_down(
    waiting_world, command_line, capsys
):
    await waiting_world.skip(600)
    [wait] = await waiting_world.rows(Wait)
    await waiting_world.go_down()
    data.why(f" {wait.id.upper()}\n")
    what, whose, state, used, _, _, *steps = capsys.readouterr().out.splitlines()
    assert what == f"Check-in {wait.id}: the build"
    assert whose == f"For  Ada on chat ({wait.conversation_id})"
    assert state == f"Now  ended: {wait.ended_why}"
    assert used == "Used 1 turn, 100 tokens in, 10 out"
    assert [step.split()[3] for step in steps] == ["armed", "queued", "looking", "ended"]
    with pytest.raises(Refused, match="no check-in, job or schedule c123"):
        data.why("c123")
