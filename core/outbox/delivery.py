"""Making a platform match one stored message, by sending, editing and deleting its parts."""

import asyncio
import hashlib
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from core.model.context import Context
from core.model.conversation import in_room
from core.outbox import ledger
from core.outbox.ledger import Owed, Progress
from core.outbox.pacing import Pacer
from core.outbox.posts import post_of
from core.ports.bridge import BadRequest, OutcomeUnknown, Post, RetryAfter, Sent
from core.schedules.timetable import HEAD_START

log = logging.getLogger(__name__)

T = TypeVar("T")

_CALL_TIMEOUT = 60.0
_STALE_AFTER = 30.0


@dataclass(slots=True)
class Trouble:
    """What has gone wrong in a conversation since its outbox was last empty."""

    failures: int = 0
    outage: bool = False
    # A send may have arrived unrecorded. Each is recorded before the next begins, so only the
    # first one owed can have, and that is all that a restart needs to assume.
    unsure: bool = False
    # Sends that did arrive but could not be recorded, with their digests, by key.
    unrecorded: dict[str, tuple[Sent, str]] = field(default_factory=dict)


class Delivery:
    def __init__(
        self,
        ctx: Context,
        platform: str,
        pacer: Pacer,
        keep: Callable[[Progress], Awaitable[object]],
        owed: Owed,
        trouble: Trouble,
    ) -> None:
        self._ctx = ctx
        self._platform = platform
        self._bridge = ctx.bridges[platform]
        self._pacer = pacer
        self._keep = keep
        self._trouble = trouble
        self._place = owed.place
        self._message = owed.message
        self._receipts = list(owed.message.receipts)
        age = ctx.clock.now() - owed.message.created_at
        stale = owed.superseded and (trouble.outage or age > _STALE_AFTER)
        self._skipped = stale and not trouble.unrecorded

    async def make(self) -> None:
        """Raises the `DeliveryError`s that concern more than this message."""
        message = self._message
        try:
            if message.deleted:
                await self._withdraw()
            elif not self._skipped:
                await self._show()
        except BadRequest as error:
            log.error("%s refused a message: %s", self._platform, error)
            give_up = partial(ledger.give_up, was=message, receipts=self._receipts, why=str(error))
            await in_room(self._ctx, message.conversation_id, give_up)
            self._trouble.unsure = False
        else:
            await self._record(finished=True)

    async def _show(self) -> None:
        parts = self._bridge.render(post_of(self._message, self._platform))
        # Anything further ahead is from before the clock went back, and is due.
        early = self._message.created_at - self._ctx.clock.now()
        if self._message.kind == "reminder" and 0 < early < 2 * HEAD_START:
            await self._ctx.clock.sleep(early)
        for number, part in enumerate(parts):
            digest = hashlib.blake2s(ascii(part).encode(), digest_size=8).hexdigest()
            if number == len(self._receipts):
                # What an earlier try left there may be from before an edit.
                maybe_old = self._trouble.unsure and self._message.revision > 0
                last = number + 1 == len(parts) and not maybe_old
                await self._send(part, "" if maybe_old else digest, last=last)
            ref, shown = self._receipts[number]
            if shown != digest:
                await self._call(partial(self._bridge.edit, self._place, ref, part))
                self._receipts[number] = [ref, digest]
        await self._delete_from(len(parts))

    async def _withdraw(self) -> None:
        if self._trouble.unsure and self._message.outbox == "send" and not self._receipts:
            # It may be there, and only a send can find it.
            await self._send(self._bridge.render(Post("…"))[0], "", last=False)
        await self._delete_from(0)

    async def _send(self, part: object, digest: str, *, last: bool) -> None:
        message, trouble = self._message, self._trouble
        key = f"{message.conversation_id}-{message.number}-{len(self._receipts)}"
        if key not in trouble.unrecorded:
            since = message.created_at if trouble.unsure else None
            trouble.unsure = True
            try:
                sent = await self._call(partial(self._bridge.send, self._place, part, key, since))
            except RetryAfter:
                trouble.unsure = since is not None
                raise
            trouble.unrecorded[key] = sent, digest
        sent, digest = trouble.unrecorded[key]
        self._receipts.append([sent.ref, digest])
        if sent.address:
            self._place = replace(self._place, address=sent.address)
        if sent.address or not last:
            await self._record(finished=False, address=sent.address)

    async def _delete_from(self, number: int) -> None:
        while len(self._receipts) > number:
            await self._call(partial(self._bridge.delete, self._place, self._receipts[-1][0]))
            self._receipts.pop()

    async def _record(self, *, finished: bool, address: str | None = None) -> None:
        receipts = list(self._receipts)
        await self._keep(Progress(self._message, receipts, finished, address))
        self._message.receipts = receipts
        self._trouble.unsure = False
        self._trouble.unrecorded.clear()

    async def _call(self, call: Callable[[], Awaitable[T]]) -> T:
        await self._pacer.wait_turn(self._place.channel, self._bridge.windows(self._place))
        await self._ctx.db.membership.confirmed()
        try:
            async with asyncio.timeout(_CALL_TIMEOUT):
                return await call()
        except TimeoutError:
            raise OutcomeUnknown(f"no answer within {_CALL_TIMEOUT:g} seconds") from None
