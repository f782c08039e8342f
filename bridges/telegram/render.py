"""A `Post` as messages in Telegram's HTML."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from bridges.markup import (
    Block,
    Dialect,
    Link,
    Moment,
    Ping,
    Style,
    compose,
    parse,
    pinged,
    split,
    utf16_length,
)
from core.seams.bridge import Button, Post

MAX_TEXT = 4096  # once the tags are gone
MAX_BYTES = 32_768  # with the tags
MAX_ENTITIES = 100  # later ones are ignored, a ping among them
MAX_TOAST = 200

_ROW_BUTTONS, _ROW_LETTERS = 3, 30  # more, and a phone cuts the labels short
_TAGS = {Style.BOLD: "b", Style.ITALIC: "i", Style.STRIKE: "s"}
# Telegram finds mentions in the text as it is shown, so one may run on into the next span.
_AT_SIGN = re.compile(r"(?<![A-Za-z0-9_])@(?=\w|$)")
# It drops a link to any other kind of address, such as one whose host has no dot.
_WEB_ADDRESS = re.compile(r"https?://[\w-]+(\.[\w-]+)+(:\d{1,5})?([/?#].*)?", re.IGNORECASE)
_LAST_MOMENT = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Part:
    html: str
    pings: bool = False
    keyboard: tuple[tuple[Button, ...], ...] = ()

    def with_plain_times(self) -> Self:
        return replace(self, html=re.sub(r"</?tg-time[^>]*>", "", self.html))


class TelegramHtml(Dialect):
    def escape(self, text: str) -> str:
        return _literal(_AT_SIGN.sub("@\N{WORD JOINER}", text))

    def emphasis(self, style: Style, markup: str) -> str:
        return f"<{_TAGS[style]}>{markup}</{_TAGS[style]}>"

    def code(self, text: str) -> str:
        return f"<code>{_literal(text)}</code>"

    def fence(self, text: str, language: str) -> str:
        if language:
            return f'<pre><code class="language-{language}">{_literal(text)}</code></pre>'
        return f"<pre>{_literal(text)}</pre>"

    def link(self, link: Link) -> str:
        if not _WEB_ADDRESS.fullmatch(link.url):
            address = link.url.removeprefix("mailto:")
            return self.escape(address if link.text == address else _spelled_out(link))
        label = _literal(link.text) if link.bare else self.escape(link.text)
        return f'<a href="{_attribute(link.url)}">{label}</a>'

    def ping(self, ping: Ping) -> str:
        return f'<a href="tg://user?id={_attribute(ping.person)}">{self.escape(ping.text)}</a>'

    def moment(self, moment: Moment) -> str:
        label = self.escape(moment.text)
        if moment.at > _LAST_MOMENT:
            return label
        form = "t" if moment.time_only else "wDt"
        return f'<tg-time unix="{moment.at}" format="{form}">{label}</tg-time>'

    def quote(self, markup: str) -> str:
        return f"<blockquote>{markup}</blockquote>"

    def folded(self, markup: str) -> str:
        # Quotations cannot nest.
        inner = re.sub(r"<(/?)blockquote>", r"<\1i>", markup)
        return f"<blockquote expandable>{inner}</blockquote>"


_dialect = TelegramHtml()


def render(post: Post) -> list[Part]:
    *parts, last = (
        Part(_dialect.write(blocks), bool(pinged(blocks))) for blocks in split(compose(post), _fits)
    )
    return [*parts, replace(last, keyboard=_keyboard(post.buttons))]


def toast(markdown: str) -> str:
    """The answer to a press, which takes no markup."""
    text = "\n".join(block.text for block in parse(markdown))
    if utf16_length(text) <= MAX_TOAST:
        return text
    return text.encode("utf-16-le")[: 2 * (MAX_TOAST - 1)].decode("utf-16-le", "ignore") + "…"


def _literal(text: str) -> str:
    return html.escape(text, quote=False)


def _attribute(text: str) -> str:
    return _literal(text).replace('"', "&quot;")


def _spelled_out(link: Link) -> str:
    return link.url if link.bare else f"{link.text} ({link.url})"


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
