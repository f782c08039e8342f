"""Two nodes' transactions, meeting in the ways that could lose or repeat something."""

import asyncio
import threading
from contextlib import contextmanager

import psycopg
import pytest
from sqlalchemy import event
from sqlmodel import select

from storage.database import Database, StorageError
from storage.tables import ConversationRow, Event, Participant, Setting
from tests.support.postgres import ask
from tests.support.waiting import until


@pytest.fixture
async def nodes(database_url):
    nodes = Database(database_url), Database(database_url)

    def fill(tx):
        for name in "ab":
            tx.add(ConversationRow(id=name, platform="", address=name, created_at=0, updated_at=0))
        tx.session.flush()
        tx.add(Participant(conversation_id="a", agent_id="assistant"))

    await nodes[0].write(fill)
    yield nodes
    for node in nodes:
        await node.close()


class Meeting:
    """Holds each of two writers until both have come this far, on their first try."""

    def __init__(self):
        self._barrier = threading.Barrier(2, timeout=30)
        self._met = set()

    def __call__(self):
        if threading.get_ident() not in self._met:
            self._met.add(threading.get_ident())
            self._barrier.wait()


@contextmanager
def before_commit(db, act):
    event.listen(db.engine, "commit", act)
    yield
    event.remove(db.engine, "commit", act)


def count_in(*names, meet=lambda: None):
    def count(tx):
        for name in names:
            tx.lock(name).last_message += 1
            meet()

    return count


def counts(url):
    return [n for (n,) in ask(url, "SELECT last_message FROM conversation ORDER BY id")]


async def test_rows_read_before_the_lock_are_read_again_under_it(nodes):
    meet = Meeting()

    def spend(tx):
        participant, conversation = (
            tx.get(Participant, ("a", "assistant")),
            tx.get(ConversationRow, "a"),
        )
        meet()
        tx.lock("a")
        participant.check_ins_used += 1
        conversation.check_ins_used += 1
        return participant.check_ins_used, conversation.check_ins_used

    assert sorted(await asyncio.gather(*(node.write(spend) for node in nodes))) == [(1, 1), (2, 2)]


async def test_deadlock_is_tried_again(nodes, database_url):
    meet = Meeting()
    await asyncio.gather(
        nodes[0].write(count_in("a", "b", meet=meet)), nodes[1].write(count_in("b", "a", meet=meet))
    )
    assert counts(database_url) == [2, 2]


async def test_batches_in_opposite_orders_do_not_deadlock(nodes, database_url):
    meet, errors = Meeting(), []
    for node in nodes:
        event.listen(node.engine, "handle_error", lambda e: errors.append(e.original_exception))
    orders = zip(nodes, ("ab", "ba"), strict=True)
    await asyncio.gather(*(n.write(count_in(c, meet=meet)) for n, order in orders for c in order))
    assert counts(database_url) == [2, 2]
    assert {type(error) for error in errors} == {psycopg.errors.LockNotAvailable}


async def test_loser_of_a_race_for_a_key_sees_the_winners_row(nodes):
    meet = Meeting()

    def take(tx):
        free = tx.get(Setting, "key") is None
        meet()
        return free and bool(tx.add(Setting(key="key")))

    assert sorted(await asyncio.gather(*(node.write(take) for node in nodes))) == [False, True]


async def test_no_event_shows_before_one_with_a_lower_number(nodes, database_url):
    numbered, go_on = threading.Event(), threading.Event()
    waiting = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with before_commit(nodes[0], lambda _: (numbered.set(), go_on.wait(30))):
        slow = nodes[0].write(lambda tx: tx.emit("slow", {}, 0))
        await until(numbered.is_set)
        quick = nodes[1].write(lambda tx: tx.emit("quick", {}, 0))
        await until(lambda: quick.done() or ask(database_url, waiting))
        seen_meanwhile = ask(database_url, "SELECT type FROM event")
        go_on.set()
        await asyncio.gather(slow, quick)
    in_order = await nodes[0].read(lambda tx: tx.all(select(Event.type).order_by(Event.seq)))
    assert (seen_meanwhile, in_order) == ([], ["slow", "quick"])


async def test_commit_whose_answer_is_lost_is_not_repeated_and_still_signals(nodes, database_url):
    def commit_and_cut(connection):
        driver = connection.connection.driver_connection
        driver.commit()
        driver.close()

    def work(tx):
        count_in("a")(tx)
        tx.signal("queue", "a")

    db, heard = nodes[0], []
    with (
        before_commit(db, commit_and_cut),
        db.signals.calling("queue", heard.append),
        pytest.raises(StorageError),
    ):
        await db.write(work)
    assert (counts(database_url), heard) == ([1, 0], ["a"])


async def test_more_signals_than_fit_one_notice_all_reach_the_other_node(nodes):
    keys, heard = {f"google_chat v{number:011}" for number in range(1000)}, set()
    listening = asyncio.create_task(nodes[1].membership.keep("there"))
    await until(lambda: nodes[1].membership.living)
    with nodes[1].signals.calling("outbox", heard.add):
        await nodes[0].write(lambda tx: [tx.signal("outbox", key) for key in keys])
        await until(lambda: len(heard) == len(keys))
    listening.cancel()
    await asyncio.wait([listening])
    assert heard == keys
