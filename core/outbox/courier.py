"""Works through one platform's outbox, each conversation in order and apart from the others."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial

from core import conversations
from core.context import Context
from core.lanes import Lanes, back_off
from core.outbox import ledger
from core.outbox.delivery import Delivery, Trouble
from core.outbox.pacing import Pacer
from core.room import in_room
from core.seams.bridge import DeliveryError, Gone, RetryAfter

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, ctx: Context, platform: str) -> None:
        self._ctx = ctx
        self._platform = platform
        self._pacer = Pacer(ctx.clock)
        self._troubles: dict[str, Trouble] = {}

    async def run(self) -> None:
        early: set[str] = set()
        wake: Callable[[str], None] = early.add

        def on_signal(key: str) -> None:
            platform, _, conversation_id = key.partition(" ")
            if platform == self._platform:
                wake(conversation_id)

        async with Lanes("outbox", self._ctx.clock, self._drain) as lanes:
            with self._ctx.db.signals.calling("outbox", on_signal):
                left = await self._ctx.db.read(
                    lambda tx: ledger.conversations_owed(tx, self._platform)
                )
                self._troubles = {owed: Trouble(unsure=True) for owed in left}
                wake = lanes.wake
                for conversation_id in {*left, *early}:
                    wake(conversation_id)
                await asyncio.Future()

    async def _drain(self, conversation_id: str) -> None:
        ctx = self._ctx
        trouble = self._troubles.setdefault(conversation_id, Trouble())
        while owed := await ctx.db.read(partial(ledger.next_owed, conversation_id)):
            try:
                await Delivery(ctx, self._platform, self._pacer, owed, trouble).make()
                trouble.failures = 0
            except Gone as error:
                log.warning("Conversation %s is gone: %s", conversation_id, error)
                await in_room(ctx, conversation_id, partial(conversations.lose, why=str(error)))
            except DeliveryError as error:
                log.warning("A post to %s will be tried again: %s", self._platform, error)
                trouble.failures += 1
                trouble.outage = True
                if isinstance(error, RetryAfter) and error.seconds:
                    self._pacer.pause(owed.place.channel, error.seconds)
                else:
                    await ctx.clock.sleep(back_off(trouble.failures, longest=15))
        del self._troubles[conversation_id]
