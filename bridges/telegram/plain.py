"""Simpler forms of a part, for when Telegram refuses it."""

import html
import re
from dataclasses import replace

from bridges.markup import utf16_length
from bridges.telegram.dialects import TelegramHtml
from bridges.telegram.render import MAX_TEXT, Part

_PING = re.compile(r'(<a href="tg://user[^>]*>[^<]*</a>)')
_LINK = re.compile(r'<a href="(http[^"]*)">(?!\1</a>)([^<]*)</a>', re.IGNORECASE)
_TAG = re.compile(r"<[^>]*>")


def unformatted(part: Part) -> Part:
    """Only its pings stay marked up. A link's address follows its label, where that fits."""
    spelled_out = _LINK.sub(r"\2 (\1)", part.html)
    fits = utf16_length(_shown(spelled_out)) + spelled_out.count("@") <= MAX_TEXT
    pieces = _PING.split(spelled_out if fits else part.html)
    # Escaped afresh, because an @name that was safe inside code would now ping.
    pieces[::2] = [TelegramHtml().escape(_shown(piece)) for piece in pieces[::2]]
    return replace(part, html="".join(pieces))


def without_file(part: Part) -> Part:
    return replace(part, file=None)


def without_buttons(part: Part) -> Part:
    return replace(part, keyboard=())


def _shown(markup: str) -> str:
    return html.unescape(_TAG.sub("", markup))
