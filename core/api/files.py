"""Files that the owner attaches or dictates, and those that the bot sends."""

import asyncio
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from core.api.forms import Form, Name
from core.api.operations import reads_in
from core.api.responses import Transcript
from core.api.story_views import Files, PostedFile
from core.errors import NotFound, Refused
from core.model import uploads
from core.model.context import Context
from core.model.conversation import Conversation
from core.model.views import FileView
from storage.tables import Message, StoredFile
from storage.transaction import Transaction

MediaType = Annotated[str, Field(pattern="^[!-~]+$", max_length=200)]

_MOST_LISTED = 200
_GONE = "That file is no longer here."


class Attachment(Form):
    """An upload, as its answer described it."""

    id: Name
    name: Name
    media_type: MediaType


async def keep(ctx: Context, name: str, media_type: str, content: bytes) -> FileView:
    return FileView(**await uploads.keep(ctx, name, media_type, content))


@reads_in
def listed(here: Conversation) -> Files:
    """List the files that were sent in a conversation, the latest first."""
    return Files(files=posted(here.tx.messages.with_files(here.id, _MOST_LISTED)))


def posted(messages: Iterable[Message]) -> list[PostedFile]:
    """The files of these messages, each listed once even if its message was sent again."""
    found = {
        file["id"]: PostedFile.of(message, **file, message_id=message.number)
        for message in messages
        for file in message.files
    }
    return list(found.values())


async def path_to_serve(ctx: Context, file_id: str) -> Path:
    await ctx.db.read(partial(_require_kept, ctx, file_id))
    await uploads.copy_here(ctx, [file_id])
    if not (path := ctx.uploads / file_id).is_file():
        raise NotFound(_GONE)
    return path


async def discard_unused(ctx: Context, file_ids: set[str]) -> None:
    """Delete those of the files that no message has any more.

    Another node keeps its copy until its retention runs, so the deletion is also stored. That stops
    it from serving the file.
    """
    if not file_ids:
        return
    unused = file_ids - await ctx.db.read(lambda tx: tx.messages.attached_file_ids())

    def note(tx: Transaction) -> None:
        tx.uploads.delete(unused)
        for key in map(_deletion_of, unused):
            if not tx.handled_events.has(key):
                tx.handled_events.add(key, ctx.clock.now())

    await ctx.db.write(note)
    for file_id in unused:
        await asyncio.to_thread((ctx.uploads / file_id).unlink, missing_ok=True)


def require(ctx: Context, tx: Transaction, file: Attachment) -> StoredFile:
    _require_kept(ctx, file.id, tx)
    return StoredFile(id=file.id, name=file.name, media_type=file.media_type)


async def copy_to_send(ctx: Context, file: Attachment) -> StoredFile:
    content = await asyncio.to_thread((await path_to_serve(ctx, file.id)).read_bytes)
    return await uploads.keep_to_send(ctx, file.name, content, file.media_type)


async def linked_path(ctx: Context, ticket: str, name: str) -> Path:
    if ctx.file_links is None:
        raise NotFound("There is no such link.")
    return await path_to_serve(ctx, ctx.file_links.file_id(ticket, name, ctx.clock.now()))


async def transcribe(ctx: Context, name: str, media_type: str, content: bytes) -> Transcript:
    if not content:
        raise Refused("The recording is empty.")
    recording = ctx.stored_file(await uploads.keep_here(ctx, name, media_type, content))
    try:
        return Transcript(text=await ctx.transcribe(recording))
    finally:
        await asyncio.to_thread(recording.path.unlink)


def _require_kept(ctx: Context, file_id: str, tx: Transaction) -> None:
    is_an_id = file_id.isascii() and file_id.isalnum() and len(file_id) < 64
    is_kept = is_an_id and ((ctx.uploads / file_id).is_file() or tx.uploads.has(file_id))
    if not is_kept or tx.handled_events.has(_deletion_of(file_id)):
        raise NotFound(_GONE)


def _deletion_of(file_id: str) -> str:
    return f"upload deleted:{file_id}"
