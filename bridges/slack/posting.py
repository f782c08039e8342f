"""Sending, editing and deleting messages. A ref is the message's `ts`, or an uploaded file's id."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NoReturn, TypeVar

from bridges.fallback import with_fallback
from bridges.slack.client import Client
from bridges.slack.errors import MessageDeleted, MissingScope, ThreadDeleted
from bridges.slack.places import Address, place_at
from bridges.slack.plain import as_one_section, without_blocks
from bridges.slack.render import Part, render
from bridges.slack.uploads import Uploader, shares
from bridges.slack.wire import Message
from core.ports.bridge import Attachment, BadRequest, OutcomeUnknown, Place, Post, RetryAfter, Sent

log = logging.getLogger(__name__)

_CLOCK_SKEW = 300  # between this machine and Slack
_EMPTIED_ROOT = Post("", footer="Continued in the thread")
_ROOT_OF_FILE = Post("", footer="A file is in the thread")

T = TypeVar("T")


class Poster:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._uploader = Uploader(client)

    async def send(self, place: Place, part: Part, key: str, unsure_since: float | None) -> Sent:
        at = Address.of(place)
        if part.file and at.unopened:
            return await self._open_with_file(place, part, key, unsure_since)
        earlier = None if unsure_since is None else await self._find(at, key, unsure_since)
        if earlier:
            self._uploader.forget(key)
        elif part.file and (file_id := await self._upload(at, part.file, key)):
            return Sent(file_id)
        message = earlier or await _write(part, partial(self._client.post, at, key=key))
        if at.thread and not message.thread_ts:
            await self._remove_stray(at.channel, message)
        ref = message.files[0].id if message.files else message.ts
        return Sent(ref, place_at(at.channel, message.ts).address if at.unopened else None)

    async def edit(self, place: Place, ref: str, part: Part) -> None:
        if _is_file(ref):
            return
        with suppress(MessageDeleted):
            await _write(part, partial(self._client.update, place.channel, ref))

    async def delete(self, place: Place, ref: str) -> None:
        if ref == Address.of(place).thread:
            # A progress message can open a thread, which would be lost with it.
            await self.edit(place, ref, render(_EMPTIED_ROOT)[0])
            return
        with suppress(MessageDeleted):
            if _is_file(ref):
                await self._client.delete_file(ref)
            else:
                await self._client.delete(place.channel, ref)

    async def _upload(self, at: Address, file: Attachment, key: str) -> str | None:
        try:
            return await self._uploader.share(at, file, key)
        except (BadRequest, MissingScope) as refusal:
            log.warning("%s is not uploaded, and a note goes in its place: %s", file.name, refusal)
            return None

    async def _open_with_file(
        self, place: Place, part: Part, key: str, unsure_since: float | None
    ) -> Sent:
        """Slack does not tell which message a file became, so another one must be the root."""
        root = await self.send(place, render(_ROOT_OF_FILE)[0], f"{key} root", unsure_since)
        try:
            sent = await self.send(place_at(place.channel, root.ref), part, key, unsure_since)
        except RetryAfter as error:
            # The next try then looks for the root before it posts one.
            raise OutcomeUnknown(f"a thread is open, but its file is not sent: {error}") from None
        return Sent(sent.ref, root.address)

    async def _find(self, at: Address, key: str, since: float) -> Message | None:
        """The message that an earlier try left, known by its key."""

        async def search(within: Address) -> Message | None:
            messages = await self._client.messages(within, f"{max(since - _CLOCK_SKEW, 0):.6f}")
            return next((m for m in messages if _has_key(m, key)), None)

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


def _is_file(ref: str) -> bool:
    return ref.startswith("F")


def _has_key(message: Message, key: str) -> bool:
    return message.metadata.event_payload.get("key") == key or shares(message, key)


async def _write(part: Part, call: Callable[[Part], Awaitable[T]]) -> T:
    return await with_fallback(call, part, as_one_section, without_blocks)
