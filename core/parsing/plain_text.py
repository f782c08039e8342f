"""Markdown without its marks, for a notification or an excerpt.

This is a few patterns and not a parser, because a search runs it on many messages at once. Each
looks only a short way for its closing mark, so a text full of marks cannot make it slow.
"""

import re

_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")
_RULE = re.compile(r"[\s|:]*[-=*_]{3}[\s|:=*_-]*")  # also the line below a table's heading
_LINE_START = re.compile(r"(?:\s*>)*\s*(?:#{1,6} +|[-*+] +(?:\[[ xX]\] +)?)?")
_INLINE = re.compile(
    r"""
      \\ (?P<escaped>[^\w\s]|_)
    | (?<!`) (?P<ticks>`{1,4}+) (?P<code>.{1,500}?) (?<!`) (?P=ticks) (?!`)
    | < (?P<address>https?://[^\s<>]++) >
    | !? \[ (?P<label>(?:\\.|[^\[\]\\]){0,500}+) \] \( (?:[^()\s]|\([^()\s]*+\))*+ \)
    | (?P<stars>\*\*\*?|~~|(?<!\w)(?:\*|__?)) (?=[^\s*_]) (?P<stressed>.{1,200}?) (?<![\s\\])
      (?P=stars) (?!(?<=_)\w)
    """,
    re.VERBOSE,
)


def plain_text(markdown: str) -> str:
    """Code is kept as it was written, and of a link only its label is kept."""
    lines, fence = [], ""
    for line in markdown.splitlines():
        found = _FENCE.match(line)
        if found and found[1].startswith(fence):
            fence = "" if fence else found[1]
        elif fence:
            lines.append(line)
        elif not _RULE.fullmatch(line):
            lines.append(_inline(_without_block_marks(line)))
    return "\n".join(lines)


def _without_block_marks(line: str) -> str:
    if line.lstrip().startswith("|"):
        return " · ".join(cell.strip() for cell in re.split(r"(?<!\\)\|", line) if cell.strip())
    return _LINE_START.sub("", line, count=1)


def _inline(text: str) -> str:
    return _INLINE.sub(_shown, text)


def _shown(found: re.Match[str]) -> str:
    if found["code"]:
        return found["code"].strip()
    inner = found["label"] or found["stressed"] or ""
    return found["escaped"] or found["address"] or _inline(inner)
