"""A database that schema 0001 left in the middle of everything is migrated in place, and goes on.

Commit 4340e7e wrote `0001-busy.sql`, with a limit of one automatic turn and a thread for each
state. Three turns were running: `finding`, `stopped` and `approval`.
"""

import asyncio
import json
import os
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import MetaData, func, insert, select

from core.ports.bridge import Button, Place, Post
from runners.jobs.host import LocalJobHost
from storage import schema
from storage.engines import connected
from storage.tables import Job, Schedule, Wait
from tests.support.cast import ScriptedAgent, Shown, check_in, done, waiting
from tests.support.clock import FakeClock
from tests.support.world import World

DUMP = Path(__file__).with_name("0001-busy.sql")
STOPPED_AT = 1_791_908_461.0
SUBJECTS = ("think hard", "migrate it")  # of the running turns that wait for no approval


class AgentForEachTurn:
    """The turns that were cut off all begin again at once, so each needs a script of its own."""

    def __init__(self, clock):
        self.scripts = defaultdict(lambda: ScriptedAgent(clock))
        self.gates = {words: asyncio.Event() for words in SUBJECTS}
        for words, gate in self.gates.items():
            self.scripts[words].will(gate)

    def will(self, *steps):
        self.scripts[None].will(*steps)

    def goes_on(self, words, *steps):
        self.scripts[words].will(*steps)
        self.gates.pop(words).set()

    def run(self, run):
        return self.scripts[next((w for w in self.gates if w in run.prompt), None)].run(run)


def copy_as_schema_0001(source_url, target_url):
    with connected(source_url, writer=False) as old, connected(target_url, writer=True) as new:
        schema.upgrade(new, "0001")
        theirs, ours = MetaData(), MetaData()
        theirs.reflect(old)
        ours.reflect(new)
        for table in ours.sorted_tables:
            rows = old.execute(select(theirs.tables[table.name])).mappings().all()
            if rows and table.name != schema.VERSION.name:
                new.execute(insert(table), [dict(row) for row in rows])
            if (serial := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, serial.name)
                new.execute(select(func.setval(sequence, func.max(serial))))


def posts_in_chat(old):
    """Each in the place that its ref names, with the buttons that the old version gave it."""
    sent = old.execute(
        "SELECT receipts, address, text, card, buttons FROM message "
        "JOIN conversation ON id = conversation_id WHERE receipts <> '[]'"
    )
    posts = {}
    for parts, address, text, card, buttons in sent:
        post = Post(text, footer=card, buttons=tuple(Button(*b) for b in json.loads(buttons)))
        posts[int(json.loads(parts)[0][0])] = Shown(address, "", post, [], 0)
    return [posts[ref] for ref in range(len(posts))]


class Home(World):
    def _key(self):
        return f"later-{super()._key()}"  # or it would pass for an event that is handled

    def thread(self, name):
        return self.posts(place=Place(name, "channel"))

    async def say_in(self, name, words):
        await self.say(words, place=Place(name, "channel"))

    async def press_old(self, name, label):
        return await self.press(label, action=self.old_buttons[name, label])

    def assert_last(self, name, text, pinged=("ada",)):
        last = self.thread(name)[-1]
        assert (text in last.post.text, last.pinged) == (True, list(pinged)), last.text

    async def wait_on(self, subject):
        return (
            await self.rows(Wait, Wait.waiting_on == subject, Wait.status != "ended") or [None]
        )[0]


@pytest.fixture(params=["sqlite", "postgres"])
async def home(request, tmp_path, caplog):
    url = f"sqlite:///{tmp_path / 'checkback.db'}"
    with closing(sqlite3.connect(tmp_path / "checkback.db")) as old:
        old.executescript(DUMP.read_text(encoding="utf-8"))
        posts = posts_in_chat(old)
        job_id, command = old.execute("SELECT id, command FROM job").fetchone()
    if request.param == "postgres":
        source, url = url, request.getfixturevalue("postgres").create(empty=True)
        copy_as_schema_0001(source, url)
    home = Home(tmp_path, url)
    home.clock = home.chat.clock = FakeClock(STOPPED_AT)
    home.agent, home.chat.shown = AgentForEachTurn(home.clock), posts
    home.old_buttons = {(p.address, label): a for p in posts for label, a in p.buttons.items()}
    await LocalJobHost(tmp_path / "jobs").launch(job_id, command, tmp_path, {"PATH": os.defpath})
    try:
        await home.start(agents=[home.model_agent("assistant")])
        yield home
    finally:
        (tmp_path / "go").touch()
        await home.go_down()
    assert [r.getMessage() for r in caplog.get_records("call") if r.levelname == "ERROR"] == []


async def test_waits_carry_on_and_their_buttons_work(home):
    will = home.agent.will
    assert (len(home.posts()), home.pings) == (20, [])

    assert "Snoozed the deploy" in await home.press_old("armed", "Snooze")
    will(done("Deployed."))
    await home.press_old("armed", "Check now")
    home.assert_last("armed", "Deployed.")

    assert (await home.wait_on("the import")).pause_reason == "turn_limit"
    will("Going on.", done("Imported."))
    await home.say_in("held", "go on")
    home.assert_last("held", "Imported.")

    assert (await home.wait_on("the backup")).pause_reason == "question"
    will("That one, then.", done("Backed up."))
    await home.say_in("put-off", "the second")
    home.assert_last("put-off", "Backed up.")

    will(check_in(60, "the render"), waiting("At frame 90."))
    await home.press_old("failed", "Retry")
    assert (await home.wait_on("the render")).status == "armed"
    await home.press("Cancel")
    home.assert_last("failed", "Stopped checking on the render", pinged=())

    will(done("Built."))
    (home.folder / "go").touch()
    await home.expect("Built.")
    home.assert_last("job", "Built.")
    assert [job.exit_code for job in await home.rows(Job)] == [0]

    will(done("It came."))
    (home.folder / "later.txt").touch()
    await home.press_old("watch", "Check now")
    await home.expect("It came.")
    home.assert_last("watch", "It came.")

    assert "result is on its way" in await home.press_old("finding", "Snooze")
    will("NO_REPLY")
    home.agent.goes_on("think hard", "Thought.")
    await home.settle()
    home.assert_last("finding", "exists")

    assert await home.rows(Wait, Wait.status != "ended") == []
    assert not any("Check now" in post.buttons or "Retry" in post.buttons for post in home.posts())


async def test_turns_and_schedules_carry_on_and_their_buttons_work(home):
    home.agent.goes_on("migrate it", check_in(60, "the migration"), waiting("Migrating."))
    await home.settle()
    assert await home.wait_on("the migration") is None
    assert "told to stop checking" in home.thread("stopped")[-1].text

    home.agent.will("Started.", done("It is clean."))
    await home.press_old("approval", "Approve")
    await home.expect("It is clean.")
    assert [job.exit_code for job in await home.rows(Job, Job.command == "echo cleaned")] == [0]

    await home.press_old("reminder", "Cancel")
    home.assert_last("reminder", "Stopped the reminder “drink”", pinged=())
    await home.press_old("reminder", "Snooze")

    [digest] = await home.rows(Schedule, Schedule.kind == "work")
    assert digest.pause_reason == "turn_limit"
    home.agent.will("Going on.", done("Another digest."))
    await home.say_in("schedule", "go on")
    await home.skip(600)
    assert "Another digest." in home.thread("schedule")[-1].text
    home.assert_last("reminder", "⏰ stretch")
