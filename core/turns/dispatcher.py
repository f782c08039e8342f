"""Runs each conversation's queue, one turn at a time."""

import asyncio
from functools import partial

from sqlmodel import select

from core.context import Context
from core.lanes import Lanes
from core.room import Room, in_room
from core.turns import claiming, playing, queue
from storage.tables import Conversation, Turn
from storage.transaction import fixed


class Dispatcher:
    def __init__(self, ctx: Context, caught_up: asyncio.Event) -> None:
        self._ctx = ctx
        self._caught_up = caught_up
        self._slots = asyncio.Semaphore(ctx.rules.max_concurrent_turns)

    async def run(self) -> None:
        db = self._ctx.db
        waiting = select(Turn.conversation_id).where(Turn.status == fixed("queued")).distinct()
        ours = select(Turn.conversation_id).where(
            Turn.status == fixed("running"), Turn.node == self._ctx.node
        )

        async def wake_all() -> None:
            for conversation_id in await db.read(lambda tx: [*tx.all(waiting), *tx.all(ours)]):
                lanes.wake(conversation_id)

        async with Lanes("conversation", self._ctx.clock, self._drain) as lanes:
            with db.signals.calling("queue", lanes.wake):
                if not self._caught_up.is_set():
                    await wake_all()
                    await self._caught_up.wait()
                await wake_all()
                await asyncio.Future()

    async def _drain(self, conversation_id: str) -> None:
        while True:
            async with self._slots:
                claim = partial(self._claim, people_only=not self._caught_up.is_set())
                turn, conversation = await in_room(self._ctx, conversation_id, claim)
                if turn is None:
                    return
                await playing.play(self._ctx, turn, conversation)

    def _claim(self, room: Room, people_only: bool) -> tuple[Turn | None, Conversation]:
        # Only this lane plays this node's turns here, so one that is still marked as running was
        # dropped when the database failed.
        dropped = queue.running(room.tx, room.id)
        if dropped and dropped.node == self._ctx.node:
            dropped.status = "queued"
        return claiming.claim(room, people_only=people_only), room.conversation
