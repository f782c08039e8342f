"""The part of a text that a search found, with its words marked."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

from core.parsing.plain_text import plain_text
from storage.folding import for_search

_BEFORE, _LENGTH = 30, 180


def readable(markdown: str, words: Sequence[str]) -> str:
    """Without its marks, unless that would hide what was found, such as the address of a link."""
    plain = plain_text(markdown)
    written, shown = for_search(markdown), for_search(plain)
    return plain if all(word in shown for word in words if word in written) else markdown


def excerpt(text: str, words: Sequence[str]) -> list[str]:
    """Pieces of the text, of which every second is a match. `words` are folded already."""
    text = " ".join(text.split())
    folded = for_search(text)
    first = min((at for word in words if (at := folded.find(word)) >= 0), default=0)
    found_at = bisect_right(range(len(text)), first, key=lambda n: len(for_search(text[:n]))) - 1
    start = max(found_at - _BEFORE, 0)
    if start:
        start = text.find(" ", start, found_at) + 1 or start
    pieces = _marked(text[start : start + _LENGTH], words)
    pieces[0] = "…" * (start > 0) + pieces[0]
    pieces[-1] += "…" * (start + _LENGTH < len(text))
    return pieces


def _marked(text: str, words: Sequence[str]) -> list[str]:
    origins = [n for n, char in enumerate(text) for _ in for_search(char)] + [len(text)]
    folded, hits = "".join(map(for_search, text)), set[int]()
    for word in words:
        for match in re.finditer(re.escape(word), folded):
            # An accent that is a character of its own stays with its letter.
            end = max(origins[match.end()], origins[match.end() - 1] + 1)
            hits.update(range(origins[match.start()], end))
    runs = groupby(enumerate(text), lambda numbered: numbered[0] in hits)
    pieces = [""] * (0 in hits) + ["".join(char for _, char in run) for _, run in runs]
    return pieces if len(pieces) % 2 else [*pieces, ""]
