"""Making a platform match one stored message, by sending, editing and deleting its parts."""

import asyncio
import hashlib
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, TypeVar

from core.model import uploads
from core.model.context import Context
from core.model.conversation import write_in
from core.outbox import records
from core.outbox.pacing import Pacer
from core.outbox.posts import post_of
from core.outbox.records import Owed, Progress
from core.ports.bridge import BadRequest, Call, Closed, OutcomeUnknown, Post, RetryAfter, Sent
from storage.queries.outbox import Receipt
from storage.states import MessageKind

log = logging.getLogger(__name__)

T = TypeVar("T")

_CALL_TIMEOUT, _UPLOAD_TIMEOUT = 60.0, 300.0
_STALE_AFTER = 30.0
_RENDERED_IN_A_THREAD_FROM = 1000  # characters; a shorter post takes less time than the hand-over


class Failure(NamedTuple):
    since: float  # by the steady clock
    why: str


@dataclass(slots=True)
class Attempts:
    """What has gone wrong in a conversation since its outbox was last empty."""

    failures: int = 0
    outage: bool = False
    # A send may have arrived unrecorded. Each is recorded before the next begins, so only the
    # first one owed can have, and that is all that a restart needs to assume.
    unsure: bool = False
    # Sends that did arrive but could not be recorded, with their digests, by key.
    unrecorded: dict[str, tuple[Sent, str]] = field(default_factory=dict)
    rendered: tuple[Post, Sequence[object]] | None = None  # so that another try renders nothing
    last_edited: int = 0  # a message's number
    failure: Failure | None = None  # until a delivery succeeds


class Delivery:
    def __init__(
        self,
        ctx: Context,
        platform: str,
        pacer: Pacer,
        keep: Callable[[Progress], Awaitable[object]],
        owed: Owed,
        attempts: Attempts,
        granted: Call | None = None,
    ) -> None:
        """`granted` is a call whose turn the pacer has already given."""
        self._granted = granted
        self._ctx = ctx
        self._platform = platform
        self._bridge = ctx.bridges[platform]
        self._pacer = pacer
        self._keep = keep
        self._attempts = attempts
        self._place = owed.place
        self._message = owed.message
        self._sent_parts = owed.message.sent_parts
        self._only_deletes = owed.message.deleted and bool(self._sent_parts)
        self._accepted = False
        age = ctx.clock.now() - owed.message.created_at
        stale = owed.message.superseded and (attempts.outage or age > _STALE_AFTER)
        self._skipped = stale and not attempts.unrecorded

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
            refused = Receipt(message, self._sent_parts, finished=True, failure=str(error))
            give_up = partial(records.give_up, receipt=refused)
            await write_in(self._ctx, message.conversation_id, give_up)
            self._attempts.unsure = False
        else:
            await self._record(finished=True)

    @property
    def _is_unsure(self) -> bool:
        """Whether a part may be on the platform already, so that it must be looked for first.

        That is always so when an edit adds a part, since other messages may have been sent after
        its last try.
        """
        return self._attempts.unsure or self._message.outbox == "edit"

    async def _show(self) -> None:
        # A person's files are only named, and not uploaded again.
        if self._message.kind != MessageKind.PERSON:
            await uploads.copy_here(self._ctx, [file["id"] for file in self._message.files])
        parts = await self._render()
        for number, part in enumerate(parts):
            digest = hashlib.blake2s(ascii(part).encode(), digest_size=8).hexdigest()
            if number == len(self._sent_parts):
                # What an earlier try left there may be from before an edit.
                maybe_old = self._is_unsure and self._message.revision > 0
                last = number + 1 == len(parts) and not maybe_old
                await self._send(part, "" if maybe_old else digest, last=last)
            ref, shown = self._sent_parts[number]
            if shown != digest:
                await self._call(Call.EDIT, partial(self._bridge.edit, self._place, ref, part))
                self._sent_parts[number] = [ref, digest]
        await self._delete_from(len(parts))

    async def _render(self) -> Sequence[object]:
        message, attempts = self._message, self._attempts
        is_answer = message.kind in (MessageKind.REPLY, MessageKind.ASK) and not message.silent
        is_long = len(message.text) >= _RENDERED_IN_A_THREAD_FROM

        def render() -> tuple[Post, Sequence[object]]:
            post = post_of(self._ctx, message, self._platform)
            post = replace(post, notify=is_answer and self._place.direct)
            if attempts.rendered and attempts.rendered[0] == post:
                return attempts.rendered
            return post, self._bridge.render(post)

        attempts.rendered = await asyncio.to_thread(render) if is_long else render()
        return attempts.rendered[1]

    async def _withdraw(self) -> None:
        if self._attempts.unsure and self._message.outbox == "send" and not self._sent_parts:
            # It may be there, and only a send can find it.
            await self._send(self._bridge.render(Post("…"))[0], "", last=False)
        await self._delete_from(0)

    async def _send(self, part: object, digest: str, *, last: bool) -> None:
        message, attempts = self._message, self._attempts
        key = f"{message.conversation_id}-{message.number}-{len(self._sent_parts)}"
        if key not in attempts.unrecorded:
            since = message.created_at if self._is_unsure else None
            attempts.unsure = True
            try:
                send = partial(self._bridge.send, self._place, part, key, since)
                sent = await self._call(Call.SEND, send)
            except (RetryAfter, Closed):
                attempts.unsure = since is not None
                raise
            attempts.unrecorded[key] = sent, digest
        sent, digest = attempts.unrecorded[key]
        self._sent_parts.append([sent.ref, digest])
        if sent.address:
            self._place = replace(self._place, address=sent.address)
        if sent.address or not last:
            await self._record(finished=False, address=sent.address)

    async def _delete_from(self, number: int) -> None:
        while len(self._sent_parts) > number:
            ref = self._sent_parts[-1][0]
            await self._call(Call.DELETE, partial(self._bridge.delete, self._place, ref))
            self._sent_parts.pop()

    async def _record(self, *, finished: bool, address: str | None = None) -> None:
        receipt = Receipt(self._message, list(self._sent_parts), finished)
        await self._keep(Progress(receipt, address, self._accepted))
        self._message = self._message.with_parts(receipt.sent_parts)
        if not self._only_deletes:  # a deletion can go ahead of the send that is in doubt
            self._attempts.unsure = False
            self._attempts.unrecorded.clear()

    async def _call(self, kind: Call, call: Callable[[], Awaitable[T]]) -> T:
        granted, self._granted = self._granted, None
        if kind is not granted:
            await self._pacer.wait_turn(self._place, kind)
        await self._ctx.db.membership.confirmed()
        seconds = _UPLOAD_TIMEOUT if self._message.files else _CALL_TIMEOUT
        try:
            async with asyncio.timeout(seconds):
                result = await call()
        except TimeoutError:
            raise OutcomeUnknown(f"no answer within {seconds:g} seconds") from None
        except RetryAfter as error:
            if error.seconds:
                self._pacer.pause(self._place, kind, error.seconds)
            raise
        self._accepted = True
        return result
