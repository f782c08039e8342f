"""The folder of uploads, where every message's files are kept under names of our own.

With several nodes each file is in the database too, and a node copies it to its own folder when
it first needs it.
"""

import asyncio
import logging
import mimetypes
from collections.abc import Iterable
from functools import partial
from pathlib import Path, PurePath

from core import wording
from core.errors import NotAllowed, OverLimit, Refused
from core.model.context import Context
from core.parsing.contents import encoding_of, media_type_of
from core.ports.bridge import MAX_FILE_BYTES
from core.secrets import Secrets
from storage.columns import new_id
from storage.tables import StoredFile
from storage.transaction import Transaction

log = logging.getLogger(__name__)

MAX_FILES = 10  # of one message


async def keep(ctx: Context, name: str, media_type: str, content: bytes) -> StoredFile:
    file = await keep_here(ctx, name, media_type, content)
    if ctx.db.shared:
        await _share(ctx, file["id"], content)
    return file


async def keep_here(ctx: Context, name: str, media_type: str, content: bytes) -> StoredFile:
    """For a file that no other node will ask for."""
    require_size(len(content))
    media_type = media_type_of(content, media_type)
    file = StoredFile(id=new_id("f"), name=wording.shorten(name, 200), media_type=media_type)
    await asyncio.to_thread(ctx.stored_file(file).path.write_bytes, content)
    return file


async def keep_to_send(ctx: Context, path: str, content: bytes, media_type: str = "") -> StoredFile:
    """A copy for the bot to post, without the service's secrets. Raises `Refused`."""
    name = ctx.secrets.redact(PurePath(path).name.encode(errors="replace").decode()) or "file"
    if not content:
        # The platforms refuse empty files.
        raise Refused(f"{name} is empty.")
    safe = await asyncio.to_thread(_without_secrets, ctx.secrets, name, content)
    guessed, compression = mimetypes.guess_type(name)
    try:
        return await keep(ctx, name, media_type or ("" if compression else guessed or ""), safe)
    except OSError as error:
        raise Refused(f"{name} cannot be copied for sending: {error.strerror}.") from None


async def copy_here(ctx: Context, file_ids: Iterable[str]) -> None:
    """Copy these files from the database to this node. Call it before reading them.

    A file that cannot be copied raises nothing here. The code that reads it reports that.
    """
    for file_id in file_ids:
        if (path := ctx.uploads / file_id).is_file():
            continue
        if (content := await ctx.db.read(partial(_content_of, file_id))) is not None:
            try:
                await asyncio.to_thread(_write_whole, path, content)
            except OSError as error:
                log.error("The upload %s cannot be copied to this node: %s", file_id, error)


async def share_earlier(ctx: Context) -> None:
    """Put in the database the files from before the move to PostgreSQL, or before an upgrade."""

    def unshared(tx: Transaction) -> set[str]:
        return tx.messages.attached_file_ids().difference(tx.uploads.ids())

    for file_id in await ctx.db.read(unshared):
        if (path := ctx.uploads / file_id).is_file():
            await _share(ctx, file_id, await asyncio.to_thread(path.read_bytes))


def require_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise OverLimit(f"A file can be {MAX_FILE_BYTES // 2**20} MB at the most.")


async def _share(ctx: Context, file_id: str, content: bytes) -> None:
    await ctx.db.write(lambda tx: tx.uploads.add(file_id, content, ctx.clock.now()))


def _content_of(file_id: str, tx: Transaction) -> bytes | None:
    return tx.uploads.content_of(file_id)


def _write_whole(path: Path, content: bytes) -> None:
    """Nobody may read half of it. A draft that a crash leaves is removed as an unused upload."""
    draft = path.with_name(new_id("f"))
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _without_secrets(secrets: Secrets, name: str, content: bytes) -> bytes:
    encoding = encoding_of(content)
    codec = encoding or "utf-8"
    errors = "surrogateescape" if codec == "utf-8" else "replace"  # keeps Latin-1 as it is
    text = content.decode(codec, errors)
    if (redacted := secrets.redact(text)) == text:
        return content
    # A binary file would break if a secret were cut out of it.
    if encoding is None:
        raise NotAllowed(f"{name} holds one of Checkback's secrets, and is not text.")
    return redacted.encode(codec, errors)
