"""Telling whether a command is one simple command, and whether an `allow` pattern covers it."""

import re
import shlex
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

# A simple command has only quotes in which nothing is substituted, and characters that do not
# chain, redirect or substitute.
_SIMPLE = re.compile(r"""(?:'[^'\n]*'|"[^"$`\\\n]*"|\\.|[^'"$`\\;&|<>()#\n\r])++""")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_EXPANDED_BY_A_SHELL = re.compile(r"[*?\[\]{}~!\\]|(?:^|\s)=")
# A shell's built-in versions of these commands can evaluate an argument as code.
_EVALUATING_BUILT_INS = frozenset(
    ["printf", "test", "read", "let", "declare", "typeset", "export", "unset", "print", "wait"]
)


def arguments(command: str) -> list[str] | None:
    """The command's words. None if it chains, redirects or substitutes."""
    command = command.strip()
    is_visible = command.replace("\t", " ").isprintable()
    words = shlex.split(command) if is_visible and _SIMPLE.fullmatch(command) else []
    return words if words and "=" not in words[0] and not words[0].startswith("-") else None


def allowed_arguments(command: str, patterns: Iterable[str]) -> list[str] | None:
    """The arguments to run with no shell, if a pattern covers them."""
    words = arguments(command)
    return words if words and any(_covers(shlex.split(p), words) for p in patterns) else None


def is_inert(command: str) -> bool:
    """Whether a shell would run this simple command with exactly its arguments."""
    is_literal = not _EXPANDED_BY_A_SHELL.search(_QUOTED.sub("x", command))
    return is_literal and shlex.split(command)[0] not in _EVALUATING_BUILT_INS


def _covers(pattern: Sequence[str], words: Sequence[str]) -> bool:
    """A final `*` matches any further arguments. Any other wildcard matches within one argument."""
    if pattern[-1] == "*":
        pattern, words = pattern[:-1], words[: len(pattern) - 1]
    return len(pattern) == len(words) and all(map(_matches, pattern, words))


def _matches(pattern: str, word: str) -> bool:
    climbs_out = pattern != "*" and ".." in word.split("/")
    return pattern == word or (fnmatchcase(word, pattern) and not climbs_out)
