"""Rows that are read once must be what a query would give, whatever has changed since."""

import asyncio
import random

from sqlmodel import select

from storage.states import AskKind, AskStatus, Cause, EndReason, TurnStatus, WaitStatus
from storage.tables import Ask, ConversationRow, Step, Turn, Wait

CONVERSATIONS = ["a", "b", "c"]
OWNER = {"agent_id": "assistant", "requester_id": "chat:ada", "operator": False}


async def add_conversations(db):
    def add(tx):
        for key in CONVERSATIONS:
            tx.add(
                ConversationRow(id=key, platform="chat", address=key, created_at=0, updated_at=0)
            )

    await db.write(add)


def add_turn(tx, key, status=TurnStatus.QUEUED):
    turn = Turn(conversation_id=key, cause=Cause.PERSON, status=status, created_at=0, **OWNER)
    tx.turns.add(turn)
    return turn


def change(tx, key, chance, number):
    running, queued = tx.turns.running_in(key), tx.turns.queued_in(key)
    open_waits, open_asks = tx.waits.open_in(key), tx.asks.open_in(key)
    match chance.randrange(9):
        case 0:
            add_turn(tx, key)
        case 1 if queued and not running:
            turn = chance.choice(queued)
            tx.turns.make_way_for(turn)
            turn.status = TurnStatus.RUNNING
        case 2 if running:
            running.status = chance.choice([TurnStatus.FAILED, TurnStatus.QUEUED])
        case 3 if failed := tx.turns.latest_failed(key):  # it comes by another query
            failed.status = TurnStatus.QUEUED
        case 4:
            times = {"due_at": chance.random(), "created_at": 0, "armed_at": 0}
            tx.add(Wait(id=f"w{number}", conversation_id=key, kind="check_in", **times, **OWNER))
        case 5 if open_waits:
            open_waits[0].status, open_waits[0].end_reason = WaitStatus.ENDED, EndReason.DONE
        case 6 if running:
            tx.add(Step(conversation_id=key, turn_id=running.id, tool=f"tool {number}"))
        case 7 if running:
            asked = {"kind": AskKind.QUESTION, "message_number": number, "expires_at": 0}
            tx.add(Ask(id=f"q{number}", conversation_id=key, turn_id=running.id, **asked))
        case 8 if open_asks:
            open_asks[0].status = AskStatus.LAPSED


def answers(tx, key, turn_ids):
    return (
        [turn.id for turn in filter(None, [tx.turns.running_in(key)])],
        sorted(turn.id for turn in tx.turns.queued_in(key)),
        [wait.id for wait in tx.waits.open_in(key)],
        [asked.id for asked in tx.asks.open_in(key)],
        [[step.tool for step in tx.steps.of_turn(turn_id)] for turn_id in turn_ids],
        [[asked.id for asked in tx.asks.of_turn(turn_id)] for turn_id in turn_ids],
    )


async def test_locked_conversation_gives_what_a_reader_finds_after_the_commit(db):
    await add_conversations(db)
    found_something = set()
    for seed in range(25):
        turns = await db.read(lambda tx: tx.all(select(Turn)))
        theirs = {key: [t.id for t in turns if t.conversation_id == key] for key in CONVERSATIONS}

        def work(tx, seed=seed, theirs=theirs):
            chance = random.Random(seed)
            for number in range(seed * 20, seed * 20 + 20):
                key = chance.choice(CONVERSATIONS)
                tx.lock(key)
                change(tx, key, chance, number)
            tx.lock_all(CONVERSATIONS)
            return [answers(tx, key, ids) for key, ids in theirs.items()]

        in_memory = await db.write(work)
        stored = await db.read(lambda tx, by=theirs: [answers(tx, *each) for each in by.items()])
        assert in_memory == stored
        found_something |= {n for each in stored for n, rows in enumerate(each) if any(rows)}
    assert found_something == set(range(6))


async def test_earlier_turn_can_start_in_the_commit_that_ends_a_later_one(db):
    await add_conversations(db)
    earlier, _ = await db.write(
        lambda tx: (add_turn(tx, "a"), add_turn(tx, "a", TurnStatus.RUNNING))
    )

    def swap(tx):
        (queued,) = tx.turns.queued_in("a")
        tx.turns.running_in("a").status = TurnStatus.DONE
        tx.turns.make_way_for(queued)
        queued.status = TurnStatus.RUNNING

    await db.write(swap, locks="a")
    assert (await db.read(lambda tx: tx.turns.running_in("a"))).id == earlier.id


async def test_rows_asked_for_together_reach_their_own_callers(db):
    await add_conversations(db)
    found = await asyncio.gather(*(db.get(ConversationRow, key) for key in "cxac"))
    assert [row and row.id for row in found] == ["c", None, "a", "c"]
