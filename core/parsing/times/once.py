"""Placing a time that happens once."""

import calendar
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo

from core.errors import Refused
from core.parsing.durations import Span
from core.parsing.times.clocks import assumes_nine, check_clocks, readings
from core.parsing.times.phrase import DAY_FIELDS, END_FIELDS, LAST, Date, Offset, Phrase, Weekday
from core.parsing.times.when import When, require_zone
from core.parsing.zones import MONTHS, WEEKDAYS, find_zone, time_zone

_WAYS_TO_GIVE_A_DAY = [
    {"delay"},
    {"days_ahead", "weekday"},
    {"weeks_ahead", "weekday"},
    {"date", "weekday"},
]
_SMALL_HOURS = range(1, 6)
# A date this recent is more often a mistake than a plan for next year.
_RECENTLY_PAST = timedelta(days=7)
_LEAP_YEAR = 2000
_YEARS_TO_A_LEAP_DAY = 8


def place_once(phrase: Phrase, now: float, own_zone: str | None) -> When | None:
    """The moment meant. If that is past, it is returned all the same, for the caller to refuse."""
    day_fields = phrase.said & DAY_FIELDS
    if phrase.said & {"start", "also", *END_FIELDS} or len(phrase.clocks or ()) > 1:
        return None
    if not any(day_fields <= way for way in _WAYS_TO_GIVE_A_DAY):
        return None
    check_possible(phrase)
    zone = zone_of(phrase, now, own_zone)
    if phrase.delay and not (phrase.clocks or phrase.part):
        due = after_delay(phrase.delay, now, time_zone(zone))
        if phrase.offset:
            then = datetime.fromtimestamp(due, time_zone(require_zone(zone)))
            due = datetime.combine(
                _with_offset(then.date(), phrase.offset), then.timetz()
            ).timestamp()
        return When(due, None, zone)
    times = readings(phrase.clocks[0] if phrase.clocks else None, phrase.part)
    if not times or (phrase.delay and phrase.delay.seconds):
        return None
    local = datetime.fromtimestamp(now, time_zone(require_zone(zone)))
    if day_fields:
        # "Tomorrow 9am Tokyo time" is the speaker's tomorrow, unless that has gone by in Tokyo.
        todays = [datetime.fromtimestamp(now, time_zone(own_zone or zone)).date(), local.date()]
        moments = [m for today in todays for m in _on_named_day(phrase, times, today, local)]
    else:
        moments = _on_any_day(times, local)
    if phrase.offset and phrase.offset.span:
        moments = [moment + phrase.offset.span.seconds for moment in moments]
    due_at = next((moment for moment in moments if moment > now), None)
    if due_at is None:
        if not moments or (_is_today(phrase) and not phrase.clocks):
            return None  # "today" has not passed merely because 9:00 has
        due_at = max(moments)
    return When(due_at, None, zone, assumes_nine(phrase))


def zone_of(phrase: Phrase, now: float, own_zone: str | None) -> str | None:
    if not phrase.zone:
        return own_zone
    # IST, CST and MST each stand for several zones. A person's own comes first.
    own_name = datetime.fromtimestamp(now, time_zone(own_zone)).tzname() or ""
    if own_zone and phrase.zone not in ("utc", "gmt") and phrase.zone == own_name.lower():
        return own_zone
    return find_zone(phrase.zone)


def check_possible(phrase: Phrase) -> None:
    check_clocks(phrase)
    if not (said := phrase.date):
        return
    if said.month is not None and not 1 <= said.month <= 12:
        raise Refused(f"There is no month {said.month}.")
    if not said.among and not _date(said.year or _LEAP_YEAR, said.month or 1, said):
        month = MONTHS[said.month - 1] if said.month else "A month"
        raise Refused(f"{month}{f' {said.year}' if said.year else ''} has no day {said.day}.")


def after_delay(delay: Span, now: float, zone: tzinfo) -> float:
    """Days and months keep the local time of day across a clock change. Hours are elapsed time."""
    if not (delay.months or delay.days):
        return now + delay.seconds
    local = datetime.fromtimestamp(now, zone)
    return (
        datetime.combine(_plus_span(local.date(), delay), local.timetz()).timestamp()
        + delay.seconds
    )


def _plus_span(day: date, span: Span) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + span.months, 12)
    if not date.min.year <= year <= date.max.year:
        raise OverflowError
    last = calendar.monthrange(year, month + 1)[1]
    return date(year, month + 1, min(day.day, last)) + timedelta(days=span.days)


def _with_offset(day: date, offset: Offset | None) -> date:
    if offset is None:
        return day
    day = _plus_span(day, offset.span or Span())
    step = timedelta(days=1 if offset.count > 0 else -1)
    for _ in range(abs(offset.count)):
        day += step
        while day.weekday() not in offset.among:
            day += step
    return day


