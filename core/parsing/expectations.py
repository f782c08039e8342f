"""Reading "the nightly export every 24h": what will report, and when."""

import re
from dataclasses import dataclass

from core.errors import Refused
from core.parsing.durations import DAY, HOUR, WEEK, read_duration
from core.parsing.times import read_when


@dataclass(frozen=True, slots=True)
class Expectation:
    subject: str
    deadline: float | None = None  # This and the next two are lengths of time, in seconds.
    every: float | None = None
    grace: float | None = None


_LAST_OPTION = re.compile(r"(?i)(?:(.*) )?(every|each|within|in|by|grace(?: of)?) (.+)")
_BEFORE_GRACE = re.compile(r"(?i),? with (?:a )?(?=grace )")
_ADVERBS = {"hourly": HOUR, "daily": DAY, "nightly": DAY, "weekly": WEEK}
_TIMES_OF_DAY = ("night", "morning", "evening")
_PUNCTUATION = " ,.;!"
_MAX_CHARS = 500


def read_expectation(text: str, now: float, zone: str | None) -> Expectation:
    """Raises `Refused` for unreadable text, and `NeedsZone` for a time of day with no zone."""
    if len(text) > _MAX_CHARS:
        raise Refused(f"Say what will report in {_MAX_CHARS} characters at the most.")
    subject = _BEFORE_GRACE.sub(" ", " ".join(text.split())).strip(_PUNCTUATION)
    options: dict[str, float] = {}
    while found := _LAST_OPTION.fullmatch(subject):
        word, phrase = found[2].lower(), found[3]
        if word in ("in", "by"):
            when = read_when(f"in {phrase}" if word == "in" else phrase, now, zone)
            if when is None or when.rule:
                break  # The words are part of the subject, as in "the export in staging".
            options["deadline"] = when.due_at - now
        else:
            name = {"every": "every", "each": "every", "within": "deadline"}.get(word, "grace")
            options[name] = read_length(phrase)
        subject = (found[1] or "").strip(_PUNCTUATION)
    rest, _, last = subject.rpartition(" ")
    if last.lower() in _ADVERBS and rest.lower() not in ("", "the", "a", "my") and not options:
        subject, options["every"] = rest.strip(_PUNCTUATION), _ADVERBS[last.lower()]
    if not subject:
        raise Refused("Say what will report, such as “expect the nightly export every 24h”.")
    return Expectation(subject, **options)


def read_length(phrase: str) -> float:
    if phrase.lower() in _TIMES_OF_DAY:
        return DAY
    if seconds := read_duration(phrase) or read_duration(f"1 {phrase}"):
        return seconds
    raise Refused(f"“{phrase}” is not a length of time, such as 10m or 24h.")
