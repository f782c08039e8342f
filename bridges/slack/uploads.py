"""Sharing a file, once. Slack takes no metadata with one, so a blank block's id carries the key."""

import hashlib

from bridges.attachments import content_of
from bridges.downloads import too_large
from bridges.markup import Prose, Text
from bridges.slack.client import Client
from bridges.slack.dialects import Json, rich_text
from bridges.slack.places import Address
from bridges.slack.wire import Message
from core.ports.bridge import Attachment, BadRequest, OutcomeUnknown, RetryAfter

_MAX_BYTES = 2**30
_BLANK = "\N{ZERO WIDTH SPACE}"  # a block cannot be empty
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
        caption: Json = rich_text([Prose((Text(_BLANK),))]) | {"block_id": _block_id(key)}
        try:
            await self._client.share(at, file_id, file.name, caption)
        except (OutcomeUnknown, RetryAfter):
            self._unconfirmed[key] = file_id
            raise
        return file_id


def _block_id(key: str) -> str:
    return f"checkback-{hashlib.sha256(key.encode()).hexdigest()[:32]}"


async def _read(file: Attachment) -> bytes:
    if file.size > _MAX_BYTES:
        raise too_large(_MAX_BYTES)
    content = await content_of(file)
    if not content:
        raise BadRequest("Slack takes no empty file")
    return content
