"""Putting outside text and times into the Markdown of a post."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from core.ports.bridge import TIME_SCHEME

_MARKUP = re.compile(r"[\\`*\[\]<~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)")
_URL = re.compile(r"(https?://[^\s<>`\[\]]+)")


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def clip(text: str, limit: int) -> str:
    """Its beginning and its end."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"


def escape(text: str) -> str:
    """Markdown that reads exactly as `text` does."""
    pieces = _URL.split(text)
    pieces[::2] = [_MARKUP.sub(r"\\\g<0>", piece) for piece in pieces[::2]]
    pieces[1::2] = [f"<{url}>" if _MARKUP.search(url) else url for url in pieces[1::2]]
    return "".join(pieces)


def code(text: str, limit: int = 80) -> str:
    line = shorten(text, limit)
    ticks = "`" * (_longest_ticks(line) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def command(text: str, remote: str | None, limit: int = 80) -> str:
    return code(text, limit) + (f" on {escape(remote)}" if remote else "")


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_ticks(text) + 1)
    return f"{fence}{language}\n{text.strip(chr(10))}\n{fence}"


def finding(text: str) -> str:
    """Its first line is a sentence, and any others are output."""
    sentence, _, output = text.partition("\n")
    return f"{escape(sentence)}\n\n{fenced(output)}" if output.strip() else escape(sentence)


def moment(at: float, zone: str | None, now: float) -> str:
    """A time that bridges show in each reader's zone where they can, and else in `zone`."""
    local = datetime.fromtimestamp(at, ZoneInfo(zone or "UTC"))
    today = datetime.fromtimestamp(now, local.tzinfo).date() == local.date()
    label = f"{local:%H:%M %Z}" if today else f"{local:%a} {local.day} {local:%b %H:%M %Z}"
    return f"[{label}]({TIME_SCHEME}{int(at)})"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
