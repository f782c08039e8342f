"""The folder of uploads, where every message's files are kept under names of our own."""

import asyncio
import mimetypes
from pathlib import PurePath

from core import wording
from core.errors import NotAllowed, OverLimit, Refused
from core.model.context import Context
from core.parsing.contents import encoding_of, media_type_of
from core.ports.bridge import MAX_FILE_BYTES
from core.secrets import Secrets
from storage.columns import new_id
from storage.tables import StoredFile

MAX_FILES = 10  # of one message


async def keep(ctx: Context, name: str, media_type: str, content: bytes) -> StoredFile:
    require_size(len(content))
    media_type = media_type_of(content, media_type)
    file = StoredFile(id=new_id("f"), name=wording.shorten(name, 200), media_type=media_type)
    await asyncio.to_thread(ctx.stored_file(file).path.write_bytes, content)
    return file


async def keep_to_send(ctx: Context, path: str, content: bytes, media_type: str = "") -> StoredFile:
    """A copy for the bot to post, without the service's secrets. Raises `Refused`."""
    name = ctx.secrets.redact(PurePath(path).name.encode(errors="replace").decode()) or "file"
    if not content:
        raise Refused(f"{name} is empty.")  # and so the platforms would refuse it
    safe = await asyncio.to_thread(_without_secrets, ctx.secrets, name, content)
    guessed, compression = mimetypes.guess_type(name)
    try:
        return await keep(ctx, name, media_type or ("" if compression else guessed or ""), safe)
    except OSError as error:
        raise Refused(f"{name} cannot be copied for sending: {error.strerror}.") from None


def require_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise OverLimit(f"A file can be {MAX_FILE_BYTES // 2**20} MB at the most.")


def _without_secrets(secrets: Secrets, name: str, content: bytes) -> bytes:
    encoding = encoding_of(content)
    codec = encoding or "utf-8"
    errors = "surrogateescape" if codec == "utf-8" else "replace"  # keeps Latin-1 as it is
    text = content.decode(codec, errors)
    if (redacted := secrets.redact(text)) == text:
        return content
    if encoding is None:  # changing it would break it
        raise NotAllowed(f"{name} holds one of Checkback's secrets, and is not text.")
    return redacted.encode(codec, errors)
