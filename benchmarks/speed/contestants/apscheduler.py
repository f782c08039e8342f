"""APScheduler with its SQLAlchemy store and no misfire limit."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path

from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler
from sqlalchemy import create_engine, event

from benchmarks.speed.contestants import Deliver, Reminder, copy_rows, make_durable

_listeners: list[Deliver] = []


def remind(conversation: int, text: str) -> None:
    """A stored job can only name a function of a module."""
    for deliver in _listeners:
        deliver(text)


class Peer:
    def __init__(self, database: Path) -> None:
        self._database = database
        engine = create_engine(f"sqlite:///{database}")
        event.listen(engine, "connect", make_durable)
        self.scheduler = BackgroundScheduler(
            jobstores={"default": SQLAlchemyJobStore(engine=engine)},
            job_defaults={"misfire_grace_time": None},
            timezone=UTC,
        )

    async def arm(self, reminder: Reminder) -> None:
        await asyncio.to_thread(
            self.scheduler.add_job,
            remind,
            "date",
            run_date=datetime.fromtimestamp(reminder.due_at, UTC),
            args=(reminder.conversation, reminder.text),
        )

    def multiply(self, times: int) -> None:
        changes = {"id": "copy || '-' || id", "next_run_time": "next_run_time + copy"}
        copy_rows(self._database, "apscheduler_jobs", "true", times, changes)


@asynccontextmanager
async def enter(folder: Path, deliver: Deliver) -> AsyncIterator[Peer]:
    _listeners.append(deliver)
    peer = Peer(folder / "apscheduler.db")
    peer.scheduler.start()
    try:
        yield peer
    finally:
        peer.scheduler.shutdown()
