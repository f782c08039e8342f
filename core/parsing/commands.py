"""Reading "run [on <host>] <command>", and noticing what a keyboard has done to the command."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from core.errors import Refused

_RUN = re.compile(r"\s*(?:please\s+)?run:?\s+(.+)", re.IGNORECASE | re.DOTALL)
_ON = re.compile(
    r"(?:on\s+|(?:--|[–—])on(?:=|\s+))`?([^\s`]+?)`?[:,]?(?:\s+(?:(?:--|[–—])\s+)?|$)",
    re.IGNORECASE,
)
_ON_LAST = re.compile(r"\son (?:the )?`?([\w.@-]*\w)`?[.!]?$", re.IGNORECASE)
_IN_CODE_MARKS = re.compile(r"```(?:(?:ba|z)?sh\n|shell\n|console\n)?(.+?)```|`([^`]+)`", re.DOTALL)
# An en dash stands for two hyphens before a long option, and elsewhere for one.
_LONG_OPTION = re.compile(r"(?<!\S)–(?=[a-z][a-z-]{2})")
_ORIGINALS = str.maketrans(
    {
        **dict.fromkeys("“”„«»″", '"'),
        **dict.fromkeys("‘’‚′´", "'"),
        **dict.fromkeys("–‐‑‒−", "-"),
        **dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000", " "),
        **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),
        **{chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # full-width forms
        "—": "--",
        "…": "...",
        "×": "x",
        "→": "->",
        "≥": ">=",
        "≤": "<=",
        "≠": "!=",
    }
)


@dataclass(frozen=True, slots=True)
class TypedCommand:
    command: str
    in_ascii: str | None  # what was probably typed, if a keyboard may have replaced characters
    host: str | None = None


def read_run(text: str, hosts: Collection[str] = ()) -> TypedCommand | None:
    """A command in code marks is taken as it is, without the marks.

    Raises `Refused` if its last words could be one of `hosts`, or its own arguments.
    """
    if not (match := _RUN.fullmatch(text)):
        return None
    typed, host = match[1].strip(), None
    if on := _ON.match(typed):
        typed, host = typed[on.end() :], on[1]
    elif (on := _ON_LAST.search(typed)) and not _IN_CODE_MARKS.fullmatch(typed):
        rest = typed[: on.start()].rstrip()
        if _IN_CODE_MARKS.fullmatch(rest):
            typed, host = rest, on[1]
        elif on[1].casefold() in hosts:
            raise Refused(
                f"To run it on {on[1]}, say “run on {on[1]} {rest}”. If “{on[0].strip()}” is part "
                "of the command, put the whole command in code marks."
            )
    if marked := _IN_CODE_MARKS.fullmatch(typed):
        return TypedCommand((marked[1] or marked[2]).strip(), None, host)
    return TypedCommand(typed, in_ascii(typed), host)


def in_ascii(command: str) -> str | None:
    """None if it holds nothing that a keyboard puts in for ASCII."""
    original = _LONG_OPTION.sub("--", command).translate(_ORIGINALS)
    return original if original != command else None
