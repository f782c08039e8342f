"""Telling an author's own words from the code and quotations among them.

Each function returns a text of the same length, with what it hides replaced by `HIDDEN`, so that
a position found in the result is a position in the original.
"""

import re
from collections import defaultdict, deque
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

HIDDEN = "\ufffc"

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_MAY_HOLD_CODE_BLOCK = re.compile(r"```|~~~|    |\t")
_PARAGRAPH = re.compile(r"(?:[^\n]|\n(?![ \t\r]*+\n))++")
_BACKTICKS = re.compile(r"(?<![\\`])`+")
# Quotations are found line by line, as chat apps show them. Markdown would also include the
# unmarked line below.
_BLOCK_QUOTE = re.compile(r"^[ \t]*+(?:(?:[-*+]|\d{1,3}[.)])[ \t]++)?>.*", re.MULTILINE)
_QUOTATION = re.compile(
    r"""
      (?: (?<![^\W_]) | (?<=[^\x00-\u3040]) ) " [^"]*+ "
    | „ [^„“”]*+ [“”] | “ [^“”]*+ ” | « [^«»]*+ » | » [^«»]*+ « | ‚ [^‚‘]*+ ‘
    | 「 [^「」]*+ 」 | 『 [^『』]*+ 』 | ＂ [^＂]*+ ＂
    | (?<![^\W_]) ['‘] (?=\S) (?: [^'‘’\n] | (?<=\w) ['’] (?=[^\W_]) )++ ['’]
    | ~~ [^~]++ ~~
    """,
    re.VERBOSE,
)
_ADDRESS = re.compile(
    r"(?i)(?<![a-z0-9])(?:(?:https?|ftp|ssh)://|www\.|mailto:)[^\s<>。、，；！？]*"
)


def lines(text: str) -> list[str]:
    """The lines as Markdown counts them, with their endings."""
    return _LINE.findall(text)


def outside_blocks(text: str) -> str:
    """Hide code blocks and block quotes."""
    if _MAY_HOLD_CODE_BLOCK.search(text):
        rows = lines(text)
        for token in _block_parser().parse(text):
            if token.type in ("fence", "code_block") and token.map:
                start, end = token.map
                rows[start:end] = map(_hide, rows[start:end])
        text = "".join(rows)
    return _hide_all(_BLOCK_QUOTE, text)


def own_words(text: str) -> str:
    """Hide all code, all quotations, struck-out text and URLs."""

    def inline(paragraph: re.Match[str]) -> str:
        return _hide_all(_QUOTATION, _hide_code_spans(paragraph[0]))

    return _hide_all(_ADDRESS, _PARAGRAPH.sub(inline, outside_blocks(text)))


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # The import takes 0.1 s, so it is left out of start-up.

    # These rules take quadratic time on some input. `_BLOCK_QUOTE` finds the quotations instead.
    slow = ["blockquote", "lheading", "reference"]
    return MarkdownIt("commonmark", {"html": False}).disable(["inline", *slow])


def _hide_code_spans(paragraph: str) -> str:
    runs = list(_BACKTICKS.finditer(paragraph))
    ahead: defaultdict[str, deque[re.Match[str]]] = defaultdict(deque)
    for run in runs:
        ahead[run[0]].append(run)
    pieces, done = [], 0
    for run in runs:
        closers = ahead[run[0]]
        closers.popleft()
        if run.start() >= done and closers:
            end = closers[0].end()
            pieces += [paragraph[done : run.start()], _hide(paragraph[run.start() : end])]
            done = end
    return "".join(pieces) + paragraph[done:]


def _hide_all(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: _hide(found[0]), text)


def _hide(text: str) -> str:
    return re.sub(r"\S", HIDDEN, text)
