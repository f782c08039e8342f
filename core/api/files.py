"""Files that the owner attaches or dictates."""

import asyncio
from pathlib import Path
from typing import Annotated

from pydantic import Field

from core.api.forms import Form, Name
from core.errors import NotFound, Refused
from core.inbound import uploads
from core.model.context import Context
from core.model.views import FileView, View
from core.turns.briefing import stored_file

MediaType = Annotated[str, Field(pattern="^[!-~]+$", max_length=200)]


class Attachment(Form):
    """An upload, as its answer described it."""

    id: Name
    name: Name
    media_type: MediaType


class Transcript(View):
    text: str


async def keep(ctx: Context, name: str, media_type: str, content: bytes) -> FileView:
    return FileView(**await uploads.keep(ctx, name, media_type, content))


def path_of(ctx: Context, file_id: str) -> Path:
    path = ctx.uploads / file_id
    if not (file_id.isascii() and file_id.isalnum() and len(file_id) < 64 and path.is_file()):
        raise NotFound(f"There is no upload {file_id}.")
    return path


def require(ctx: Context, file: Attachment) -> dict[str, str]:
    path_of(ctx, file.id)
    return file.model_dump()


async def transcribe(ctx: Context, name: str, media_type: str, content: bytes) -> Transcript:
    if not content:
        raise Refused("The recording is empty.")
    recording = stored_file(ctx, await uploads.keep(ctx, name, media_type, content))
    try:
        return Transcript(text=await ctx.transcribe(recording))
    finally:
        await asyncio.to_thread(recording.path.unlink)
