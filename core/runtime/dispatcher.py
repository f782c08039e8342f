"""Runs each conversation's queue, one turn at a time."""

import asyncio
from functools import partial

from core.inbound.pieces import HOLD
from core.model import turn_queue
from core.model.context import Context
from core.model.conversation import Conversation, write_in
from core.turns import claiming
from core.turns.running import run_turn
from core.turns.slots import Slot
from core.workers import Workers
from storage.states import Cause
from storage.tables import Turn


class Scope:
    """Which turns this service runs: all of them."""

    def follow(self, conversation_id: str) -> None:
        """A client has begun to follow this conversation."""

    def has_conversation(self, conversation_id: str) -> bool:
        return True

    def has_agent(self, agent_id: str) -> bool:
        return True


class Dispatcher:
    def __init__(self, ctx: Context, caught_up: asyncio.Event, scope: Scope) -> None:
        self._ctx = ctx
        self._caught_up = caught_up
        self._scope = scope
        self._slots = asyncio.Semaphore(ctx.rules.max_concurrent_turns)

    async def run(self) -> None:
        ctx = self._ctx
        with_work = partial(ctx.db.read, lambda tx: tx.turns.conversations_with_work(ctx.node))
        async with Workers("conversation", ctx.clock, self._drain) as workers:
            await workers.follow(ctx.db.signals, "queue", with_work)

    async def _drain(self, conversation_id: str) -> None:
        ctx = self._ctx
        while self._scope.has_conversation(conversation_id):
            async with Slot(self._slots) as slot:
                match await write_in(ctx, conversation_id, self._claim):
                    case claiming.Claimed() as claimed:
                        await run_turn(ctx, claimed, slot)
                        return  # if more is queued, the turn's end has signalled it
                    case float(seconds):
                        slot.give_back()
                        await ctx.clock.sleep(seconds)
                    case _:
                        return

    def _claim(self, here: Conversation) -> claiming.Claimed | float | None:
        """The next turn, or else the seconds to wait for the rest of its message, or None."""
        # Only this worker runs this node's turns here, so one that is still marked as running was
        # dropped when the database failed.
        dropped = turn_queue.running(here)
        if dropped and dropped.node == self._ctx.node:
            turn_queue.requeue(here, dropped)
        first = next(iter(turn_queue.queued(here)), None)
        if first is None or (first.cause != Cause.PERSON and not self._caught_up.is_set()):
            # The bridges are still catching up, and may yet bring a stop for this turn.
            return None
        left = (first.not_before or 0.0) - here.now
        if 0 < left <= HOLD:  # a longer time means that the clock went back
            return left
        return claiming.claim(here, self._may_run)

    def _may_run(self, turn: Turn) -> bool:
        """Whether this service may run the turn now.

        It is asked of every queued turn, since any can be next if a budget holds the first back.
        """
        is_safe = turn.cause == Cause.PERSON or self._caught_up.is_set()
        return is_safe and self._scope.has_agent(turn.agent_id)
