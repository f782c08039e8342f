"""Sending, editing and deleting messages. A ref is the message's `ts`."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NoReturn, TypeVar

from bridges.fallback import with_fallback
from bridges.slack.client import Client
from bridges.slack.errors import MessageDeleted, ThreadDeleted
from bridges.slack.places import Address, place_at
from bridges.slack.plain import as_one_section, without_blocks
from bridges.slack.render import Part, render
from bridges.slack.wire import Message
from core.ports.bridge import (
    OutcomeUnknown,
    Place,
    Post,
    RetryAfter,
    Sent,
)

_CLOCK_SKEW = 300  # between this machine and Slack
_EMPTIED_ROOT = Post("", footer="Continued in the thread")

T = TypeVar("T")


class Poster:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def send(self, place: Place, part: Part, key: str, unsure_since: float | None) -> Sent:
        at = Address.of(place)
        earlier = None if unsure_since is None else await self._find(at, key, unsure_since)
        message = earlier or await _write(part, partial(self._client.post, at, key=key))
        if at.thread and not message.thread_ts:
            await self._remove_stray(at.channel, message)
        return Sent(message.ts, place_at(at.channel, message.ts).address if at.unopened else None)

    async def edit(self, place: Place, ref: str, part: Part) -> None:
        with suppress(MessageDeleted):
            await _write(part, partial(self._client.update, place.channel, ref))

    async def delete(self, place: Place, ref: str) -> None:
        if ref == Address.of(place).thread:
            # A progress message can open a thread, which would be lost with it.
            await self.edit(place, ref, render(_EMPTIED_ROOT)[0])
            return
        with suppress(MessageDeleted):
            await self._client.delete(place.channel, ref)

    async def _find(self, at: Address, key: str, since: float) -> Message | None:
        """The message that an earlier try left, known by the key in its metadata."""

        async def search(within: Address) -> Message | None:
            messages = await self._client.messages(within, f"{max(since - _CLOCK_SKEW, 0):.6f}")
            return next((m for m in messages if m.metadata.event_payload.get("key") == key), None)

        try:
            return await search(at)
        except ThreadDeleted:
            if stray := await search(Address(at.channel)):
                await self._remove_stray(at.channel, stray)
            raise

    async def _remove_stray(self, channel: str, stray: Message) -> NoReturn:
        """Slack takes a reply to a deleted root without complaint, and shows it in the channel."""
        try:
            with suppress(MessageDeleted):
                await self._client.delete(channel, stray.ts)
        except (RetryAfter, OutcomeUnknown) as error:
            # The next try then looks for the stray before it posts.
            raise OutcomeUnknown(f"a post is left outside its deleted thread: {error}") from None
        raise ThreadDeleted


async def _write(part: Part, call: Callable[[Part], Awaitable[T]]) -> T:
    return await with_fallback(call, part, as_one_section, without_blocks)
