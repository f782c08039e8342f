"""Files that the owner attaches or dictates, and those that the bot sends."""

import asyncio
from pathlib import Path
from typing import Annotated

from pydantic import Field

from core.api.forms import Form, Name
from core.api.responses import Transcript
from core.errors import NotFound, Refused
from core.model import uploads
from core.model.context import Context
from core.model.views import FileView
from storage.tables import StoredFile

MediaType = Annotated[str, Field(pattern="^[!-~]+$", max_length=200)]


class Attachment(Form):
    """An upload, as its answer described it."""

    id: Name
    name: Name
    media_type: MediaType


async def keep(ctx: Context, name: str, media_type: str, content: bytes) -> FileView:
    return FileView(**await uploads.keep(ctx, name, media_type, content))


def path_of(ctx: Context, file_id: str) -> Path:
    path = ctx.uploads / file_id
    if not (file_id.isascii() and file_id.isalnum() and len(file_id) < 64 and path.is_file()):
        raise NotFound(f"There is no upload {file_id}.")
    return path


def require(ctx: Context, file: Attachment) -> StoredFile:
    path_of(ctx, file.id)
    return StoredFile(id=file.id, name=file.name, media_type=file.media_type)


async def copy_to_send(ctx: Context, file: Attachment) -> StoredFile:
    content = await asyncio.to_thread(path_of(ctx, file.id).read_bytes)
    return await uploads.keep_to_send(ctx, file.name, content, file.media_type)


def linked_path(ctx: Context, ticket: str, name: str) -> Path:
    if ctx.file_links is None:
        raise NotFound("There is no such link.")
    return path_of(ctx, ctx.file_links.file_id(ticket, name, ctx.clock.now()))


async def transcribe(ctx: Context, name: str, media_type: str, content: bytes) -> Transcript:
    if not content:
        raise Refused("The recording is empty.")
    recording = ctx.stored_file(await uploads.keep(ctx, name, media_type, content))
    try:
        return Transcript(text=await ctx.transcribe(recording))
    finally:
        await asyncio.to_thread(recording.path.unlink)
