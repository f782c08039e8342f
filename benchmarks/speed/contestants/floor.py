"""The least that does the same durable work, in plain sqlite3 on one thread.

A reminder is claimed, stored as a message and put in an outbox in one commit. It is then sent, and
marked as sent before the next in its conversation goes. Whatever is ready shares a commit.
"""

import asyncio
import sqlite3
import threading
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from benchmarks.speed.contestants import Deliver, Reminder, copy_rows, make_durable

_SCHEMA = """
CREATE TABLE timer (id INTEGER PRIMARY KEY, conversation, text, due_at, fired DEFAULT 0);
CREATE INDEX timer_due ON timer (due_at) WHERE fired = 0;
CREATE TABLE message (id INTEGER PRIMARY KEY, conversation, text, created_at);
CREATE INDEX message_conversation ON message (conversation);
CREATE TABLE outbox (message INTEGER PRIMARY KEY, sent DEFAULT 0);
CREATE INDEX outbox_owed ON outbox (message) WHERE sent = 0;
"""
_CLAIM = """
UPDATE timer SET fired = 1 WHERE id IN
(SELECT id FROM timer WHERE fired = 0 AND due_at <= ? ORDER BY due_at LIMIT 200)
RETURNING conversation, text
"""

_Request = tuple[Reminder, Future[None]]


class Floor:
    def __init__(self, database: Path, deliver: Deliver) -> None:
        self._database = database
        self._deliver = deliver
        self._requests: SimpleQueue[_Request] = SimpleQueue()
        self._owed: defaultdict[int, deque[tuple[int, str]]] = defaultdict(deque)

    async def arm(self, reminder: Reminder) -> None:
        stored: Future[None] = Future()
        self._requests.put((reminder, stored))
        await asyncio.wrap_future(stored)

    def multiply(self, times: int) -> None:
        changes = {"id": "NULL", "due_at": "due_at + copy"}
        copy_rows(self._database, "timer", "fired = 0", times, changes)

    def run(self) -> None:
        with closing(sqlite3.connect(self._database, timeout=60)) as db:
            make_durable(db)
            db.executescript(_SCHEMA)
            sent: list[int] = []
            while True:
                requests = self._take_requests(0 if sent else _until_next(db))
                with db:
                    db.executemany("UPDATE outbox SET sent = 1 WHERE message = ?", zip(sent))
                    db.executemany(
                        "INSERT INTO timer (conversation, text, due_at) VALUES (?, ?, ?)",
                        [(r.conversation, r.text, r.due_at) for r, _ in requests],
                    )
                    self._fire_due(db)
                for _, stored in requests:
                    stored.set_result(None)
                sent = [self._send(owed) for owed in self._owed.values() if owed]

    def _take_requests(self, timeout: float | None) -> list[_Request]:
        requests = []
        with suppress(Empty):
            requests.append(self._requests.get(timeout=timeout))
            while True:
                requests.append(self._requests.get_nowait())
        return requests

    def _fire_due(self, db: sqlite3.Connection) -> None:
        now = time.time()
        for conversation, text in db.execute(_CLAIM, (now,)).fetchall():
            (message,) = db.execute(
                "INSERT INTO message VALUES (NULL, ?, ?, ?) RETURNING id", (conversation, text, now)
            ).fetchone()
            db.execute("INSERT INTO outbox (message) VALUES (?)", (message,))
            self._owed[conversation].append((message, text))

    def _send(self, owed: deque[tuple[int, str]]) -> int:
        message, text = owed.popleft()
        self._deliver(text)
        return message


def _until_next(db: sqlite3.Connection) -> float | None:
    (soonest,) = db.execute("SELECT min(due_at) FROM timer WHERE fired = 0").fetchone()
    return None if soonest is None else max(0, soonest - time.time())


@asynccontextmanager
async def enter(folder: Path, deliver: Deliver) -> AsyncIterator[Floor]:
    floor = Floor(folder / "floor.db", deliver)
    threading.Thread(target=floor.run, daemon=True).start()
    yield floor
