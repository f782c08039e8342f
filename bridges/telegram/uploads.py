"""The file that came with a message."""

import mimetypes
from functools import partial

from telegram import Bot, Message

from bridges.downloads import download
from bridges.telegram.errors import translated
from core.seams.bridge import MAX_FILE_BYTES, BadRequest, Upload


def uploads_of(message: Message) -> tuple[Upload, ...]:
    """One at most: each picture of an album is a message of its own."""
    largest = max(message.photo, key=lambda size: size.width * size.height, default=None)
    # With the name to use where Telegram gives none.
    kinds = (
        (message.voice, "voice.ogg"),
        (largest, "photo.jpg"),
        (message.document, "file"),
        (message.audio, "audio.mp3"),
        (message.video or message.video_note, "video.mp4"),
    )
    for file, unnamed in kinds:
        if file:
            name = getattr(file, "file_name", None) or unnamed
            media_type = getattr(file, "mime_type", None) or mimetypes.guess_type(name)[0]
            fetch = partial(_fetch, message.get_bot(), file.file_id, file.file_size)
            media_type = media_type or "application/octet-stream"
            return (Upload(name, media_type, file.file_size, fetch, voice=file is message.voice),)
    return ()


async def _fetch(bot: Bot, file_id: str, size: int | None) -> bytes:
    if size and size > MAX_FILE_BYTES:
        raise BadRequest(f"the file is larger than {MAX_FILE_BYTES // 2**20} MB")
    with translated():
        file = await bot.get_file(file_id)
    return await download(file.file_path or "")
