"""How the files that came with a message reach a model."""

import asyncio
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from core import wording
from core.parsing.contents import media_type_of, text_of
from core.ports.runner import Exchange, File, RunnerError, ToolResult
from core.secrets import Secrets
from runners.failures import ImageRefused

IMAGES = frozenset({"image/png", "image/jpeg", "image/webp"})

NO_MESSAGE = "(No message.)"  # vendors refuse an empty one

MAX_TEXT_CHARS = 100_000  # of one file; a longer one is cut to `_EXCERPT_CHARS`
MAX_IMAGE_BYTES = 3_750_000  # 5 MB as base64, the lowest of the vendors' limits
MAX_CONTENT_BYTES = 14_000_000  # in all: under 20 MB as base64, the smallest request limit

_EXCERPT_CHARS = 8000
_IMAGE_BYTES_A_CHAR = 125  # so that a history of nothing but images takes half of a request
_LEAST_IMAGE_BYTES = 100_000
_READ_AGAIN = "read_attachment gives all of it."


@dataclass(frozen=True, slots=True)
class Content:
    """A file that goes to the model as it is."""

    media_type: str
    data: bytes

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()


# This is the text that names or quotes each file, and the content that is sent with it.
Shown = tuple[str, list[Content]]


class Attachments:
    """The files of one try at a turn. `earlier` and `new` block, so call them in a thread."""

    def __init__(self, secrets: Secrets, takes: Callable[[str], bool], refused: set[Path]) -> None:
        """`refused` holds the images that this model has refused. `after` adds to it."""
        self._secrets = secrets
        self._takes = takes
        self._refused = refused
        self._images: set[Path] = set()  # shown in this try
        self._bytes_left = MAX_CONTENT_BYTES

    def earlier(self, exchange: Exchange) -> Shown:
        """An earlier exchange's files, cut to their share of the history in a repeatable way."""
        chars = exchange.chars_for_each_file
        shown = [self._show(f, chars, chars * _IMAGE_BYTES_A_CHAR, 0) for f in exchange.files]
        return _joined(shown, exchange.prompt)

    def new(self, text: str, files: Sequence[File]) -> Shown:
        """The files of a new message.

        Call this after `earlier`, since they get the room that is left.
        """
        share = min(
            max(self._bytes_left // max(len(files), 1), _LEAST_IMAGE_BYTES), MAX_IMAGE_BYTES
        )
        return _joined(
            [self._show(f, MAX_TEXT_CHARS, share, self._bytes_left) for f in files], text
        )

    async def of_result(self, result: ToolResult) -> Shown:
        if not result.files:
            return result.text, []
        return await asyncio.to_thread(self.new, result.text, result.files)

    def after(self, error: RunnerError) -> RunnerError:
        """The error to raise. If the model refused the images, the next try leaves them out."""
        if not (isinstance(error, ImageRefused) and self._images):
            return error
        self._refused |= self._images
        return RunnerError(str(error), retryable=True)

    def _show(self, file: File, chars: int, image_bytes: int, other_bytes: int) -> Shown:
        label = self._secrets.redact(f"Attached file {file.name!r}, saved at {file.path}")
        try:
            note, content = self._read(file, chars, image_bytes, other_bytes)
        except OSError as error:
            return f"{label}. It cannot be read: {error.strerror}.", []
        self._bytes_left -= len(content.data) if content else 0
        return f"{label}. {note}", [content] if content else []

    def _read(
        self, file: File, chars: int, image_bytes: int, other_bytes: int
    ) -> tuple[str, Content | None]:
        data = file.path.read_bytes()
        media_type = media_type_of(data, file.media_type)
        if (text := text_of(data)) is not None:
            return self._quoted(text, chars), None
        from runners.images import fitted  # Pillow is loaded only for a file that needs it

        if image := fitted(file.path, image_bytes):
            if file.path in self._refused or not self._takes(image[0]):
                return "It is an image, which you cannot see. Say so if that matters.", None
            self._images.add(file.path)
            return "The image comes with this message.", Content(*image)
        size = f"{len(data):,} bytes of {media_type}"
        if media_type.startswith("image/"):
            return f"Its {size} are damaged, or of a kind that cannot be shown.", None
        if self._takes(media_type) and len(data) <= other_bytes:
            return f"Its {size} come with this message.", Content(media_type, data)
        return f"Its {size} are not shown here.", None

    def _quoted(self, text: str, chars: int) -> str:
        # Redact before cutting, since half of a secret cannot be recognised.
        text = self._secrets.redact(text)
        if len(text) <= chars:
            return f"Its text:\n{wording.fenced(text)}"
        excerpt = wording.fenced(wording.clip(text, min(chars, _EXCERPT_CHARS)))
        return f"The start and end of its {len(text):,} characters. {_READ_AGAIN}\n{excerpt}"


def _joined(shown: Sequence[Shown], text: str) -> Shown:
    words = "\n\n".join(filter(None, [*(note for note, _ in shown), text]))
    return words, [content for _, contents in shown for content in contents]
