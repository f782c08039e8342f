"""How the files that came with a message reach a model."""

import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core.ports.runner import File

IMAGES = frozenset({"image/png", "image/jpeg", "image/gif", "image/webp"})

NO_MESSAGE = "(No message.)"  # vendors refuse an empty one

MAX_TEXT_BYTES = 100_000
MAX_IMAGE_BYTES = 3_750_000  # 5 MB as base64, the lowest of the vendors' limits
MAX_CONTENT_BYTES = 14_000_000  # in all: under 20 MB as base64, the smallest request limit


@dataclass(frozen=True, slots=True)
class Content:
    """A file that goes to the model as it is."""

    name: str
    media_type: str
    data: bytes

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()


def attach(
    prompt: str, files: Sequence[File], takes: Callable[[str], bool]
) -> tuple[str, list[Content]]:
    """The prompt with each file named or quoted, and the content of those that the model `takes`.

    This reads files, so call it in a thread.
    """
    notes: list[str] = []
    contents: list[Content] = []
    room = MAX_CONTENT_BYTES
    for file in files:
        media_type = file.media_type.partition(";")[0].strip().lower()
        label = f"Attached file {file.name!r} ({media_type}), saved at {file.path}"
        limit = min(room, MAX_IMAGE_BYTES) if media_type.startswith("image/") else room
        try:
            size = file.path.stat().st_size
            if takes(media_type) and 0 < size <= limit:
                contents.append(Content(file.name, media_type, file.path.read_bytes()))
                notes.append(f"{label}. Its content comes with this message.")
                room -= size
            elif size <= MAX_TEXT_BYTES and (text := _as_text(file.path.read_bytes())) is not None:
                notes.append(f"{label}:\n{_fenced(text)}")
            else:
                notes.append(f"{label}. Its {size:,} bytes are not shown here.")
        except OSError as error:
            notes.append(f"{label}. It cannot be read: {error.strerror}.")
    return "\n\n".join([*notes, prompt]), contents


def _as_text(data: bytes) -> str | None:
    return None if b"\0" in data else data.decode("utf-8-sig", errors="replace")


def _fenced(text: str) -> str:
    """In a fence that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}\n{text}\n{fence}"
