"""Bulk writes behave as ordinary ones do, also when the two are mixed."""

import pytest

from storage.tables import Setting


def stored(db):
    return db.read(lambda tx: tx.recall("key"))


def assign(value):
    return lambda tx, row: setattr(row, "value", value)


def update(value):
    return lambda tx, row: tx.session.update(row, value=value)


async def test_inserted_row_is_seen_by_the_next_query_and_can_then_be_changed(db):
    def work(tx):
        tx.session.insert(Setting(key="key", value="new"))
        tx.get(Setting, "key").value += " and changed"

    await db.write(work)
    assert await stored(db) == "new and changed"


@pytest.mark.parametrize("earlier", [assign("first"), update("first")])
@pytest.mark.parametrize("way", [assign, update])
@pytest.mark.parametrize("value", ["second", "old"])
async def test_last_change_wins(db, earlier, way, value):
    def work(tx):
        row = tx.get(Setting, "key")
        earlier(tx, row)
        way(value)(tx, row)

    await db.write(lambda tx: tx.remember("key", "old"))
    await db.write(work)
    assert await stored(db) == value


async def test_row_that_is_not_stored_yet_can_be_updated(db):
    await db.write(lambda tx: tx.session.update(tx.add(Setting(key="key")), value="updated"))
    assert await stored(db) == "updated"
