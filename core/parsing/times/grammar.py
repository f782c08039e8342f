"""From words to a `Phrase`: the text is cut into pieces, and every piece must be understood."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from typing import cast

from core.parsing.durations import Span, read_span
from core.parsing.normalize import phrases, read_request
from core.parsing.times.clocks import read_clock
from core.parsing.times.phrase import (
    DAY_FIELDS,
    END_FIELDS,
    LAST,
    WORKING_WEEK,
    Clock,
    Date,
    DayPart,
    Offset,
    Phrase,
    Weekday,
)
from core.parsing.times.spelling import DAY_NAME, MONTH_NAME, has_two_readings, respelled
from core.parsing.zones import MONTHS, WEEKDAYS, find_zone

MOST_WORDS = 24
_MAX_CHARS = 200
_MOST_TIMES = 8

_MONTH = f"(?P<month>{MONTH_NAME})"
_DAY = r"(?P<day>\d\d?(?:st|nd|rd|th)?)"
_YEAR = r"(?: (?P<year>(?:19|20|21)\d\d))?"
_PART = r"(?P<part>morning|afternoon|evening|night)"
_DAY_LIST = rf"(?P<days>{DAY_NAME}s?(?:(?:\sand\s|[ /]){DAY_NAME}s?)*)"
_NTH = r"(?P<nth>[1-4](?:st|nd|rd|th)|second|last)"
_DAILY, _WEEKLY, _MONTHLY = Span(days=1), Span(days=7), Span(months=1)
_ALL_HOURS = tuple(Clock(hour, half="24h") for hour in range(24))
_ORDINAL_WORDS = {"second": 2, "last": LAST, "end": LAST, "start": 1, "beginning": 1}
_ADVERBS = {
    "hourly": Span(seconds=3600),
    "daily": _DAILY,
    "weekly": _WEEKLY,
    "fortnightly": Span(days=14),
    "monthly": _MONTHLY,
    "yearly": Span(months=12),
    "annually": Span(months=12),
}
_AND = phrases(r" (?:and(?: then| also)?(?: again)?|then(?: again)?) ")
_COMMA_BETWEEN_TIMES = phrases(r"(?:(?<=[ap]m)|(?<=noon)|(?<=\d)|(?<=[ery]s)), (?!and |\d+\b)")
# "In 5 and 10 minutes" and "January 5 and 12" say their unit or month once.
_SHARES_A_UNIT = phrases(r"^in (?P<counts>(?:\d+ and )+)\d+ ?(?P<unit>[a-z]+)\b(?! (?:and )?half)")
_SHARES_A_MONTH = phrases(rf"\b{_MONTH} (?P<days>\d\d?(?: and \d\d?)+)(?=$| at )")

Reader = Callable[[re.Match[str]], Phrase | None]


def parse(text: str) -> Phrase | None:
    """The phrase that the whole text spells, if it does."""
    words = read_request(text).words.lower() if len(text) <= _MAX_CHARS else ""
    pieces = tuple(respelled(words).split())
    if not 0 < len(pieces) <= MOST_WORDS or has_two_readings(words):
        return None
    phrase = _parse(pieces) or _parse_several(" ".join(pieces))
    if not phrase and " and " in words and _COMMA_BETWEEN_TIMES.search(words):
        phrase = _parse_several(
            " ".join(respelled(_COMMA_BETWEEN_TIMES.sub(" and ", words)).split())
        )
    return phrase if phrase and phrase.said - {"zone"} else None


def _parse_several(words: str) -> Phrase | None:
    words = _SHARES_A_UNIT.sub(
        lambda found: found[0].replace(" and ", f" {found['unit']} and in "), words
    )
    words = _SHARES_A_MONTH.sub(
        lambda found: found[0].replace(" and ", f" and {found['month']} "), words
    )
    times = _parse_list(words, _MOST_TIMES)
    return replace(times[0], also=times[1:]) if times else None


@lru_cache(maxsize=256)
def _parse_list(words: str, most: int) -> tuple[Phrase, ...] | None:
    """Take the longest first time after which the rest can be read too."""
    if whole := _parse_list_item(words):
        return (whole,)
    for separator in reversed(list(_AND.finditer(words))) if most > 1 else ():
        first, rest = _parse_list_item(words[: separator.start()]), words[separator.end() :]
        if not first or not first.said & (DAY_FIELDS | {"clocks", "part", "interval", "weekdays"}):
            continue
        # The second time may leave out its preposition: "in 1 hour and 3 hours".
        implied = "in" if first.delay else "at" if first.clocks else "in the"
        forms = [rest, f"{implied} {rest}", f"in the {rest}"]
        if later := next(filter(None, (_parse_list(form, most - 1) for form in forms)), None):
            if "then" in separator[0] and later[0].delay and first.delay:
                return None  # is the second delay counted from now, or from the first?
            if (
                "then" in separator[0]
                and later[0].repeats
                and not (first.repeats or later[0].start)
            ):
                later = (replace(later[0], start=first), *later[1:])
            return first, *later
    return None


def _parse_list_item(words: str) -> Phrase | None:
    phrase = _parse(tuple(words.split()))
    return phrase if phrase and phrase.said - END_FIELDS - {"zone"} else None


@lru_cache(maxsize=1024)
def _parse(words: tuple[str, ...]) -> Phrase | None:
    """Take the longest first piece after which the rest can be read too."""
    if not words:
        return Phrase()
    for length in range(len(words), 0, -1):
        first = _parse_piece(" ".join(words[:length]))
        rest = _parse(words[length:]) if first else None
        if first and rest and (both := first.joined(rest)):
            return both
    return None


@lru_cache(maxsize=1024)
def _parse_piece(words: str) -> Phrase | None:
    for pattern, reader in _piece_readers():
        if (found := pattern.fullmatch(words)) and (phrase := reader(found)):
            return phrase
    return None


def _delay(found: re.Match[str]) -> Phrase | None:
    span = read_span(found["span"])
    return Phrase(delay=span) if span else None


def _ago(found: re.Match[str]) -> Phrase | None:
    span = read_span(found["span"])
    return Phrase(delay=-span) if span else None


def _business_days(found: re.Match[str]) -> Phrase:
    """ "In 3 business days" keeps the time of day, but "the next business day" names only a day."""
    if count := found.groupdict().get("count"):
        return Phrase(delay=Span(), offset=Offset(count=_count(count)))
    return Phrase(days_ahead=0, offset=Offset(count=1), part=_part(found))


def _count(word: str) -> int:
    return int(word) if word.isdigit() else 2 if "couple" in word else 1


def _offset(found: re.Match[str]) -> Phrase | None:
    """Read "3 days after Tuesday", "the Monday before the 15th" or "an hour before 5pm"."""
    anchor, length = _parse_moment(found["anchor"]), found["length"]
    sign = -1 if found["side"] in ("before", "prior to", "ahead of") else 1
    if counted := re.fullmatch(r"(\d{1,3}|a|the|the 1th) weekdays?", length):
        offset = Offset(count=sign * _count(counted[1]))
    elif named := re.fullmatch(rf"(?:the (?:1st |1th )?)?({DAY_NAME})", length):
        if found["side"] == "from":  # "On Friday from 3pm" is not an offset.
            return None
        offset = Offset(count=sign, among=frozenset({_weekday_number(named[1])}))
    elif span := read_span(re.sub(r"^(?:the )?(?=day$)", "1 ", length)):
        offset = Offset(span if sign > 0 else -span)
    else:
        return None
    if not anchor or anchor.offset:
        return None
    by_the_clock = offset.span and offset.span.seconds
    has_basis = anchor.clocks if by_the_clock else anchor.said & DAY_FIELDS
    return replace(anchor, offset=offset) if has_basis else None


def _week_on(found: re.Match[str]) -> Phrase:
    weeks = Offset(Span(days=7 * _count(found["count"])))
    return Phrase(weekday=Weekday(_weekday_number(found["day"])), offset=weeks)


def _parse_moment(words: str) -> Phrase | None:
    """Read the single moment that an offset, a start or an end refers to."""
    phrase = _parse(tuple(words.split())) or _parse_piece(f"at {words}")
    if not phrase or phrase.repeats or phrase.said & {"start", *END_FIELDS}:
        return None
    return phrase if phrase.said - {"zone"} and len(phrase.clocks or ()) < 2 else None


def _clocks(found: re.Match[str]) -> Phrase | None:
    """One time of day or several, perhaps with a zone after them."""
    words, expected = found["times"].split(), bool(found["at"])
    for length in range(len(words), 0, -1):
        times, zone = " ".join(words[:length]), " ".join(words[length:]).removeprefix("in ")
        clocks = [read_clock(time, expected=expected) for time in re.split(" and (?:at )?", times)]
        own = zone in ("", "my time", "local time", "local")
        # "9:00 - 10:00" is more likely a range than a time with a UTC offset.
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
    return _ORDINAL_WORDS.get(word) or int(word.rstrip("stndrh"))


def _date(found: re.Match[str]) -> Phrase:
    parts = found.groupdict()
    month, year, of, counted = (parts.get(name) for name in ("month", "year", "of", "counted"))
    if month and not month.isdigit():
        month = str([name[:3].lower() for name in MONTHS].index(month[:3]) + 1)
    among = None
    if counted and counted != "day":
        among = WORKING_WEEK if counted == "weekday" else frozenset({_weekday_number(counted)})
    date = Date(
        _ordinal(parts["day"]),
        int(month) if month else None,
        int(year) if year else None,
        months_ahead={"this": 0, "next": 1}.get(of or ""),
        among=among,
    )
    return Phrase(date=date, interval=_MONTHLY if of == "every" else None)


def _yearly(found: re.Match[str]) -> Phrase | None:
    said = _parse_piece(found["date"])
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
    if not found["every"] and not re.search(r"(?:day|end)s\b|-| (?:to|through|thru) ", days):
        return None
    numbers = [_weekday_number(name) for name in re.findall(DAY_NAME, days)]
    if days.startswith("week"):
        numbers = [5, 6] if days.startswith("weekend") else [0, 1, 2, 3, 4]
    elif found.groupdict().get("range"):
        first, last = numbers
        numbers = [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    fortnightly = Span(days=14) if "other" in (found["every"] or "") else None
    return Phrase(weekdays=frozenset(numbers), part=_part(found), interval=fortnightly)


def _nth_weekday(found: re.Match[str]) -> Phrase | None:
    if "every" not in found[0] or found["of"] in ("this", "next"):
        return None
    weekdays = frozenset({_weekday_number(found["day"])})
    return Phrase(interval=_MONTHLY, weekdays=weekdays, nth=_ordinal(found["nth"]))


def _start(found: re.Match[str]) -> Phrase | None:
    start = _parse_moment(found["start"])
    return Phrase(start=start) if start else None


def _until(found: re.Match[str]) -> Phrase | None:
    until = _parse_moment(found["until"])
    return Phrase(until=until) if until else None


def _range(found: re.Match[str]) -> Phrase | None:
    """Read a range of days.

    A range of hours is not read, since "from 9 to 5" may apply to one day or to every day.
    """
    start, until = _parse_moment(found["start"]), _parse_moment(found["until"])
    if not (start and until and start.said & DAY_FIELDS and until.said & DAY_FIELDS):
        return None
    return Phrase(start=start, until=until)


def _lasts(found: re.Match[str]) -> Phrase | None:
    span = read_span(found["span"]) or (read_span(f"1 {found['span']}") if found["next"] else None)
    return Phrase(lasts=span) if span else None


def _times(found: re.Match[str]) -> Phrase:
    return Phrase(times=int(found["count"]) if found["count"] else 2)


@cache
def _piece_readers() -> list[tuple[re.Pattern[str], Reader]]:
    """Every kind of piece, with what reads it. The first that fits wins."""
    on = "(?:on )?(?:the )?"
    every = "(?:(?P<every>every(?: other)?) |on )?"
    of_month = "(?: (?:of )?(?P<of>the|every|this|next) month)"
    in_month = rf"(?:{of_month}| (?:of|in) {_MONTH}{_YEAR})"
    count = r"(?P<count>\d{1,3}|a|a couple(?: of)?)"
    table: dict[str, Reader] = {
        r"(?:in|after) (?P<span>.+?)(?: from now)?": _delay,
        r"(?P<span>.+) ago": _ago,
        r"(?P<span>.+) (?:from now|later)": _delay,
        rf"(?:in|after) {count} weekdays?(?: from now|'? time)?": _business_days,
        rf"{count} weekdays? (?:from now|later)": _business_days,
        rf"{on}next weekday(?: {_PART})?": _business_days,
        rf"""(?:later )?(?:the )?(?P<day>today|tonight|tomorrow|yesterday|day after tomorrow
          | this(?= (?:mor|aft|eve))|last(?= night))(?: {_PART})?(?: (?P<hour>\d\d?(?:\.\d\d)?))?
        """: _near_day,
        rf"(?:in the|at(?= night)) {_PART}": lambda found: Phrase(part=_part(found)),
        rf"""(?:on (?:the )?)?(?:(?P<which>(?:this )?(?:up)?coming|this|next|last) )?
          (?P<day>{DAY_NAME})(?: {_PART})?""": _weekday,
        r"(?:of )?next week": lambda _: Phrase(weeks_ahead=1),
        r"(?:of )?this week": lambda _: Phrase(weeks_ahead=0),
        r"(?:of |in )?(?:the )?week after next": lambda _: Phrase(weeks_ahead=2),
        r"(?:at )?(?:the )?end of (?:the |this )?week": lambda _: Phrase(
            weekday=Weekday(4, "this")
        ),
        r"(?:at )?(?:the )?end of next week": lambda _: Phrase(weekday=Weekday(4), weeks_ahead=1),
        r"(?:at )?(?:the )?end of (?:the |this )?year": lambda _: Phrase(date=Date(31, 12)),
        rf"(?P<count>a|\d) weeks? on (?P<day>{DAY_NAME})": _week_on,
        r"(?:this|(?:on|at|over) the) weekend": lambda _: Phrase(weekday=Weekday(5, "this")),
        rf"{on}{_DAY}(?: of |[ -]?){_MONTH}{_YEAR}": _date,
        rf"(?:on )?{_MONTH} ?(?:the )?{_DAY}{_YEAR}": _date,
        rf"{on}(?P<day>\d\d?(?:st|nd|rd|th)){of_month}?": _date,
        rf"{on}(?P<day>1(?:st|th)|last)(?: day)?{of_month}": _date,
        r"(?:on )?the (?P<day>last) day": _date,
        r"(?P<of>every) (?P<day>\d\d?(?:st|nd|rd|th))(?: of the month)?": _date,
        rf"every (?P<date>{_MONTH} \S+|\S+ (?:of )?[a-z]+)": _yearly,
        r"(?:at )?(?:the )?end of month": lambda _: Phrase(date=Date(LAST)),
        rf"(?:at |on )?(?:the )?(?P<day>end|start|beginning){in_month}": _date,
        rf"(?P<of>next|this) month {on}(?P<day>\d\d?(?:st|nd|rd|th))": _date,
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
        rf"""{every}(?P<days>{DAY_NAME}(?P<range>-| (?:to|through|thru) ){DAY_NAME})
          (?: {_PART}s?)?""": _weekdays,
        rf"(?:every |{on}){_NTH} (?P<day>{DAY_NAME}){of_month}": _nth_weekday,
        rf"""{on}(?P<day>[1-5](?:st|nd|rd|th)|second|last)[ ]
          (?P<counted>day|weekday|{DAY_NAME}){in_month}""": _date,
        r"""(?:on |in )?(?P<length>.+?) (?P<side>after|from|before|prior to|ahead of)[ ]
          (?P<anchor>.+)""": _offset,
        r"(?:starting|beginning)(?: from)? (?P<start>.+)": _start,
        r"from (?P<start>.+?) (?:to|until|till?|through|thru) (?P<until>.+)": _range,
        r"""(?:(?:from now )?(?:up )?(?:until|'?till?)|through|thru|ending|up to and including)[ ]
          (?P<until>.+?)(?: inclusive)?""": _until,
        r"for (?P<next>the (?:next|coming) )?(?P<span>.+)": _lasts,
        r"""(?:for |up to )?(?:a total of )?(?:(?P<count>\d{1,4})(?: more)? times?|twice)
          (?: in (?:all|total|a row)| total)?""": _times,
    }
    return [(phrases(pattern), reader) for pattern, reader in table.items()]
