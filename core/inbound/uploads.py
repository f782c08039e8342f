"""Fetching the files that come with a message."""

from dataclasses import dataclass, field

from core.errors import Refused
from core.model.context import Context
from core.model.uploads import MAX_FILES, keep, require_size
from core.ports.bridge import DeliveryError, Upload
from storage.tables import StoredFile


@dataclass(slots=True)
class Fetched:
    files: list[StoredFile] = field(default_factory=list)
    spoken: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


async def fetch_all(ctx: Context, uploads: tuple[Upload, ...]) -> Fetched:
    """Fetch the files. One that fails is reported, and the rest of the message still counts."""
    fetched = Fetched()
    for upload in uploads[:MAX_FILES]:
        try:
            require_size(upload.size or 0)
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
