"""Writing to a terminal. No text from a job, a model or a person is markup or an escape."""

import os
import sys
import textwrap
import time
from collections.abc import Sequence
from datetime import datetime
from typing import TextIO

from core.parsing.durations import say_duration
from core.parsing.terminal import render
from core.wording import shorten

BOLD, DIM, RED, GREEN, YELLOW = "1", "2", "31", "32", "33"


def harmless(text: str) -> str:
    """Without escapes and control characters, and with nothing drawn over."""
    shown = text.replace("\r\n", "\n").replace("\r", " ").replace("\b", "")
    return render(shown.encode(errors="replace"))


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, style: str = "", stream: TextIO | None = None) -> str:
    clean = harmless(text)
    return f"\x1b[{style}m{clean}\x1b[0m" if style and has_colour(stream or sys.stdout) else clean


def say(text: str = "", style: str = "") -> None:
    print(styled(text, style), flush=True)


def note(text: str) -> None:
    """A remark beside the output proper."""
    print(styled(text, DIM, sys.stderr), file=sys.stderr, flush=True)


def indented(text: str, by: int) -> str:
    return textwrap.indent(harmless(text), " " * by)


def table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """One line a row, never cut to the terminal's width, so that it can be piped and copied."""
    lines = [list(heads), *([shorten(harmless(cell), 200) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        say("  ".join(map(str.ljust, line, widths)), "" if number else DIM)


def local_time(moment: float) -> str:
    local, now = datetime.fromtimestamp(moment).astimezone(), datetime.now().astimezone()
    if local.date() == now.date():
        return f"{local:%H:%M}"
    year = f" {local.year}" if local.year != now.year else ""
    return f"{local:%a} {local.day} {local:%b}{year} {local:%H:%M}"


def exact_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment).astimezone():%Y-%m-%d %H:%M:%S %Z}"


def relative_time(moment: float) -> str:
    ahead = moment - time.time()
    return f"in {say_duration(ahead)}" if ahead > 0 else f"{say_duration(-ahead)} ago"
