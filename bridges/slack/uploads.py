"""Sharing a file, once. Slack takes no metadata with one, so a block's id carries the key."""

import asyncio
import hashlib

from bridges.markup import Prose, Text
from bridges.slack.client import Client
from bridges.slack.dialects import Json, rich_text
from bridges.slack.places import Address
from bridges.slack.wire import Message
from core.ports.bridge import Attachment, BadRequest, OutcomeUnknown, RetryAfter

_SHARING_SECONDS = 30  # Slack scans a file before it shows it


def shares(message: Message, key: str) -> bool:
    """Whether this is the message that `Uploader.share` made for `key`."""
    return any(block.get("block_id") == _block_id(key) for block in message.blocks)


class Uploader:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._unconfirmed: dict[str, str] = {}  # the ids of files that may have been shared, by key

    async def share(self, at: Address, file: Attachment, key: str) -> str:
        """Returns the file's id. Raises `BadRequest` or `MissingScope` if it cannot go."""
        if key in self._unconfirmed:
            try:
                # Slack completes an upload only once, so this makes no second copy.
                return await self._complete(at, file, key)
            except BadRequest:
                raise RetryAfter("Slack has yet to show a file", _SHARING_SECONDS) from None
        content = await _read(file)
        if at.thread:  # if it was deleted, the file would land in the channel
            await self._client.root(at.channel, at.thread)
        self._unconfirmed[key] = await self._client.upload(file.name, content)
        return await self._complete(at, file, key)

    def forget(self, key: str) -> None:
        self._unconfirmed.pop(key, None)

    async def _complete(self, at: Address, file: Attachment, key: str) -> str:
        file_id = self._unconfirmed.pop(key)
        caption: Json = rich_text([Prose((Text(file.name),))]) | {"block_id": _block_id(key)}
        try:
            await self._client.share(at, file_id, file.name, caption)
        except (OutcomeUnknown, RetryAfter):
            self._unconfirmed[key] = file_id
            raise
        return file_id


def _block_id(key: str) -> str:
    return f"checkback-{hashlib.sha256(key.encode()).hexdigest()[:32]}"


async def _read(file: Attachment) -> bytes:
    try:
        content = await asyncio.to_thread(file.path.read_bytes)
    except OSError as error:
        raise BadRequest(f"it cannot be read: {error.strerror}") from None
    if not content:
        raise BadRequest("Slack takes no empty file")
    return content
