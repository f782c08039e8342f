"""Google Chat's two spellings: CommonMark in a message's text, a little HTML in its card."""

import html
import re

from bridges.markup import Dialect, Link, Ping, Prose, Style

_MENTION_TAG = re.compile(r"<(?=users/[^\s<>]*>|chat-user\b)", re.IGNORECASE)
_ALWAYS_MARKS = "\\`*~[]<>|"  # the backslash is first, so that no escape is escaped again
_SOMETIMES_MARK = re.compile(r"_(?<![^\W_]_)|_(?![^\W_])|&(?=#?\w+;)|!$")
_BLOCK_MARK = re.compile(r"^[ \t]*(?:(?=[-+=#])|([0-9]+)(?=[.)](?:\s|$)))", re.MULTILINE)
_MARGIN = re.compile(r"^[ \t]+", re.MULTILINE)

_MARKS = {Style.BOLD: "**", Style.ITALIC: "*", Style.STRIKE: "~~"}
_TAGS = {Style.BOLD: "b", Style.ITALIC: "i", Style.STRIKE: "s"}


def _defused(text: str) -> str:
    """Break a mention's tag with an invisible character, since escapes and code may not stop it."""
    return _MENTION_TAG.sub("<\N{WORD JOINER}", text)


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall(r"`+", text))])


class MessageMarkdown(Dialect):
    line_break = "  \n"

    def escape(self, text: str) -> str:
        text = _defused(text)
        for mark in _ALWAYS_MARKS:
            text = text.replace(mark, f"\\{mark}")
        return _SOMETIMES_MARK.sub(r"\\\g<0>", text)

    def emphasis(self, style: Style, markup: str) -> str:
        return f"{_MARKS[style]}{markup}{_MARKS[style]}"

    def code(self, text: str) -> str:
        ticks = _backticks(text, 1)
        pad = " " if "`" in text or text[0] == text[-1] == " " else ""
        return f"{ticks}{pad}{_defused(text)}{pad}{ticks}"

    def fence(self, text: str, language: str) -> str:
        ticks = _backticks(text, 3)
        return f"{ticks}{language}\n{_defused(text)}\n{ticks}"

    def link(self, link: Link) -> str:
        url = re.sub(r"[\\()]|&(?=#?\w+;)", r"\\\g<0>", link.url)
        return f"[{self.escape(link.text)}]({url})"

    def ping(self, ping: Ping) -> str:
        return f'<chat-user data-user="{html.escape(ping.person)}">'

    def prose(self, block: Prose) -> str:
        # Lists are laid out already, so nothing at the start of a line may be read as markup.
        return _BLOCK_MARK.sub(r"\1\\", _MARGIN.sub("", super().prose(block)))


class CardHtml(Dialect):
    def escape(self, text: str) -> str:
        return html.escape(text, quote=False)

    def emphasis(self, style: Style, markup: str) -> str:
        return f"<{_TAGS[style]}>{markup}</{_TAGS[style]}>"

    def code(self, text: str) -> str:
        return f"<code>{self.escape(text)}</code>"

    def fence(self, text: str, language: str) -> str:
        return f"<pre>{self.escape(text)}</pre>"

    def link(self, link: Link) -> str:
        return f'<a href="{html.escape(link.url)}">{self.escape(link.text)}</a>'

    def ping(self, ping: Ping) -> str:
        return self.escape(f"@{ping.text}")

    def quote(self, markup: str) -> str:
        return f"<i>{markup}</i>"

    def footer(self, markup: str) -> str:
        return f'<font color="#80868b">{markup}</font>'
