"""Turning a phrase that repeats into a rule and its first run."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from core.errors import Refused
from core.parsing.durations import DAY, Span
from core.parsing.recurrence import next_run
from core.parsing.times.clocks import assumes_nine, readings
from core.parsing.times.ends import with_end
from core.parsing.times.once import check_possible, place_once, zone_of
from core.parsing.times.phrase import LAST, WORKING_WEEK, Date, Phrase
from core.parsing.times.when import When, in_the_past, require_zone
from core.parsing.zones import time_zone

_ONE_OFF_FIELDS = {"delay", "days_ahead", "weeks_ahead", "offset"}


def place_repeating(phrase: Phrase, now: float, own_zone: str | None) -> When | None:
    until = phrase.until
    if until and until.clocks and not (phrase.clocks or phrase.part or phrase.ticks):
        # In "daily until Friday at 8", the hour is that of every run.
        phrase = replace(phrase, clocks=until.clocks, part=until.part)
    endless = replace(phrase, until=None, lasts=None, times=None)
    series = _place_endless(endless, now, own_zone)
    return series and with_end(series, phrase, now)


def _place_endless(phrase: Phrase, now: float, own_zone: str | None) -> When | None:
    if phrase.said & _ONE_OFF_FIELDS or (phrase.date and phrase.date.months_ahead is not None):
        return None
    if phrase.interval == Span():
        raise Refused("Something that repeats needs some time between its runs.")
    check_possible(phrase)
    zone = zone_of(phrase, now, own_zone)
    start = place_once(phrase.start, now, zone) if phrase.start else None
    if phrase.start and not start:
        return None
    if start and start.due_at <= now:
        raise in_the_past(start.due_at, start.zone, now)
    zone = start.zone if start else zone
    if seconds := _elapsed(phrase):
        rule = f"every:{seconds:.3f}".rstrip("0").rstrip(".")
        return replace(start, rule=rule) if start else When(now + seconds, rule, zone)
    if phrase.start and not phrase.clocks:  # "Every day starting tomorrow at 8" runs at 8.
        phrase = replace(phrase, clocks=phrase.start.clocks, part=phrase.part or phrase.start.part)
    return _by_calendar(phrase, now, zone, start)


def _elapsed(phrase: Phrase) -> float | None:
    """The seconds between runs, for "every 2 hours" and the like, which need no calendar."""
    span = phrase.interval
    if not span or span.months or phrase.said - {"interval", "start", "zone"}:
        return None
    if span.days and not span.seconds and (span.days in (1, 7) or phrase.start):
        return None
    return span.days * DAY + span.seconds


def _by_calendar(phrase: Phrase, now: float, zone: str | None, start: When | None) -> When | None:
    span = phrase.interval or Span(days=7)
    meant = [readings(clock, phrase.part) for clock in phrase.clocks or (None,)]
    if span.seconds or (span.months and span.days) or not all(meant):
        return None
    times = sorted({options[0] for options in meant})
    if len({at.seconds % 3600 for at in times}) > 1 or len({at.days for at in times}) > 1:
        return None  # One cron rule cannot express these times.
    if len(times) < len(meant) or times[0].seconds % 60:
        return None
    local = datetime.fromtimestamp(start.due_at if start else now, time_zone(zone))
    after = (
        max(now, datetime.combine(local, time(), local.tzinfo).timestamp() - 1) if start else now
    )
    if span.days not in (0, 1, 7):
        rule = _every_few_days(
            phrase, span.days, times, datetime.fromtimestamp(after, local.tzinfo)
        )
    else:
        days = _cron_days(phrase, span, local.date(), spill=times[0].days)
        hours = "*" if len(times) == 24 else ",".join(str(at.seconds // 3600) for at in times)
        rule = days and f"cron:{times[0].seconds // 60 % 60} {hours} {days}"
    if not rule:
        return None
    return When(next_run(rule, require_zone(zone), after, after), rule, zone, assumes_nine(phrase))


def _named_weekdays(phrase: Phrase) -> frozenset[int] | None:
    """The weekdays of "every Monday" or "every week on Monday". None if the phrase conflicts."""
    if not phrase.weekday:
        return phrase.weekdays or frozenset()
    return None if phrase.weekdays or phrase.weekday.which else frozenset({phrase.weekday.number})


def _every_few_days(
    phrase: Phrase, days: int, times: list[timedelta], after: datetime
) -> str | None:
    weekdays = _named_weekdays(phrase)
    if weekdays is None or len(weekdays) > 1 or (weekdays and days % 7):
        return None
    if len(times) > 1 or phrase.date:
        return None
    midnight = datetime.combine(after, time(), after.tzinfo)
    first = next(
        day + times[0]
        for day in (midnight + timedelta(days=ahead) for ahead in range(9))
        if day + times[0] > after and (not weekdays or day.weekday() in weekdays)
    )
    return f"days:{days} {first:%Y-%m-%dT%H:%M}"


def _cron_days(phrase: Phrase, span: Span, today: date, spill: int) -> str | None:
    """The last three cron fields. `spill` is 1 for a time past the midnight that ends the day."""
    weekdays = _named_weekdays(phrase)
    if weekdays is None:
        return None
    if span.months:
        return None if spill else _cron_months(phrase, span.months, weekdays, today)
    if phrase.date or (span.days == 1 and phrase.weekday):
        return None
    if not weekdays and span.days == 1:
        return "* * *"
    numbers = {(day + spill) % 7 for day in weekdays or {today.weekday()}}
    listed = ",".join(str(day + 1) for day in sorted(numbers))
    return f"* * {'1-5' if numbers == WORKING_WEEK else listed}"


def _cron_months(phrase: Phrase, months: int, weekdays: frozenset[int], today: date) -> str | None:
    if phrase.nth and not phrase.date:
        return f"* * {min(weekdays) + 1}{'L' if phrase.nth == LAST else f'#{phrase.nth}'}"
    said = phrase.date or Date(today.day)
    if weekdays or said.year or 12 % months or (said.month and months != 12):
        return None
    if said.among:
        is_last_workday = (said.day, said.among, months) == (LAST, WORKING_WEEK, 1)
        return "LW * *" if is_last_workday else None
    first = said.month or today.month
    chosen = [str(month) for month in range(1, 13) if (month - first) % months == 0]
    # Whoever says "the 31st of every month" does not mean to skip five of them.
    day = "L" if said.day in (LAST, 31) and not said.month else said.day
    return f"{day} {'*' if months == 1 else ','.join(chosen)} *"
