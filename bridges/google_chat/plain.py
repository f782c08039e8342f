"""Simpler forms of a part, for when Google refuses its card."""

import html
import re
from dataclasses import replace

from bridges.google_chat.dialects import MessageMarkdown
from bridges.google_chat.render import Part
from bridges.markup import Prose, Text

_LINK = re.compile(r'<a href="([^"]*)">(?!\1</a>)([^<]*)</a>')
_TAG = re.compile(r"<[^>]*>")


def without_sections(part: Part) -> Part:
    """Move the card's text to the end of the message's text."""
    markups = (markup for each in part.sections for markup in (each.folded_under, each.html))
    paragraphs = [part.text, *(_as_text(markup) for markup in markups if markup)]
    return replace(part, text="\n\n".join(filter(None, paragraphs)), sections=())


def without_buttons(part: Part) -> Part:
    return replace(part, buttons=())


def _as_text(markup: str) -> str:
    words = _TAG.sub("", _LINK.sub(r"\2 (\1)", markup.replace("<br>", "\n")))
    return MessageMarkdown().prose(Prose((Text(html.unescape(words)),)))
