"""Tells a program that crashed from one that exits with an error to say "not yet"."""

import re
import signal
from dataclasses import dataclass

# A shell reports a program that a signal ended as 128 plus the signal's number.
_FATAL_SIGNALS = {
    128 + signal.Signals[f"SIG{name}"]: f"SIG{name}"
    for name in ("ILL", "ABRT", "BUS", "FPE", "KILL", "SEGV")
}
_TAIL = 16 << 10
# A test runner prints the same traces, but goes on to a summary, so each must end the output.
_REPORTS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # Python
        r"^Traceback \(most recent call last\):\n(?: .*\n)++(?P<cause>\S.*)(?:\n.+){0,5}\Z",
        r'^  File ".*\n(?: .*\n)*+(?P<cause>(?:Syntax|Indentation|Tab)Error: .*)\Z',
        r"^(?P<cause>\S+: (?:can't open file|No module named) .*)\Z",
        # Node.js
        r"^\S+:\d+\n(?:.*\n){1,5}?(?P<cause>\w*Error\b.*)(?:\n.*){1,80}?\nNode\.js v[\d.]+\Z",
        # Java, Go and Rust
        r'^(?P<cause>Exception in thread "main" .*)(?:\n(?:\t|Caused by: ).*)++\Z',
        r"^(?P<cause>panic: .*)\n(?:.*\n){1,3}goroutine \d+ (?:.*\n)++(?:\t.*|exit status 2)\Z",
        r"^thread 'main'.* panicked at .*\n(?P<cause>.*)\nnote: .*\Z",
        # Ruby and Perl
        r"^(?P<cause>\S+:\d+:in .*\([\w:]+\))(?:\n\tfrom .*)*+\Z",
        r"^(?P<cause>.* at \S+ line \d+\.)\Z",
        # Shells
        r"^(?P<cause>\S+: (?:.{1,20}: )?(?:line )?\d+: "
        r".*(?i:syntax error|unbound variable|parameter not set|bad substitution).*)(?:\n.*)?\Z",
    )
]


@dataclass(frozen=True, slots=True)
class Crash:
    cause: str
    before: str  # the output up to the first line of the report


def find_crash(code: int, output: str) -> Crash | None:
    if code == 0:
        return None
    for report in _REPORTS:
        if match := report.search(output, max(len(output) - _TAIL, 0)):
            first_line = match[0].partition("\n")[0]
            return Crash(match["cause"], output[: match.start()] + first_line)
    return Crash(_FATAL_SIGNALS[code], output) if code in _FATAL_SIGNALS else None
