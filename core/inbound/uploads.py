"""Files that come with a message, kept under names of our own."""

import asyncio
from dataclasses import dataclass, field

from core import wording
from core.errors import OverLimit, Refused
from core.model.context import Context
from core.ports.bridge import MAX_FILE_BYTES, DeliveryError, Upload
from storage.columns import new_id
from storage.tables import StoredFile

MAX_FILES = 10


@dataclass(slots=True)
class Fetched:
    files: list[StoredFile] = field(default_factory=list)
    spoken: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


async def keep(ctx: Context, name: str, media_type: str, content: bytes) -> StoredFile:
    _require_size(len(content))
    file = StoredFile(id=new_id("f"), name=wording.shorten(name, 200), media_type=media_type)
    await asyncio.to_thread(ctx.stored_file(file).path.write_bytes, content)
    return file


async def fetch_all(ctx: Context, uploads: tuple[Upload, ...]) -> Fetched:
    """A file that cannot be had is reported, and costs the message nothing else."""
    fetched = Fetched()
    for upload in uploads[:MAX_FILES]:
        try:
            _require_size(upload.size or 0)
            file = await keep(ctx, upload.name, upload.media_type, await upload.fetch())
            if upload.voice:
                fetched.spoken.append(await ctx.transcribe(ctx.stored_file(file)))
            else:
                fetched.files.append(file)
        except (Refused, DeliveryError) as error:
            fetched.faults.append(f"I could not take {upload.name}: {error}")
    if len(uploads) > MAX_FILES:
        fetched.faults.append(f"I took the first {MAX_FILES} files, the most for one message.")
    return fetched


def _require_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise OverLimit(f"A file can be {MAX_FILE_BYTES // 2**20} MB at the most.")
