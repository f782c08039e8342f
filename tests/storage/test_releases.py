"""Every version opens the database of every earlier one whole. Never edit those files."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from core.api import conversations, costs
from storage.backup import restore
from storage.schema import revisions
from storage.tables import Wait
from tests.support.cast import Shown, done
from tests.support.rows import everything

RELEASES = sorted(Path(__file__).with_name("releases").glob("????.sql"))
FORMER_NAMES = {"wait": "check_in", "participant": "seat", "handled_event": "receipt"}


def test_this_version_has_been_recorded():
    assert RELEASES[-1].stem == revisions()[-1], "run: python -m tests.storage.releases.record"


@pytest.mark.parametrize("dump", RELEASES, ids=lambda dump: dump.stem)
async def test_database_opens_whole_and_its_waits_carry_on(dump, world, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript(dump.read_text(encoding="utf-8"))
        tables = {name for (name,) in old.execute("SELECT name FROM sqlite_master")}
        restore(world.database_url, tmp_path / "old.db")
        for table, rows in everything(world.database_url).items():
            table = table if table in tables else FORMER_NAMES.get(table)
            if table:
                assert len(rows) == old.execute(f"SELECT count(*) FROM {table}").fetchone()[0] > 0
        (posts,) = old.execute("SELECT count(*) FROM message").fetchone()
    world.chat.shown += [Shown("", "", None, [], 0, deleted=True) for _ in range(posts)]
    await world.start(done("Deployed."))
    used = (await costs.show_usage(world.ctx, costs.Scope())).total
    assert (used.tokens_in, used.tokens_out, used.cost) == (300, 30, None)
    search = conversations.Search(q="STRÉTCH", messages=True)
    (found,) = (await conversations.search(world.ctx, search)).conversations
    assert "stretch" in found.match.pieces
    assert await world.waited_on() == ["the deploy"]
    await world.skip(600)
    assert (world.last.post.text, world.last.pinged) == ("Deployed.", ["ada"])
    assert await world.rows(Wait, Wait.status != "ended") == []
    await world.skip(7200)
    assert (world.last.post.text, world.last.pinged) == ("⏰ stretch 🙂", ["ben"])
