"""Works through one platform's outbox, each conversation in order and apart from the others."""

import logging
from collections.abc import Sequence
from functools import partial

from core.actions import conversations
from core.model.context import Context
from core.model.conversation import write_in
from core.outbox import closed_places, records
from core.outbox.delivery import Attempts, Delivery
from core.outbox.pacing import Pacer
from core.outbox.records import Owed, Progress
from core.ports.bridge import Closed, DeliveryError, Gone, RetryAfter, TokenRefused
from core.workers import Workers, back_off
from storage.gathering import Gathered

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 15.0
_LONGEST_PAUSE_WHILE_CLOSED = 1800.0


class OutboxWorker:
    def __init__(self, ctx: Context, platform: str) -> None:
        self.refusal: str | None = None  # of the token, until a call succeeds
        self._ctx = ctx
        self._platform = platform
        self._pacer = Pacer(ctx.clock)
        self._attempts: dict[str, Attempts] = {}
        self._workers = Workers("outbox", ctx.clock, self._drain)
        self._next_owed = Gathered(self._read_owed)
        self._keep = Gathered(self._record)

    async def run(self) -> None:
        db = self._ctx.db
        owed = partial(db.read, lambda tx: tx.messages.conversations_owed(self._platform))
        # Whoever ran the outbox before may have been cut off between a send and its record.
        for conversation_id in await owed():
            self._attempts.setdefault(conversation_id, Attempts()).unsure = True
        async with self._workers as workers:
            await workers.follow(db.signals, "outbox", owed, prefix=f"{self._platform} ")

    async def idle(self) -> None:
        await self._workers.idle()

    async def _drain(self, conversation_id: str) -> None:
        ctx = self._ctx
        attempts = self._attempts.setdefault(conversation_id, Attempts())
        while owed := await self._next_owed(conversation_id):
            try:
                await Delivery(ctx, self._platform, self._pacer, self._keep, owed, attempts).make()
                attempts.failures, self.refusal = 0, None
            except DeliveryError as error:
                attempts.failures += 1
                attempts.outage = True
                await self._after_failure(owed, error, attempts.failures)
        del self._attempts[conversation_id]

    async def _after_failure(self, owed: Owed, error: DeliveryError, failures: int) -> None:
        if isinstance(error, Closed):
            await self._after_closure(owed, error, failures)
            return
        log.warning("A post to %s will be tried again: %s", self._platform, error)
        if isinstance(error, TokenRefused):
            self.refusal = str(error)
        if isinstance(error, RetryAfter) and error.seconds:
            self._pacer.pause(owed.place.channel, error.seconds)
        else:
            await self._ctx.clock.sleep(back_off(failures, _LONGEST_PAUSE))

    async def _after_closure(self, owed: Owed, error: Closed, failures: int) -> None:
        ctx, conversation_id = self._ctx, owed.message.conversation_id
        with ctx.db.signals.watching("reopen", conversation_id) as worth_a_try:
            if owed.closed_at is None or isinstance(error, Gone):
                log.warning("Conversation %s takes no posts: %s", conversation_id, error)
                await write_in(ctx, conversation_id, partial(conversations.close, cause=error))
            if isinstance(error, Gone):
                return
            closed_for = ctx.clock.now() - (owed.closed_at or ctx.clock.now())
            if closed_for >= closed_places.tell_after(ctx.rules):
                await closed_places.tell_elsewhere(ctx, conversation_id)
            longest = min(max(closed_for / 10, _LONGEST_PAUSE), _LONGEST_PAUSE_WHILE_CLOSED)
            await ctx.clock.wait(worth_a_try, back_off(failures, longest))

    async def _read_owed(self, conversation_ids: Sequence[str]) -> Sequence[Owed | None]:
        return await self._ctx.db.read(partial(records.next_owed, conversation_ids))

    async def _record(self, made: Sequence[Progress]) -> Sequence[bool]:
        return await self._ctx.db.write(partial(records.record_all, self._ctx, made))
