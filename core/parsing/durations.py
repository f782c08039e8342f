"""Reading lengths of time from words, and putting them into words."""

import re
from dataclasses import dataclass

from core.parsing.normalize import phrases, read_request
from core.parsing.numbers import with_digits

MINUTE, HOUR, DAY, WEEK = 60, 3600, 86400, 604800


@dataclass(frozen=True, slots=True)
class Span:
    """Months and days are kept apart from seconds, because a calendar decides their length."""

    months: int = 0
    days: int = 0
    seconds: float = 0

    def __neg__(self) -> "Span":
        return Span(-self.months, -self.days, -self.seconds)


# These sizes serve only to order the units and to count months.
_MONTH, _YEAR = 30 * DAY, 360 * DAY
_UNITS = {
    "s|secs?|seconds?": 1,
    "m|mins?|mn|minutes?|minuts?|mintues": MINUTE,
    "h|hrs?|hours?": HOUR,
    "d|days?": DAY,
    "w|wks?|weeks?": WEEK,
    "fortnights?": 2 * WEEK,
    "mos?|months?": _MONTH,
    "y|yrs?|years?": _YEAR,
}
_UNIT = rf"(?:{'|'.join(_UNITS)})(?![a-z])"
_IDIOMS = [
    (re.compile(pattern), meaning)
    for pattern, meaning in {
        r"\b(?:a )?couple(?: of)? ": "2 ",
        r"\b(?:3[ -]quarters|3/4) (?:of )?(?:an )?hour": "45 min",
        r"(?<=hour )and a quarter$|(?<=hours )and a quarter$": "15 min",
        r"\b(?:an? |1 )?quarter[ -](?:of )?(?:an )?hour": "15 min",
        r"\b(\d+)(?: and (?:a |1 )?half| ?½| 1/2) ?": r"\1.5 ",
        r"(?:\b(?:a )?half|\b1/2|½)[ -]?(?:of )?(?:an? )?(?=[a-z])": "0.5 ",
        r"\b(?:an?|another) (?=[a-z]{2})": "1 ",
        r"(?<![\d.])(\d+) ?([a-z]+) and 1 half$": r"\1.5 \2",
        r"(\d),(\d\d?)(?!\d)": r"\1.\2",
        r"(\d),(\d{3})(?!\d)": r"\1\2",
        r"^(\d+ ?(?:h|hrs?|hours?)) ?(?:and )?([0-5]\d)$": r"\1 \2 min",
        r"\b(?:more|another) ": "",
    }.items()
]
_TERM = re.compile(rf"(\d{{1,9}}(?:\.\d{{1,6}})?|\.\d{{1,6}})[ -]?({_UNIT})\.?(?:,? and |, | |)")
_APPROXIMATE_LENGTH = phrases(
    r"""(?:(?:about|around|roughly|approx(?:imately|\.)?|like|exactly|just) |~ ?)*
    (?P<length>.+?)(?: or so| more| longer|'s? time| time|[ -]?ish)?"""
)
_PREPOSITION = re.compile(r"^(?:(?:for|in|by|after|up to|at most|the next) )+")
_MAX_CHARS = 100


def read_duration(text: str) -> float | None:
    """Seconds, if the whole text is a length of time. Months have no fixed length, so give None."""
    span = read_span(_PREPOSITION.sub("", with_digits(read_request(text).words.lower())))
    return None if span is None or span.months else float(span.days * DAY + span.seconds)


def read_span(words: str) -> Span | None:
    """Read words that are in lower case, with their numbers in digits."""
    hedged = _APPROXIMATE_LENGTH.fullmatch(words) if len(words) <= _MAX_CHARS else None
    if not hedged:
        return None
    words = hedged["length"]
    for idiom, meaning in _IDIOMS:
        words = idiom.sub(meaning, words)
    terms: list[tuple[float, int]] = []
    position = 0
    while position < len(words):
        term = _TERM.match(words, position)
        if not term:
            return None
        unit = next(size for names, size in _UNITS.items() if re.fullmatch(names, term[2]))
        if terms and unit >= terms[-1][1]:  # "5 min 10 min" is probably a typing mistake.
            return None
        terms.append((float(term[1]), unit))
        position = term.end()
    return _add_up(terms) if terms else None


def _add_up(terms: list[tuple[float, int]]) -> Span | None:
    months = sum(count * unit for count, unit in terms if unit >= _MONTH) / _MONTH
    days, rest = divmod(sum(count * unit for count, unit in terms if DAY <= unit < _MONTH), DAY)
    seconds = sum(count * unit for count, unit in terms if unit < DAY)
    return None if months % 1 else Span(int(months), int(days), round(rest + seconds, 3))


def say_duration(seconds: float) -> str:
    """Rounded as a person would round it: "45 s", "18 min", "1 h 30 min", "3 days"."""
    if (whole := max(0, round(seconds))) < MINUTE:
        return f"{whole} s"
    if whole < 2 * MINUTE:  # Rounding 90 s to "2 min" would be a third too much.
        return _pair("1 min", whole - MINUTE, "s")
    if (minutes := round(whole / MINUTE)) < 60:
        return f"{minutes} min"
    if minutes < 24 * 60:
        return _pair(f"{minutes // 60} h", minutes % 60, "min")
    days, hours = divmod(round(whole / HOUR), 24)
    return _pair("1 day" if days == 1 else f"{days} days", hours, "h")


def _pair(larger: str, count: int, unit: str) -> str:
    return f"{larger} {count} {unit}" if count else larger
