"""Markdown, parsed once and written in each platform's dialect.

`compose(post)` gives blocks with the pings placed, `split` deals them out into runs that each pass
a platform's own test of size, and a `Dialect` writes a run:

    runs = split(compose(post), lambda run: len(dialect.write(run)) <= 2000)

A platform whose messages have several fields sorts each run's blocks into them by their `role`.

All of it takes time in proportion to the text, and may run in several threads at once.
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
