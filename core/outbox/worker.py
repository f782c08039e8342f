"""Works through one platform's outbox, each conversation in order and apart from the others."""

import logging
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any, TypeVar

from core.actions import conversations
from core.model.context import Context
from core.model.conversation import write_in
from core.outbox import closed_places, records
from core.outbox.delivery import Attempts, Delivery, Failure
from core.outbox.pacing import Pacer, SavedPace
from core.outbox.records import Owed, Progress
from core.ports.bridge import Call, Closed, DeliveryError, Gone, Place, RetryAfter, TokenRefused
from core.tasks import until_first
from core.workers import Workers, back_off
from storage.gathering import Gathered
from storage.transaction import Transaction

log = logging.getLogger(__name__)

T = TypeVar("T")

_LONGEST_PAUSE = 15.0
_LONGEST_PAUSE_WHILE_CLOSED = 1800.0


class OutboxWorker:
    def __init__(self, ctx: Context, platform: str) -> None:
        self.refusal: str | None = None  # of the token, until a call succeeds
        self._ctx = ctx
        self._platform = platform
        self._pacer = Pacer(ctx.clock, ctx.bridges[platform].windows)
        self._pace_key = f"pace of {platform}"
        self._saved_changes = 0
        self._attempts: dict[str, Attempts] = {}
        self._workers = Workers("outbox", ctx.clock, self._drain)
        self._next_owed = Gathered(self._read_owed)
        self._next_edit = Gathered(self._read_edits)
        self._keep = Gathered(self._record)

    @property
    def failure(self) -> Failure | None:
        """That of the open place where deliveries have been failing the longest."""
        return min(filter(None, (each.failure for each in self._attempts.values())), default=None)

    async def run(self) -> None:
        db = self._ctx.db
        owed = partial(db.read, partial(records.places_owed, self._platform))
        # Whoever ran the outbox before may have been cut off between a send and its record.
        in_doubt = await owed()
        for conversation_id in in_doubt:
            self._attempts.setdefault(conversation_id, Attempts()).unsure = True
        await self._resume_pace(list(in_doubt.values()))
        try:
            async with self._workers as workers:
                await workers.follow(db.signals, "outbox", owed, prefix=f"{self._platform} ")
        finally:
            for attempts in self._attempts.values():  # another node may take over
                attempts.failure = None

    async def idle(self) -> None:
        await self._workers.idle()

    async def _drain(self, conversation_id: str) -> None:
        attempts = self._attempts.setdefault(conversation_id, Attempts())
        while owed := await self._next_owed(conversation_id):
            if owed.is_edit:
                await self._edit_in_turn(owed, attempts)
            else:
                await self._deliver(owed, attempts)
        del self._attempts[conversation_id]

    async def _edit_in_turn(self, owed: Owed, attempts: Attempts) -> None:
        call = Call.DELETE if owed.message.deleted else Call.EDIT
        at_once = self._pacer.try_turn_to_edit(owed.place, call)
        if not at_once:
            its_turn = self._pacer.wait_turn_to_edit(owed.place, call)
            if not await self._unless_a_post_comes(owed, its_turn):
                return
        edit: Owed | None = owed
        # After a wait the text may have changed. And a card that was just edited lets others by.
        if not at_once or owed.message.number <= attempts.last_edited:
            edit = await self._next_edit((owed.message.conversation_id, attempts.last_edited))
        if edit:
            await self._deliver(edit, attempts, granted=call)

    async def _unless_a_post_comes(self, edit: Owed, wait: Coroutine[Any, Any, None]) -> bool:
        """Whether the wait was sat out. It ends early if the conversation is owed a new post."""
        conversation_id = edit.message.conversation_id

        async def post_comes() -> bool:
            signals = self._ctx.db.signals
            with signals.watching("outbox", f"{self._platform} {conversation_id}") as changed:
                while (owed := await self._next_owed(conversation_id)) and owed.is_edit:
                    await changed.wait()
                    changed.clear()
            return True

        return not await until_first(wait, post_comes())

    async def _deliver(self, owed: Owed, attempts: Attempts, granted: Call | None = None) -> None:
        ctx, platform = self._ctx, self._platform
        try:
            await Delivery(ctx, platform, self._pacer, self._keep, owed, attempts, granted).make()
            attempts.failures, attempts.failure, self.refusal = 0, None, None
            if owed.is_edit:
                attempts.last_edited = owed.message.number
        except DeliveryError as error:
            attempts.failures += 1
            attempts.outage = True
            if self._pacer.changes != self._saved_changes:
                await self._write_with_pace(lambda _: None)
            if isinstance(error, Closed):
                attempts.failure = None  # a closed place is listed by itself
                await self._after_closure(owed, error, attempts.failures)
            else:
                await self._after_failure(owed, error, attempts)

    async def _after_failure(self, owed: Owed, error: DeliveryError, attempts: Attempts) -> None:
        clock = self._ctx.clock
        log.warning("A post to %s will be tried again: %s", self._platform, error)
        since = attempts.failure.since if attempts.failure else clock.steady()
        attempts.failure = Failure(since, str(error))
        if isinstance(error, TokenRefused):
            self.refusal = str(error)
        if not (isinstance(error, RetryAfter) and error.seconds):  # the pacer waits that out
            pause = clock.sleep(back_off(attempts.failures, _LONGEST_PAUSE))
            if not owed.is_edit:
                await pause
            elif not await self._unless_a_post_comes(owed, pause):
                attempts.failures = 0  # the post's back-off starts afresh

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

    async def _read_edits(self, asked: Sequence[tuple[str, int]]) -> Sequence[Owed | None]:
        return await self._ctx.db.read(lambda tx: [records.next_edit(*each, tx) for each in asked])

    async def _record(self, made: Sequence[Progress]) -> Sequence[None]:
        await self._write_with_pace(partial(records.record, self._ctx, made))
        return [None] * len(made)

    async def _resume_pace(self, in_doubt: Sequence[Place]) -> None:
        ctx = self._ctx
        self._pacer, self._saved_changes = Pacer(ctx.clock, ctx.bridges[self._platform].windows), 0
        saved = await ctx.db.read(lambda tx: tx.recall(self._pace_key))
        if saved:
            self._pacer.restore(SavedPace.model_validate_json(saved), in_doubt)
        else:
            # Save even an empty pace, so that the next start knows that it is a restart.
            self._saved_changes = -1
        if self._pacer.changes != self._saved_changes:
            await self._write_with_pace(lambda _: None)

    async def _write_with_pace(self, work: Callable[[Transaction], T]) -> T:
        """The pace is saved in the commit that records a delivery, and only near a limit."""
        changes = self._pacer.changes
        pace = self._pacer.save().model_dump_json() if changes != self._saved_changes else None

        def write(tx: Transaction) -> T:
            if pace:
                tx.remember(self._pace_key, pace)
            return work(tx)

        result = await self._ctx.db.write(write)
        self._saved_changes = changes
        return result
