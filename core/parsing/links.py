"""Finding the link that "this" means in "watch this"."""

import re

from core.parsing.watches import WatchRequest, read_watch

_LINK = re.compile(r"https?://[^\s<>|\"'`]*[^\s<>|\"'`.,;:!?)\]]")
_BLOCK = re.compile(r"(?m)^\[")
_THIS = re.compile(r"\b(?:this|that|it)(?: (?:one|link|run|build|pr|page))?\b(?: for me\b)?", re.I)
_PLACEHOLDER = "https://example.com"


def points_to_a_link(text: str) -> bool:
    return read_watch_of(text, _PLACEHOLDER) is not None


def read_watch_of(text: str, quoted: str) -> WatchRequest | None:
    link = _likeliest_link(quoted)
    if link is None or not _THIS.search(text):
        return None
    return read_watch(_THIS.sub(lambda _: f"<{link}>", text, count=1))


def _likeliest_link(quoted: str) -> str | None:
    """The best link in the last quoted block that has any.

    The last block is what the message itself points to. Within it, a CI run is preferred, then a
    pull request, then any other link. Among equals, the latest wins.

    There a run goes before a pull request, that before any other link, and later before earlier.
    """
    blocks = [links for block in _BLOCK.split(quoted) if (links := _LINK.findall(block))]
    links = blocks[-1][::-1] if blocks else []
    return min(
        links, key=lambda link: ("/actions/runs/" not in link, "/pull/" not in link), default=None
    )
