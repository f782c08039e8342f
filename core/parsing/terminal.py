"""A program's raw output as the plain text that a terminal would be showing."""

import re

_LINE_START = re.compile(r"\x1b\[[01]?G")
_CURSOR_UP = re.compile(r"\x1b\[(\d{0,4})[AF]")
_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]?"  # colours and cursor moves
    r"|[\]PX^_][^\x07\x1b\n]*\x07?"  # titles and links
    r"|[ -/]*[0-~]?)"
)
_CONTROL = re.compile(r"[\x00-\x07\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def render(raw: bytes) -> str:
    """The text without escapes or control characters, and without lines that were drawn over."""
    text = _LINE_START.sub("\r", raw.decode(errors="replace"))
    first, *moves = _CURSOR_UP.split(text)
    lines = _plain(first).split("\n")
    for count, after in zip(moves[::2], moves[1::2], strict=True):
        del lines[-int(count or 1) - 1 :]
        lines += _plain(after).split("\n")
    return "\n".join(map(_last_drawn, lines)).strip("\n")


def all_drawn(raw: bytes) -> str:
    """As `render`, but what was drawn over is kept, on a line of its own."""
    text = _CURSOR_UP.sub("\r", _LINE_START.sub("\r", raw.decode(errors="replace")))
    lines: list[str] = []
    for line in _plain(text).split("\n"):
        for drawn in [part for part in line.split("\r") if part.strip()] or [""]:
            if "\b" in drawn:
                lines += filter(None, drawn.split("\b"))
            lines.append(_last_drawn(drawn))
    return "\n".join(lines).strip("\n")


def last_lines(text: str, max_chars: int) -> str:
    """The whole lines at the end that fit, or the end of the last one if it alone does not."""
    if len(text) <= max_chars:
        return text
    end = text[-max_chars - 1 :]
    return end.partition("\n")[2] or end[1:]


def _plain(text: str) -> str:
    return _CONTROL.sub("", _ESCAPE.sub("", text))


def _last_drawn(line: str) -> str:
    drawn = next((part for part in reversed(line.split("\r")) if part.strip()), "")
    if "\b" not in drawn:
        return drawn.rstrip()
    kept: list[str] = []
    for character in drawn:
        if character != "\b":
            kept.append(character)
        elif kept:
            kept.pop()
    return "".join(kept).rstrip()
