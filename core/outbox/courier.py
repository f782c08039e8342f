"""Works through one platform's outbox, each conversation in order and apart from the others."""

import logging
from collections.abc import Sequence
from functools import partial

from core import conversations
from core.model.context import Context
from core.model.conversation import in_room
from core.outbox import ledger
from core.outbox.delivery import Delivery, Trouble
from core.outbox.ledger import Owed, Progress
from core.outbox.pacing import Pacer
from core.ports.bridge import Closed, DeliveryError, RetryAfter
from core.workers import Workers, back_off
from storage.gathering import Gathered

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, ctx: Context, platform: str) -> None:
        self._ctx = ctx
        self._platform = platform
        self._pacer = Pacer(ctx.clock)
        self._troubles: dict[str, Trouble] = {}
        self._workers = Workers("outbox", ctx.clock, self._drain)
        self._next_owed = Gathered(self._read_owed)
        self._keep = Gathered(self._record)

    async def run(self) -> None:
        db = self._ctx.db
        owed = partial(db.read, partial(ledger.conversations_owed, self._platform))
        # Whoever ran the outbox before may have been cut off between a send and its record.
        for conversation_id in await owed():
            self._troubles.setdefault(conversation_id, Trouble()).unsure = True
        async with self._workers as workers:
            await workers.follow(db.signals, "outbox", owed, prefix=f"{self._platform} ")

    async def idle(self) -> None:
        await self._workers.idle()

    async def _drain(self, conversation_id: str) -> None:
        ctx = self._ctx
        trouble = self._troubles.setdefault(conversation_id, Trouble())
        while owed := await self._next_owed(conversation_id):
            try:
                await Delivery(ctx, self._platform, self._pacer, self._keep, owed, trouble).make()
                trouble.failures = 0
            except Closed as error:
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

    async def _read_owed(self, conversation_ids: Sequence[str]) -> Sequence[Owed | None]:
        return await self._ctx.db.read(partial(ledger.next_owed, conversation_ids))

    async def _record(self, made: Sequence[Progress]) -> Sequence[bool]:
        return await self._ctx.db.write(partial(ledger.record_all, self._ctx, made))
