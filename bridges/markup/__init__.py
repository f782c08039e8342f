"""Markdown, parsed once and written in each platform's dialect.

`compose(post)` gives blocks with the pings placed, and a `Dialect` writes them:

    texts = dialect.parts(compose(post), lambda text: len(text) <= 2000)

A platform whose messages have several fields calls `split` with a test of its own, and sorts
each part's blocks into those fields by their `role`.
"""

from bridges.markup.compose import compose
from bridges.markup.dialect import Dialect, utf16_length
from bridges.markup.parse import parse
from bridges.markup.split import split
from bridges.markup.tree import (
    Block,
    Code,
    Fence,
    Link,
    Moment,
    Ping,
    Prose,
    Role,
    Span,
    Style,
    Text,
    pinged,
)

__all__ = [
    "Block",
    "Code",
    "Dialect",
    "Fence",
    "Link",
    "Moment",
    "Ping",
    "Prose",
    "Role",
    "Span",
    "Style",
    "Text",
    "compose",
    "parse",
    "pinged",
    "split",
    "utf16_length",
]
