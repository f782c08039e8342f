"""Reading "run [on <host>] <command>", and noticing what a keyboard has done to the command."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from core.errors import Refused

_RUN = re.compile(r"\s*(?:please\s+)?run:?\s+(.+)", re.IGNORECASE | re.DOTALL)
_HOST_FIRST = re.compile(
    r"(?:on\s+|(?:--|[–—])on(?:=|\s+))`?([^\s`]+?)`?[:,]?(?:\s+(?:(?:--|[–—])\s+)?|$)",
    re.IGNORECASE,
)
_HOST_LAST = re.compile(r"\son (?:the )?`?([\w.@-]*\w)`?[.!]?$", re.IGNORECASE)
_IN_CODE_MARKS = re.compile(r"```(?:(?:ba|z)?sh\n|shell\n|console\n)?(.+?)```|`([^`]+)`", re.DOTALL)
# An en dash stands for two hyphens before a long option, and elsewhere for one.
_LONG_OPTION = re.compile(r"(?<!\S)–(?=[a-z][a-z-]{2})")
_ASCII_FORMS = str.maketrans(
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

    Raises `Refused` if a final "on NAME" could be either one of `hosts` or part of the command.
    """
    if not (match := _RUN.fullmatch(text)):
        return None
    typed, host = match[1].strip(), None
    if on := _HOST_FIRST.match(typed):
        typed, host = typed[on.end() :], on[1]
    elif (on := _HOST_LAST.search(typed)) and not _IN_CODE_MARKS.fullmatch(typed):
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
    """The command with smart quotes, dashes and the like put back to ASCII. None if it has none."""
    original = _LONG_OPTION.sub("--", command).translate(_ASCII_FORMS)
    return original if original != command else None
