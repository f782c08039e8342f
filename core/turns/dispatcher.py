"""Runs each conversation's queue, one turn at a time."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from sqlmodel import select

from core.model.context import Context
from core.model.conversation import Room, in_room
from core.turns import claiming, playing, queue
from core.turns.briefing import stored_file
from core.workers import Workers
from storage.tables import Conversation, Turn
from storage.transaction import Transaction, fixed

_HEAD_START = 3.0  # for the node that has a turn's files


class Dispatcher:
    def __init__(self, ctx: Context, caught_up: asyncio.Event) -> None:
        self._ctx = ctx
        self._caught_up = caught_up
        self._slots = asyncio.Semaphore(ctx.rules.max_concurrent_turns)

    async def run(self) -> None:
        db = self._ctx.db
        async with Workers("conversation", self._ctx.clock, self._drain) as workers:
            await workers.follow(db.signals, "queue", partial(db.read, self._with_work))

    def _with_work(self, tx: Transaction) -> list[str]:
        waiting = select(Turn.conversation_id).where(Turn.status == fixed("queued")).distinct()
        ours = select(Turn.conversation_id).where(
            Turn.status == fixed("running"), Turn.node == self._ctx.node
        )
        return [*tx.all(waiting), *tx.all(ours)]

    async def _drain(self, conversation_id: str) -> None:
        ctx = self._ctx
        while ctx.attends(conversation_id):
            if ctx.db.shared and await ctx.db.read(partial(self._lacks_files, conversation_id)):
                await ctx.clock.sleep(_HEAD_START)
            async with self._slots:
                claim = partial(self._claim, people_only=not self._caught_up.is_set())
                turn, conversation = await in_room(ctx, conversation_id, claim)
                if turn is None:
                    return
                await playing.play(ctx, turn, conversation)

    def _lacks_files(self, conversation_id: str, tx: Transaction) -> bool:
        files = (file for turn in queue.queued(tx, conversation_id)[:1] for file in turn.files)
        return not all(stored_file(self._ctx, file).path.exists() for file in files)

    def _claim(self, room: Room, people_only: bool) -> tuple[Turn | None, Conversation]:
        # Only this lane plays this node's turns here, so one that is still marked as running was
        # dropped when the database failed.
        dropped = queue.running(room.tx, room.id)
        if dropped and dropped.node == self._ctx.node:
            dropped.status = "queued"
        with _only_known_agents(room):
            return claiming.claim(room, people_only=people_only), room.conversation


@contextmanager
def _only_known_agents(room: Room) -> Iterator[None]:
    """An embedded service passes over the turns of agents that only `checkback serve` has."""
    waiting = [] if room.ctx.attended is None else queue.queued(room.tx, room.id)
    foreign = [turn for turn in waiting if turn.agent_id not in room.ctx.agents]
    for turn in foreign:
        turn.status = "noted"
    yield
    for turn in foreign:
        turn.status = "queued"