def _is_today(phrase: Phrase) -> bool:
    return phrase.days_ahead == 0 and not _moves_days(phrase)


def _moves_days(phrase: Phrase) -> bool:
    return _with_offset(date(_LEAP_YEAR, 1, 1), phrase.offset) != date(_LEAP_YEAR, 1, 1)


def _moments(day: date, since_midnight: timedelta, zone: tzinfo | None) -> list[float]:
    """The moments at which the clock shows this time.

    There are two if the clocks go back over it. A time that the clocks skip is moved forward.
    """
    wall = datetime.combine(day, time(), zone) + since_midnight
    first, second = wall.timestamp(), wall.replace(fold=1).timestamp()
    return [first, second] if second > first else [first]


def _on_any_day(times: list[timedelta], local: datetime) -> list[float]:
    """The moments from yesterday to tomorrow that the time can mean.

    "At 3" can mean 3 am only if the person says it in the small hours of that same day.
    """
    likelier, *others = times
    awake = local.hour < _SMALL_HOURS.stop
    return sorted(
        moment
        for days in (-1, 0, 1)
        for at in [likelier, *others]
        if at == likelier or at.seconds // 3600 not in _SMALL_HOURS or (awake and days == 0)
        for moment in _moments(local.date() + timedelta(days=days), at, local.tzinfo)
    )


def _on_named_day(
    phrase: Phrase, times: list[timedelta], today: date, local: datetime
) -> Iterator[float]:
    if _is_today(phrase) and phrase.part == "night" and local.hour < _SMALL_HOURS.stop:
        # Said after midnight, "tonight" is the night that began yesterday.
        yield from _moments(today - timedelta(days=1), times[0], local.tzinfo)
    for day in _days(phrase, today):
        for at in times if _is_today(phrase) else times[:1]:
            yield from _moments(_with_offset(day, phrase.offset), at, local.tzinfo)


def _days(phrase: Phrase, today: date) -> list[date]:
    """The days that can be meant, the likeliest first."""
    if phrase.delay:
        return [_plus_span(today, phrase.delay)]
    if phrase.date:
        days = _dates(phrase.date, today)
    elif phrase.days_ahead is not None:
        days = [today + timedelta(days=phrase.days_ahead)]
    elif phrase.weekday and phrase.weeks_ahead is None:
        timed = bool(phrase.clocks or phrase.part) and not _moves_days(phrase)
        return _weekdays(phrase.weekday, today, timed=timed)
    elif phrase.weekday or phrase.weeks_ahead:
        number = phrase.weekday.number if phrase.weekday else 0
        return [today + timedelta(weeks=phrase.weeks_ahead or 0, days=number - today.weekday())]
    else:
        return []  # "This week" names no day.
    if phrase.weekday and days:
        day = days[0]
        if day.weekday() != phrase.weekday.number:
            actual, said = WEEKDAYS[day.weekday()], WEEKDAYS[phrase.weekday.number]
            written = f"{day.day} {MONTHS[day.month - 1]} {day.year}"
            raise Refused(f"{written} is a {actual}, not a {said}.")
        return [day]
    return days


def _weekdays(weekday: Weekday, today: date, *, timed: bool) -> list[date]:
    ahead = (weekday.number - today.weekday()) % 7
    if weekday.which == "last":
        offsets = [ahead - 7]
    elif weekday.which == "next":  # nobody calls today or tomorrow "next"
        offsets = [ahead + 7 if ahead <= 1 else ahead]
    elif weekday.which == "this":
        offsets = [ahead]
    else:
        offsets = [0, 7] if ahead == 0 and timed and not weekday.which else [ahead or 7]
    return [today + timedelta(days=offset) for offset in offsets]


def _dates(said: Date, today: date) -> list[date]:
    if said.months_ahead is not None:
        month = _plus_span(today.replace(day=1), Span(months=said.months_ahead))
        return list(filter(None, [_date(month.year, month.month, said)]))
    if said.month is None:
        months = (_plus_span(today.replace(day=1), Span(months=count)) for count in range(3))
        days = (_date(month.year, month.month, said) for month in months)
        return [day for day in days if day and day >= today]
    if said.year is not None:
        return list(filter(None, [_date(said.year, said.month, said)]))
    years = range(today.year - 1, today.year + _YEARS_TO_A_LEAP_DAY + 1)
    days = (_date(year, said.month, said) for year in years)
    return [day for day in days if day and day >= today - _RECENTLY_PAST][:1]


def _date(year: int, month: int, said: Date) -> date | None:
    if not date.min.year <= year <= date.max.year:
        return None
    days = [date(year, month, 1 + n) for n in range(calendar.monthrange(year, month)[1])]
    counted = [day for day in days if not said.among or day.weekday() in said.among]
    if said.day == LAST:
        return counted[-1]
    return counted[said.day - 1] if 1 <= said.day <= len(counted) else None
