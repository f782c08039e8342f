"""A fault gives a clear error, loses nothing that was acknowledged, and heals by itself."""

import asyncio
import logging
import sqlite3
from contextlib import closing, contextmanager

import pytest

from core.ports.bridge import RetryAfter
from storage.errors import StorageError
from storage.tables import Job, Message, Turn
from tests.support.cast import check_in, done, job, waiting
from tests.support.waiting import until
from tests.support.world import THREAD

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


@pytest.fixture
def locked(world, tmp_path):
    """Another program holds the file."""
    world.database_url += "?timeout=0.01"

    @contextmanager
    def locked():
        with closing(sqlite3.connect(tmp_path / "checkback.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            yield

    return locked


def limit_disk(world, pages):
    """SQLite then fails as it does on a full disk."""
    with world.ctx.db.engine.connect() as connection:
        connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")


def forget_keys(world):
    """Like Telegram, the chat can no longer find a post that it has."""
    for shown in world.chat.shown:
        shown.key = ""


@on_sqlite
async def test_full_disk_refuses_a_message_until_there_is_room(world):
    await world.start("Read.")
    limit_disk(world, 1)
    with pytest.raises(StorageError, match="disk is full"):
        await world.say("long " * 10_000)
    assert "disk is full" in world.engine.faults["database"]
    assert await world.rows(Message) == []
    limit_disk(world, 10**6)
    await world.skip(1)
    assert world.engine.faults == {}
    await world.say("long " * 10_000)
    assert world.last.text == "Read."


@on_sqlite
async def test_what_comes_due_while_the_file_is_locked_fires_once_after(world, locked):
    await world.start(check_in(60), waiting("Started."), done("Green."))
    await world.say("build it")
    await world.say("remind me in 60 seconds to stretch")
    with locked():
        await world.skip(60)
        await world.live_through(20)
        assert world.engine.faults == {
            "database": "The database is unavailable: database is locked"
        }
    await world.live_through(2)
    assert [post.post.text for post in world.posts()[2:]] == ["⏰ stretch", "Green."]
    assert world.engine.faults == {}


@on_sqlite
async def test_send_that_could_not_be_recorded_is_not_repeated(world, locked):
    await world.start("one\ftwo")
    world.chat.after_send.append(answered := asyncio.Event())
    await world.say("hello")
    forget_keys(world)
    with locked():
        answered.set()
        await world.live_through(10)
    await world.live_through(2)
    assert [post.text for post in world.posts()] == ["one", "two"]


@on_sqlite
async def test_turn_whose_end_could_not_be_stored_is_played_again(world, locked):
    await world.start(thinking := asyncio.Event(), "Lost.", "Hello.")
    await world.say("hello")
    with locked():
        thinking.set()
        await world.settle()
    await world.live_through(2)
    assert [post.text for post in world.posts()] == ["Hello."]


@on_sqlite
async def test_engine_outlives_a_database_error_at_its_start(world, locked):
    await world.start(asyncio.Event(), "Hello.")
    await world.say("hello")
    await world.go_down()
    world.prepare()
    with locked():
        await world.run()
        assert "locked" in world.engine.faults["database"]
    await world.live_through(2)
    assert world.last.text == "Hello."


@on_postgres
async def test_restart_of_postgres_loses_and_repeats_nothing(world, postgres):
    await world.start("one", thinking := asyncio.Event(), "two")
    await world.say("remind me in 60 seconds to stretch")
    world.chat.failing[THREAD.address] = RetryAfter("503")
    await world.say("1")
    await world.say("2")
    await asyncio.to_thread(postgres.stop)
    try:
        world.chat.failing.clear()
        await until(lambda: "database" in world.engine.faults)
        with pytest.raises(StorageError, match="unavailable"):
            await world.say("lost")
    finally:
        await asyncio.to_thread(postgres.start)
    await until(lambda: not world.ctx.db.membership.fault)
    thinking.set()
    await world.expect("two")
    await world.skip(60)
    assert [post.post.text for post in world.posts()[1:]] == ["one", "two", "⏰ stretch"]
    assert (world.engine.faults, len(world.agent.runs)) == ({}, 2)


async def test_clock_that_jumps_either_way_is_named_and_a_reminder_fires_once(world):
    await world.start()
    await world.say("remind me in 10 minutes to stretch")
    world.clock.jump(-3600)
    await world.skip(600)
    assert "jumped back" in world.engine.faults["clock"]
    assert world.posts("⏰ stretch") == []
    world.clock.jump(7200)
    await world.skip(1)
    assert "jumped forward" in world.engine.faults["clock"]
    assert "Late" in world.last.text
    world.clock.jump(-7200)
    assert "jumped back" in world.engine.faults["clock"]
    await world.skip(7200)
    assert (len(world.posts("⏰ stretch")), world.engine.faults) == (1, {})


async def test_task_that_dies_is_restarted_and_shows_for_a_minute(world, monkeypatch):
    await world.start()
    await world.say("remind me in 60 seconds to stretch")
    with monkeypatch.context() as broken:
        broken.setattr("core.schedules.firing.fire", lambda *_: 1 / 0)
        broken.setattr(logging.getLogger("core.workers"), "disabled", True)
        await world.skip(60)
    await world.skip(1)
    assert world.engine.faults == {"timers": "division by zero"}
    assert world.last.post.text == "⏰ stretch"
    await world.skip(60)
    assert world.engine.faults == {}


async def test_drain_lets_owed_posts_out_and_leaves_a_turn_for_the_next_start(world):
    await world.start("one", "two", asyncio.Event(), "three")
    world.chat.after_send.append(answered := asyncio.Event())
    for text in "123":
        await world.say(text)
    draining = asyncio.create_task(world.engine.drain())
    await world.settle()
    answered.set()
    await draining
    assert [post.text for post in world.posts()] == ["one", "two"]
    forget_keys(world)
    await world.crash()
    assert [post.text for post in world.posts()] == ["one", "two", "three"]
    assert await world.rows(Turn, Turn.status != "done") == []


@on_sqlite
async def test_job_is_followed_after_its_machine_was_renamed(world):
    command = "until [ -e go ]; do sleep 0.05; done"
    script = [job(command), check_in(600), waiting("Started."), done("Green.")]
    await world.start(*script, approvals="auto")
    await world.say("build it")
    await until(lambda: world.rows(Job, Job.launched))
    world.host = "renamed"
    await world.crash()
    (world.folder / "go").touch()
    assert (await world.expect("Green.")).pinged == ["ada"]
