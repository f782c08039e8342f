"""Finds a condition's texts, and quotes the lines that hold them."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice

from runners.probes.conditions import Contains
from runners.probes.patterns import find_patterns
from runners.probes.trouble import find_trouble, is_denied

_BEFORE, _AFTER = 80, 160
_LONGEST_WORD = 400
_WORD = re.compile(r"[^\s\"',;<>]*")


@dataclass(frozen=True, slots=True)
class Hit:
    text: str  # the alternative that was found
    line: str


def search(text: str, condition: Contains, most: int = 1) -> list[Hit]:
    """The first `most` hits, in the order in which they occur."""
    if condition.regex:
        found = find_patterns(condition.texts, text, most)
    else:
        found = _find_texts(condition, text, most)
    return [Hit(condition.texts[index], _line_at(text, at)) for at, index in sorted(found)[:most]]


def one_line(text: str, limit: int = 120) -> str:
    """Short, on one line, and fit to store: JSON can hold a NUL or half a surrogate pair."""
    text = " ".join(text.encode(errors="replace").decode().replace("\0", "").split())
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _find_texts(condition: Contains, text: str, most: int) -> list[tuple[int, int]]:
    folded = text.casefold()
    found = [
        (at, index)
        for index, wanted in enumerate(condition.texts)
        for at in islice(_places(wanted, condition.whole_words, folded), most)
    ]
    if found and len(folded) != len(text):  # "ß" folds to "ss", which moves all that follows
        reach = max(found)[0] + 1
        ends = array("I", accumulate(map(len, map(str.casefold, text[:reach]))))
        return [(bisect_right(ends, at), index) for at, index in found]
    return found


def _places(wanted: str, whole_words: bool, folded: str) -> Iterator[int]:
    """Whoever waits for an error is not waiting for "0 errors", and a real one may follow."""
    names_trouble = bool(find_trouble(wanted))
    for match in re.finditer(_pattern(wanted, whole_words), folded):
        if not (names_trouble and is_denied(folded, *match.span())):
            yield match.start()


def _pattern(wanted: str, whole_words: bool) -> str:
    pattern = r"\s+".join(map(re.escape, wanted.casefold().split()))
    before = r"(?<!\S)" if wanted.startswith(" ") else ""
    after = r"(?!\S)" if wanted.endswith(" ") else ""
    if whole_words:
        # Latin letters only, since scripts such as Chinese put no spaces between words.
        return rf"(?<![a-z0-9]){before}{pattern}{after}(?![a-z0-9])"
    return before + pattern + after


def _line_at(text: str, at: int) -> str:
    """The line, or of a long one the part around `at`."""
    start = text.rfind("\n", 0, at) + 1
    line = text[at : at + _AFTER + 1].partition("\n")[0]
    ending = f"{line[:_AFTER]}…" if len(line) > _AFTER else line
    begin = max(at - _BEFORE, start)
    # The quote starts at the beginning of a word, since redaction knows a secret by its prefix.
    earlier = text[max(begin - _LONGEST_WORD, start) : begin]
    begin -= len(_WORD.findall(earlier[::-1])[0])
    return one_line(("…" if begin > start else "") + text[begin:at] + ending, limit=1000)
