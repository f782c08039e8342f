"""Reading "the nightly export every 24h": what will report, and when."""

from dataclasses import dataclass

from core.errors import Refused
from core.parsing.durations import DAY, WEEK, read_duration
from core.parsing.normalize import phrases
from core.parsing.prose import own_words
from core.parsing.time_words import DANGLING
from core.parsing.times import read_when
from core.parsing.times.grammar import parse
from core.parsing.times.phrase import Phrase


@dataclass(frozen=True, slots=True)
class Expectation:
    subject: str
    deadline: float | None = None  # This and the next two are lengths of time, in seconds.
    every: float | None = None
    grace: float | None = None


_ADVERB = r"(?:(?:hour|dai|night|(?:bi)?week|fortnight|month|quarter|year|annual)ly|everyday)"
_DAY = r"(?:today|tonight|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun|week)days?|weekends?)"
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year|morning|evening|night)s?"
_CLOCK = r"(?:\d\d?(?:[:.]\d\d)? ?[ap]m|\d\d?:\d\d|noon|midnight)"
_BY = r"(?:by|before|until|till|no later than)"

_MISSING_SPACE = phrases(r"(?<!\S)(every|within|grace)[=:]?(?=\d)")
_GRACE = phrases(
    r"""(?:(?:with|and) )?(?:an? )?
    (?:grace(?: time| period)?(?: of)? (.+) | (.+?) (?:of )?grace(?: time| period)?)"""
)
_KEYWORD = phrases(rf"(every|each|within|in|{_BY}) (.+)")
# Other first words stay in the name, as in "shard 2 daily" and "the render at 1080p".
_OPENS_A_TIME = phrases(
    rf"(?:every|each|once|at(?! \d+p\b)|on|this|next|{_ADVERB}|{_DAY}|[\d:.]+ ?[ap]m)\b"
)
_UNREAD_TIME = phrases(
    rf"""\b(?:within\b | grace(?: \d|$)
      | (?:once|twice|thrice|times|\dx) (?:(?:an?|per) {_UNIT}|{_ADVERB})\b | (?:once|twice)$
      | (?:every|each|per) (?:\d|(?:\S+ )?(?:{_UNIT}|{_DAY})\b)
      | (?:{_BY}|at|around|after|in) (?:\S+ ){{0,3}}?(?:{_CLOCK}|{_UNIT}|{_DAY}|eod|lunch|dinner)\b
      | (?:{_BY}|at|around|after|in) \d\d?[hd]?$
      | (?:on|next|this) (?:{_DAY}|{_UNIT}|the \d+(?:st|nd|rd|th)$)\b
      | (?<!\bthe ){_ADVERB},? (?:at|on|from|except|but|{_BY})\b
      | (?<!\bfor )(?:today|tonight|tomorrow)\b(?!'s))"""
)
# In "the backup of each database" and "the nightly", such words are part of the name.
_UNREAD_INTERVAL = phrases(
    rf"""(?<!\bof )(?<!\bfor )(?<!\bon )(?<!\bfrom )(?<!\S)(?:every|each)\b
    | (?<!\bthe )(?<!\ba )(?<!\bmy )(?<!\bour )(?<=[ (@]){_ADVERB}\)?$ | (?:[\d*/,-]+ ){{4}}\*"""
)
_PUNCTUATION = " ,.;!"
_MAX_CHARS = 500
_MOST_WORDS_IN_AN_OPTION = 12


def read_expectation(text: str, now: float, zone: str | None) -> Expectation:
    """Raises `Refused` for unreadable text, and `NeedsZone` for a time of day with no zone."""
    if len(text) > _MAX_CHARS:
        raise Refused(f"Say what will report in {_MAX_CHARS} characters at the most.")
    subject = _MISSING_SPACE.sub(r"\1 ", " ".join(text.split())).strip(_PUNCTUATION)
    options: dict[str, float] = {}
    while found := _last_option(subject, now, zone):
        rest, name, seconds = found
        if name in options:
            break
        subject, options[name] = rest, seconds
    if not subject:
        raise Refused("Say what will report, such as “expect the nightly export every 24h”.")
    _require_no_time(subject, has_interval="every" in options)
    return Expectation(subject, **options)


def _last_option(text: str, now: float, zone: str | None) -> tuple[str, str, float] | None:
    """The text without the longest option that ends it, and that option's name and seconds."""
    words = text.split()
    for start in range(len(words))[-_MOST_WORDS_IN_AN_OPTION:]:
        rest, end = " ".join(words[:start]), " ".join(words[start:]).lower()
        # Some words claim what follows them, as in "the nightly" and "the report for tomorrow".
        is_claimed = not rest or DANGLING.search(rest)
        if is_claimed and not (_KEYWORD.match(end) or end.startswith(("grace ", "with "))):
            continue
        if option := _read_option(end, now, zone):
            return rest.strip(_PUNCTUATION), *option
    return None


def _read_option(words: str, now: float, zone: str | None) -> tuple[str, float] | None:
    if found := _GRACE.fullmatch(words):
        seconds = _read_length(found[1]) if found[1] else read_duration(found[2])
        return ("grace", seconds) if seconds else None
    if found := _KEYWORD.fullmatch(words):
        word, rest = found.groups()
        if word == "within":
            return ("deadline", seconds) if (seconds := _read_length(rest)) else None
        if word not in ("every", "each"):
            return _read_deadline([words] if word == "in" else [rest, f"at {rest}"], now, zone)
        if seconds := _read_length(rest):
            return "every", seconds
    phrase = parse(words) if _OPENS_A_TIME.match(words) else None
    if phrase and phrase.repeats:
        return "every", _interval_of(phrase, words)
    # A day with no hour is no deadline, since "on Friday" does not mean by Friday morning.
    return _read_deadline([words], now, zone) if phrase and (phrase.clocks or phrase.part) else None


def _read_length(words: str) -> float | None:
    return read_duration(words) or read_duration(f"1 {words}")


def _read_deadline(wordings: list[str], now: float, zone: str | None) -> tuple[str, float] | None:
    when = next(filter(None, (read_when(words, now, zone) for words in wordings)), None)
    return ("deadline", when.due_at - now) if when and not when.rule else None


def _interval_of(phrase: Phrase, words: str) -> float:
    """The time between two reports. Their hour does not matter, since each starts the count."""
    span = phrase.interval
    seconds = span.days * DAY + span.seconds if span else WEEK
    whole = WEEK if phrase.weekday or phrase.weekdays else DAY if phrase.part else seconds
    if (
        (span and span.months)
        or phrase.said - {"interval", "clocks", "part", "zone", "weekday", "weekdays"}
        or max(len(phrase.clocks or ()), len(phrase.weekdays or ())) > 1
        or not seconds
        or seconds % whole
    ):
        raise Refused(
            f"A heartbeat has one fixed interval, and “{words}” is not one. "
            "Name the longest gap between two reports, such as “every 3 days”."
        )
    return seconds


def _require_no_time(subject: str, *, has_interval: bool) -> None:
    """Refuse a time that is left in the name, since the wait would not keep to it."""
    words = own_words(subject)
    found = _UNREAD_TIME.search(words) or (None if has_interval else _UNREAD_INTERVAL.search(words))
    if found:
        raise Refused(
            f"“{subject[found.start() :]}” is not a length of time or a deadline that I can use. "
            "End with one, such as “every 24h”, “within 3h” or “by 9am”. "
            "If those words are part of the name, put the name in quotation marks."
        )
