"""DBOS, with a workflow of one step for each reminder, and one of several for each check-in.

DBOS looks at delayed workflows once a second, so only those that are far off are delayed. The
others are started at once and sleep durably, which is its most punctual way.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from dbos import DBOS, SetEnqueueOptions
from sqlalchemy import Engine, event

from benchmarks.speed.contestants import Deliver, Reminder, copy_rows, make_durable, news_of

_NEAR = 3600
_SECONDS_TO_ARM_ONE = 0.02


class Peer:
    def __init__(self, database: Path, deliver: Deliver) -> None:
        self._database = database
        event.listen(Engine, "connect", make_durable)
        url = f"sqlite:///{database}"
        DBOS(config={"name": "reminders", "system_database_url": url, "log_level": "ERROR"})

        @DBOS.step()
        async def post(text: str) -> None:
            deliver(text)

        @DBOS.workflow()
        async def remind(conversation: int, text: str, due_at: float) -> None:
            await DBOS.sleep_async(max(0, due_at - time.time()))
            await post(text)

        @DBOS.step()
        async def store(text: str) -> str:
            """DBOS stores what a step returns, so that stands for a table of our own."""
            return text

        @DBOS.workflow()
        async def check_in(number: int, due_at: float) -> None:
            await DBOS.sleep_async(max(0, due_at - time.time()))
            await store(f"Look at deployment {number}.")  # the prompt
            await store("3000 tokens in, 50 out")  # the model's answer
            if number % 2:
                with SetEnqueueOptions(delay_seconds=_NEAR):
                    await self._queue.enqueue_async(check_in, number, due_at + _NEAR)
                await store("3000 tokens in, 50 out")
            await post(await store(news_of(number)))

        self._remind, self._check_in = remind, check_in
        DBOS.launch()
        self._queue = DBOS.register_queue("reminders")

    async def arm(self, reminder: Reminder) -> None:
        arguments = (reminder.conversation, reminder.text, reminder.due_at)
        if (left := reminder.due_at - time.time()) < _NEAR:
            await DBOS.start_workflow_async(self._remind, *arguments)
        else:
            with SetEnqueueOptions(delay_seconds=left - _NEAR):
                await self._queue.enqueue_async(self._remind, *arguments)

    async def arm_check_ins(self, count: int) -> float:
        due_at = time.time() + count * _SECONDS_TO_ARM_ONE
        for number in range(count):
            await DBOS.start_workflow_async(self._check_in, number, due_at)
        return due_at

    def multiply(self, times: int) -> None:
        changes = {
            "workflow_uuid": "copy || '-' || workflow_uuid",
            "delay_until_epoch_ms": "delay_until_epoch_ms + copy * 1000",
        }
        copy_rows(self._database, "workflow_status", "status = 'DELAYED'", times, changes)


@asynccontextmanager
async def enter(folder: Path, deliver: Deliver) -> AsyncIterator[Peer]:
    try:
        yield await asyncio.to_thread(Peer, folder / "dbos.db", deliver)
    finally:
        DBOS.destroy()
