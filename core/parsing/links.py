"""Finding the link that "this" means in "watch this"."""

import re

from core.parsing.watches import WatchRequest, read_watch

_LINK = re.compile(r"https?://[^\s<>|\"'`]*[^\s<>|\"'`.,;:!?)\]]")
_RUN_OR_PULL_REQUEST = re.compile(r"/actions/runs/\d|/pull/\d")
_THIS = re.compile(r"\b(?:this|that|it)(?: (?:one|link|run|build|pr|page))?\b(?: for me\b)?", re.I)
_PLACEHOLDER = "https://example.com"


def points_to_a_link(text: str) -> bool:
    return read_watch_of(text, _PLACEHOLDER) is not None


def read_watch_of(text: str, quoted: str) -> WatchRequest | None:
    """A run or a pull request goes before any other link, and a later one before an earlier."""
    links = _LINK.findall(quoted)[::-1]
    link = next(filter(_RUN_OR_PULL_REQUEST.search, links), links[0] if links else None)
    if link is None or not _THIS.search(text):
        return None
    return read_watch(_THIS.sub(lambda _: f"<{link}>", text, count=1))
