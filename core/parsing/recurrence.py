"""Rules for what repeats, as the database stores them.

every:7200                  elapsed seconds
cron:0 9 * * 1-5            five cron fields, on the clock of a zone
days:14 2026-10-19T09:00    every so many days from a first run, on the clock of a zone

Any of them may have an end after it:

;times:3                            the runs that are left, counting the one that is next
;until:2027-01-05T23:59:59+01:00    the last moment at which it may run
"""

import math
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, islice, pairwise, takewhile

from cronsim import CronSim, CronSimError

from core.errors import Refused
from core.parsing.durations import DAY, say_duration
from core.parsing.zones import MONTHS, WEEKDAYS, time_zone

_EVERY = re.compile(r"every:(?=.*[1-9])(\d{1,12}(?:\.\d+)?)")
_DAYS = re.compile(r"days:([1-9]\d{0,5}) (\d{4}-\d\d-\d\dT\d\d:\d\d)")
_CRON = re.compile(r"cron:(\S+) (\S+) (\S+) (\S+) (\S+)")
_SAMPLE_FROM = datetime(2001, 1, 1, tzinfo=UTC)
_SAMPLE_UNTIL = datetime(2101, 1, 1, tzinfo=UTC)
_SAMPLE_RUNS = 1500  # This is more than the minutes in a day.
_DAY_SETS = {"*": "day", "1-5": "weekday", "1,2,3,4,5": "weekday"}


def next_run(rule: str, zone: str | None, previous: float, now: float) -> float:
    """The first run after both `previous` and `now`, so that missed runs collapse into one.

    It takes no notice of the rule's end. Raises `Refused` for a rule that cannot be read or never
    comes due.
    """
    rule, after = without_end(rule), max(previous, now)
    if every := _EVERY.fullmatch(rule):
        step = float(every[1])
        runs: Iterator[float] = (previous + n * step for n in count((after - previous) // step))
    elif days := _DAYS.fullmatch(rule):
        first = datetime.fromisoformat(days[2]).replace(tzinfo=time_zone(zone))
        period = timedelta(days=int(days[1]))
        gone = max(0, int((after - first.timestamp()) // period.total_seconds()))
        runs = ((first + n * period).timestamp() for n in count(gone))
    else:
        start = datetime.fromtimestamp(after, time_zone(zone))
        runs = (run.timestamp() for run in _cron(rule, start))
    for run in runs:
        if run > after:
            return run
    raise Refused(f"The rule {rule.removeprefix('cron:')} never comes due.")


def next_run_within(rule: str, zone: str | None, previous: float, now: float) -> float | None:
    """As `next_run`, or None if the rule ends before that."""
    run, until = next_run(rule, zone, previous, now), _until(rule)
    return None if _times(rule) == 1 or (until and run > until.timestamp()) else run


def after_a_run(rule: str) -> str:
    """The rule with one run fewer left, if it counts them."""
    left = _times(rule)
    return ending_after(rule, left - 1) if left else rule


def ending_after(rule: str, times: int) -> str:
    return f"{without_end(rule)};times:{times}"


def ending_at(rule: str, end: float, zone: str | None) -> str:
    local = datetime.fromtimestamp(math.ceil(end), time_zone(zone))
    return f"{without_end(rule)};until:{local.isoformat()}"


def without_end(rule: str) -> str:
    return rule.partition(";")[0]


def _times(rule: str) -> int | None:
    times = rule.partition(";times:")[2]
    return int(times) if times else None


def _until(rule: str) -> datetime | None:
    until = rule.partition(";until:")[2]
    return datetime.fromisoformat(until) if until else None


def say_rule(rule: str) -> str:
    """The rule in words, such as "every 2 h, 3 times" or "every weekday at 09:00"."""
    said = _say_pattern(without_end(rule))
    if times := _times(rule):
        return f"{said}, {f'{times} times' if times > 1 else 'one last time'}"
    if until := _until(rule):
        day = f"{WEEKDAYS[until.weekday()][:3]} {until.day} {MONTHS[until.month - 1][:3]}"
        clock = "" if f"{until:%H:%M}" == "23:59" else f" {until:%H:%M}"
        return f"{said} until {day} {until.year}{clock}"
    return said


def _say_pattern(rule: str) -> str:
    if every := _EVERY.fullmatch(rule):
        length = say_duration(float(every[1]))
        return "every " + {"1 min": "minute", "1 h": "hour", "1 day": "day"}.get(length, length)
    if days := _DAYS.fullmatch(rule):
        first = datetime.fromisoformat(days[2])
        weeks, odd_days = divmod(int(days[1]), 7)
        period = f"{days[1]} days" if odd_days else f"{weeks} weeks on {WEEKDAYS[first.weekday()]}"
        return f"every {period} at {first:%H:%M}"
    _cron(rule, _SAMPLE_FROM)
    expression = rule.removeprefix("cron:")
    minute, hours, day, month, weekdays = expression.split()
    if minute.isdigit() and re.fullmatch(r"[\d,]+", hours) and day == month == "*":
        times = _listed([f"{int(hour):02}:{int(minute):02}" for hour in hours.split(",")])
        if weekdays in _DAY_SETS:
            return f"every {_DAY_SETS[weekdays]} at {times}"
        if re.fullmatch(r"[\d,]+", weekdays):
            names = [WEEKDAYS[int(number) - 1] for number in weekdays.split(",")]
            return f"every {_listed(names)} at {times}"
    explained = CronSim(expression, _SAMPLE_FROM).explain()
    return explained[0].lower() + explained[1:]


def shortest_gap(rule: str) -> float:
    """The least time between two runs, in seconds, leaving daylight saving aside."""
    rule = without_end(rule)
    if every := _EVERY.fullmatch(rule):
        return float(every[1])
    if days := _DAYS.fullmatch(rule):
        return float(int(days[1]) * DAY)
    runs = takewhile(lambda run: run < _SAMPLE_UNTIL, _cron(rule, _SAMPLE_FROM))
    gaps = (later - earlier for earlier, later in pairwise(islice(runs, _SAMPLE_RUNS)))
    return min(gaps, default=_SAMPLE_UNTIL - _SAMPLE_FROM).total_seconds()


def _cron(rule: str, start: datetime) -> CronSim:
    fields = _CRON.fullmatch(rule)
    if not fields:
        raise Refused(f"I cannot read the rule {rule!r}.")
    minute, hour, *days = fields.groups()
    if hour != "*":
        # When the clocks change, cronsim fires a skipped or repeated time exactly once only if
        # neither field starts with a star.
        minute, hour = re.sub(r"^\*", "0-59", minute), re.sub(r"^\*", "0-23", hour)
    try:
        return CronSim(" ".join([minute, hour, *days]), start)
    except CronSimError as error:
        raise Refused(f"I cannot use that cron rule: {str(error).lower()}.") from error


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
