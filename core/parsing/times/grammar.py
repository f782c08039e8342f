"""From words to a `Phrase`: the text is cut into pieces, and every piece must be understood."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import cast

from core.parsing.durations import Span, read_span
from core.parsing.normalize import phrases, read_request
from core.parsing.numbers import with_digits
from core.parsing.times.clocks import read_clock
from core.parsing.times.phrase import LAST, Clock, Date, DayPart, Phrase, Weekday
from core.parsing.zones import MONTHS, WEEKDAYS, find_zone

MOST_WORDS = 20
_LONGEST = 200

_SPELLINGS = [
    (re.compile(pattern), meaning)
    for pattern, meaning in {
        r"(?<![a-z])([ap])\. ?m\b\.?": r"\1m",
        r"(?<=[a-z])–(?=[a-z])|(?<=\d)–(?=\d)": "-",
        r"(?<=[a-z])\.(?= |$)|[()]|,(?!\d)|(?<=[a-z]),|(?<=\d),(?=\d{4})|[—–]| - (?=\D)": " ",
        r"^(?=\d\d?(?:\.\d\d)? (?:tonight|tomorrow|this [mae]|in the [mae]))": "at ",
        r"@": " at ",
        r" ?& ?": " and ",
        r"\b(?:tmrw?|tmw|tomo|tomm?orr?ow|tomoz|2morrow|2moro)\b": "tomorrow",
        r"\b(?:tonite|2nite)\b": "tonight",
        r"\b(?:at )?(?:this|(?:the )?same) time tomorrow\b": "in 1 day",
        r"\btomorrow (?:at )?(?:this|(?:the )?same) time\b": "in 1 day",
        r"\bnxt\b": "next",
        r"\bnite\b": "night",
        r"(?<=tomorrow )am\b": "morning",
        r"(?<=\bat )(\d\d?)h\b": r"\1h00",
        r"\beach\b": "every",
        r"\beveryday\b": "every day",
        r"\b(?:week|work|working|business) ?(days?)\b(?! after)": r"week\1",
        r"\b(?:the )?(?:end of (?:the )?(?:day|business)|close of business|cob)\b": "eod",
        r"\bfirst thing(?: in the morning)?\b": "in the morning",
        r"(?<=\dt)(\d\d:[\d:]+)(?=[+-]\d)": r"\1 utc",
        r"(?<=\d{4}-\d\d-\d\d)t(?=\d)": " ",
        r"(?<=\d)(?=(?:utc|gmt|z)\b)": " ",
        r" +": " ",
    }.items()
]

_DAY_NAME = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
)
_MONTH = "(?P<month>sept|" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + ")"
_DAY = r"(?P<day>\d\d?(?:st|nd|rd|th)?)"
_YEAR = r"(?: (?P<year>(?:19|20|21)\d\d))?"
_PART = r"(?P<part>morning|afternoon|evening|night)"
_DAY_LIST = rf"(?P<days>{_DAY_NAME}s?(?:(?:\sand\s|[ /]){_DAY_NAME}s?)*)"
_NTH = r"(?P<nth>[1-4](?:st|nd|rd|th)|second|last)"
_DAILY, _WEEKLY, _MONTHLY = Span(days=1), Span(days=7), Span(months=1)
_ALL_HOURS = tuple(Clock(hour, half="24h") for hour in range(24))
_ADVERBS = {
    "hourly": Span(seconds=3600),
    "daily": _DAILY,
    "weekly": _WEEKLY,
    "fortnightly": Span(days=14),
    "monthly": _MONTHLY,
    "yearly": Span(months=12),
    "annually": Span(months=12),
}

Reader = Callable[[re.Match[str]], Phrase | None]


def parse(text: str) -> Phrase | None:
    """The phrase that the whole text spells, if it does."""
    if len(text) > _LONGEST:
        return None
    words = with_digits(read_request(text).words.lower())
    for spelling, meaning in _SPELLINGS:
        words = spelling.sub(meaning, words)
    pieces = tuple(words.split())
    phrase = _parse(pieces) if 0 < len(pieces) <= MOST_WORDS else None
    return phrase if phrase and phrase.said - {"zone"} else None


@lru_cache(maxsize=1024)
def _parse(words: tuple[str, ...]) -> Phrase | None:
    """Take the longest first piece after which the rest can be read too."""
    if not words:
        return Phrase()
    for length in range(len(words), 0, -1):
        first = _piece(" ".join(words[:length]))
        rest = _parse(words[length:]) if first else None
        if first and rest and (both := first.joined(rest)):
            return both
    return None


@lru_cache(maxsize=1024)
def _piece(words: str) -> Phrase | None:
    for pattern, reader in _pieces():
        if (found := pattern.fullmatch(words)) and (phrase := reader(found)):
            return phrase
    return None


def _delay(found: re.Match[str]) -> Phrase | None:
    span = read_span(found["span"])
    return Phrase(delay=span) if span else None


def _ago(found: re.Match[str]) -> Phrase | None:
    span = read_span(found["span"])
    return Phrase(delay=Span(-span.months, -span.days, -span.seconds)) if span else None


def _days_from(found: re.Match[str]) -> Phrase | None:
    span = read_span(found["span"])
    if not span or span.months or span.seconds:
        return None
    return Phrase(days_ahead=span.days + (found["day"] == "tomorrow"))


def _clocks(found: re.Match[str]) -> Phrase | None:
    """One time of day or several, perhaps with a zone after them."""
    words, expected = found["times"].split(), bool(found["at"])
    for length in range(len(words), 0, -1):
        times, zone = " ".join(words[:length]), " ".join(words[length:]).removeprefix("in ")
        clocks = [read_clock(time, expected=expected) for time in re.split(" and (?:at )?", times)]
        own = zone in ("", "my time", "local time", "local")
        # "9:00 - 10:00" is a range sooner than a time with its offset.
        if all(clocks) and (own or (not re.match(r"-|\+ ?\d$", zone) and find_zone(zone))):
            return Phrase(clocks=tuple(filter(None, clocks)), zone=None if own else zone)
    return None


def _zone(found: re.Match[str]) -> Phrase | None:
    return Phrase(zone=found["zone"]) if find_zone(found["zone"]) else None


def _part(found: re.Match[str]) -> DayPart | None:
    return cast("DayPart | None", found["part"])


def _near_day(found: re.Match[str]) -> Phrase | None:
    word = found["day"]
    days = 2 if "after" in word else {"tomorrow": 1, "yesterday": -1, "last": -1}.get(word, 0)
    phrase = Phrase(days_ahead=days, part="night" if word == "tonight" else _part(found))
    if not found["hour"]:
        return phrase
    clock = read_clock(found["hour"], expected=True)
    return phrase.joined(Phrase(clocks=(clock,))) if clock else None


def _weekday_number(name: str) -> int:
    return [day[:3].lower() for day in WEEKDAYS].index(name[:3])


def _weekday(found: re.Match[str]) -> Phrase:
    which = (found["which"] or "").split()[-1:]
    return Phrase(weekday=Weekday(_weekday_number(found["day"]), *which), part=_part(found))


def _ordinal(word: str) -> int:
    return {"second": 2, "last": LAST}.get(word) or int(word.rstrip("stndrh"))


def _date(found: re.Match[str]) -> Phrase:
    parts = found.groupdict()
    month, year = parts.get("month"), parts.get("year")
    if month and not month.isdigit():
        month = str([name[:3].lower() for name in MONTHS].index(month[:3]) + 1)
    day = _ordinal(parts["day"])
    monthly = _MONTHLY if parts.get("of") == "every" else None
    date = Date(day, int(month) if month else None, int(year) if year else None)
    return Phrase(date=date, interval=monthly)


def _yearly(found: re.Match[str]) -> Phrase | None:
    said = _piece(found["date"])
    if not (said and said.date and said.date.month):
        return None
    return Phrase(date=said.date, interval=_ADVERBS["yearly"])


def _slashed_date(found: re.Match[str]) -> Phrase | None:
    month, day = sorted((int(found["a"]), int(found["b"])))
    if month != day and day <= 12:  # 3/4 is in March or in April, depending on who wrote it
        return None
    return Phrase(date=Date(day, month, 2000 + int(found["year"]) if found["year"] else None))


def _interval(found: re.Match[str]) -> Phrase | None:
    length = re.sub(r"^other ", "2 ", found["span"])
    span = read_span(length) or (read_span(f"1 {length}") if length.isalpha() else None)
    return Phrase(interval=span) if span else None


def _weekdays(found: re.Match[str]) -> Phrase | None:
    days = found["days"]
    if not found["every"] and not re.search(r"(?:day|end)s\b|-| t[oh]", days):
        return None
    numbers = [_weekday_number(name) for name in re.findall(_DAY_NAME, days)]
    if days.startswith("week"):
        numbers = [5, 6] if days.startswith("weekend") else [0, 1, 2, 3, 4]
    elif found.groupdict().get("range"):
        first, last = numbers
        numbers = [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    fortnightly = Span(days=14) if "other" in (found["every"] or "") else None
    return Phrase(weekdays=frozenset(numbers), part=_part(found), interval=fortnightly)


def _nth_weekday(found: re.Match[str]) -> Phrase | None:
    if "every" not in found[0]:
        return None
    weekdays = frozenset({_weekday_number(found["day"])})
    return Phrase(interval=_MONTHLY, weekdays=weekdays, nth=_ordinal(found["nth"]))


def _start(found: re.Match[str]) -> Phrase | None:
    start = _parse(tuple(found["start"].split()))
    return Phrase(start=start) if start and not start.repeats and not start.start else None


@cache
def _pieces() -> list[tuple[re.Pattern[str], Reader]]:
    """Every kind of piece, with what reads it. The first that fits wins."""
    on = "(?:on )?(?:the )?"
    every = "(?:(?P<every>every(?: other)?) |on )?"
    of_month = "(?: of (?P<of>the|every) month)"
    table: dict[str, Reader] = {
        r"(?:in|after) (?P<span>.+?)(?: from now)?": _delay,
        r"(?P<span>.+) ago": _ago,
        r"(?P<span>.+) (?:from now|later)": _delay,
        r"(?P<span>.+) from (?P<day>today|tomorrow)": _days_from,
        rf"""(?:later )?(?:the )?(?P<day>today|tonight|tomorrow|yesterday|day after tomorrow
          | this(?= (?:mor|aft|eve))|last(?= night))(?: {_PART})?(?: (?P<hour>\d\d?(?:\.\d\d)?))?
        """: _near_day,
        rf"(?:in the|at(?= night)) {_PART}": lambda found: Phrase(part=_part(found)),
        rf"""(?:on (?:the )?)?(?:(?P<which>(?:this )?(?:up)?coming|this|next|last) )?
          (?P<day>{_DAY_NAME})(?: {_PART})?""": _weekday,
        r"(?:of )?next week": lambda _: Phrase(weeks_ahead=1),
        r"(?:of )?this week": lambda _: Phrase(weeks_ahead=0),
        r"(?:this|(?:on|at|over) the) weekend": lambda _: Phrase(weekday=Weekday(5, "this")),
        rf"{on}{_DAY}(?: of |[ -]?){_MONTH}{_YEAR}": _date,
        rf"(?:on )?{_MONTH} ?(?:the )?{_DAY}{_YEAR}": _date,
        rf"{on}(?P<day>\d\d?(?:st|nd|rd|th)){of_month}?": _date,
        rf"{on}(?P<day>1(?:st|th)|last)(?: day)?{of_month}": _date,
        r"(?:on )?the (?P<day>last) day": _date,
        r"(?P<of>every) (?P<day>\d\d?(?:st|nd|rd|th))(?: of the month)?": _date,
        rf"every (?P<date>{_MONTH} \S+|\S+ (?:of )?[a-z]+)": _yearly,
        r"(?:at )?(?:the )?end of (?:the |this )?month": lambda _: Phrase(date=Date(LAST)),
        r"(?:on |at )?(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)": _date,
        r"(?:on )?(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})": _date,
        r"(?:on )?(?P<a>\d\d?)/(?P<b>\d\d?)(?:/(?:20)?(?P<year>\d\d))?": _slashed_date,
        r"(?P<at>(?:at )?(?:around|about|exactly) |at ~?)?(?P<times>.+)": _clocks,
        r"(?:in )?(?P<zone>.+ time|\S+/\S+|[ecmp][sd]?t|ces?t|bst|(?:utc|gmt)\S*)": _zone,
        rf"every {_PART}": lambda found: Phrase(interval=_DAILY, part=_part(found)),
        r"(?:every hour|hourly) on the hour": lambda _: Phrase(interval=_DAILY, clocks=_ALL_HOURS),
        r"nightly": lambda _: Phrase(interval=_DAILY, part="night"),
        "|".join(_ADVERBS): lambda found: Phrase(interval=_ADVERBS[found[0]]),
        r"(?:(?:once )?every|once (?:an?|per)) (?P<span>.+)": _interval,
        rf"{every}(?P<days>weekdays?|weekends?)(?: {_PART}s?)?": _weekdays,
        rf"{every}{_DAY_LIST}(?: {_PART}s?)?": _weekdays,
        rf"""{every}(?P<days>{_DAY_NAME}(?P<range>-| (?:to|through|thru) ){_DAY_NAME})
          (?: {_PART}s?)?""": _weekdays,
        rf"(?:every |{on}){_NTH} (?P<day>{_DAY_NAME}){of_month}": _nth_weekday,
        r"(?:starting|beginning)(?: from)? (?P<start>.+)": _start,
    }
    return [(phrases(pattern), reader) for pattern, reader in table.items()]
