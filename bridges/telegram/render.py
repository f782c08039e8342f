"""A `Post` as Telegram messages."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from bridges.attachments import has_words
from bridges.markup import Block, compose, parse, pinged, split, utf16_length
from bridges.telegram.dialects import TelegramHtml
from core.ports.bridge import Attachment, Button, Post

MAX_TEXT = 4096  # once the tags are gone
MAX_BYTES = 32_768  # with the tags
MAX_ENTITIES = 100  # later ones are ignored, a ping among them
MAX_UPLOAD_BYTES = 50 * 2**20
MAX_TOAST = 200
_TOAST_SOURCE = 2000  # it is made on the event loop, so no more than this is read

_ROW_BUTTONS, _ROW_LETTERS = 3, 30  # more, and a phone cuts the labels short


@dataclass(frozen=True, slots=True)
class Part:
    html: str
    notify: bool = False
    keyboard: tuple[tuple[Button, ...], ...] = ()
    file: Attachment | None = None  # `html` is then sent only if the file cannot be

    def with_plain_times(self) -> Self:
        return replace(self, html=re.sub(r"</?tg-time[^>]*>", "", self.html))


_dialect = TelegramHtml()


def render(post: Post) -> list[Part]:
    words = _words(post) if has_words(post) else []
    first, *rest = *words, *map(_file, post.files)
    return [replace(first, notify=first.notify or post.notify), *rest]


def _file(file: Attachment) -> Part:
    instead = _words(Post(file.instead))[0]
    return replace(instead, file=file) if 0 < file.size <= MAX_UPLOAD_BYTES else instead


def _words(post: Post) -> list[Part]:
    *parts, last = (
        Part(_dialect.write(blocks), bool(pinged(blocks))) for blocks in split(compose(post), _fits)
    )
    return [*parts, replace(last, keyboard=_keyboard(post.buttons))]


def toast(markdown: str) -> str:
    """The answer to a press, which takes no markup."""
    text = "\n".join(block.text for block in parse(markdown[:_TOAST_SOURCE]))
    if utf16_length(text) <= MAX_TOAST:
        return text
    return text.encode("utf-16-le")[: 2 * (MAX_TOAST - 1)].decode("utf-16-le", "ignore") + "…"


def _fits(blocks: Sequence[Block]) -> bool:
    markup = _dialect.write(blocks)
    text, tags = re.subn(r"<[^>]*>", "", markup)
    return (
        len(markup.encode()) <= MAX_BYTES
        and tags <= 2 * MAX_ENTITIES
        and utf16_length(html.unescape(text)) <= MAX_TEXT
    )


def _keyboard(buttons: Sequence[Button]) -> tuple[tuple[Button, ...], ...]:
    rows: list[tuple[Button, ...]] = []
    for button in buttons:
        if rows and _has_room(row := (*rows[-1], button)):
            rows[-1] = row
        else:
            rows.append((button,))
    return tuple(rows)


def _has_room(row: Sequence[Button]) -> bool:
    # The buttons of a row are equally wide.
    widest = max(len(button.label) for button in row)
    return len(row) <= _ROW_BUTTONS and widest * len(row) <= _ROW_LETTERS
