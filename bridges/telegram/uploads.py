"""What a message holds beside words: files, and things that cannot be read."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from telegram import Bot, ExternalReplyInfo, Message

from bridges.downloads import download, media_type_of, too_large
from bridges.telegram.errors import translated
from bridges.telegram.text import rich_nodes
from core.ports.bridge import MAX_FILE_BYTES, Upload

# Each field that holds a file, with the name to use where Telegram gives none.
_FILES = {
    "voice": "voice.ogg",
    "photo": "photo.jpg",
    "document": "file",
    "audio": "audio.mp3",
    "video": "video.mp4",
    "video_note": "video.mp4",
    "animation": "animation.mp4",
    "voice_note": "voice.ogg",
}
_UNREADABLE = {
    "sticker": "a sticker",
    "poll": "a poll",
    "checklist": "a checklist",
    "location": "a location",
    "contact": "a contact",
    "dice": "a throw of dice",
    "game": "a game",
    "story": "a story",
    "invoice": "an invoice",
    "giveaway": "a giveaway",
    "paid_media": "paid media",
}


def uploads_of(message: Message | ExternalReplyInfo, bot: Bot) -> tuple[Upload, ...]:
    """Only a rich message has several: each picture of an album is a message of its own."""
    blocks = rich_nodes(message) if isinstance(message, Message) else ()
    return tuple(file for holder in (message.to_dict(), *blocks) for file in _file(holder, bot))


def unreadable_in(message: Message | ExternalReplyInfo) -> str:
    return next((what for field, what in _UNREADABLE.items() if getattr(message, field)), "")


def _file(holder: Mapping[str, Any], bot: Bot) -> Iterator[Upload]:
    """Yield only the first file, since Telegram also lists an animation as a document."""
    for field, unnamed in _FILES.items():
        if file := holder.get(field):
            if field == "photo":
                file = max(file, key=lambda size: size["width"] * size["height"])
            name, size = file.get("file_name") or unnamed, file.get("file_size")
            media_type = media_type_of(name, file.get("mime_type"))
            fetch = partial(_fetch, bot, file["file_id"], size)
            yield Upload(name, media_type, size, fetch, voice=field == "voice")
            return


async def _fetch(bot: Bot, file_id: str, size: int | None) -> bytes:
    if size and size > MAX_FILE_BYTES:
        raise too_large()
    with translated():
        file = await bot.get_file(file_id)
    return await download(file.file_path or "")
