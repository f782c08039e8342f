"""Rules for what repeats, as the database stores them.

every:7200                  elapsed seconds
cron:0 9 * * 1-5            five cron fields, on the clock of a zone
days:14 2026-10-19T09:00    every so many days from a first run, on the clock of a zone
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, islice, pairwise, takewhile

from cronsim import CronSim, CronSimError

from core.errors import Refused
from core.parsing.durations import DAY, say_duration
from core.parsing.zones import WEEKDAYS, time_zone

_EVERY = re.compile(r"every:(?=.*[1-9])(\d{1,12}(?:\.\d+)?)")
_DAYS = re.compile(r"days:([1-9]\d{0,5}) (\d{4}-\d\d-\d\dT\d\d:\d\d)")
_CRON = re.compile(r"cron:(\S+) (\S+) (\S+) (\S+) (\S+)")
_SAMPLE_FROM = datetime(2001, 1, 1, tzinfo=UTC)
_SAMPLE_UNTIL = datetime(2101, 1, 1, tzinfo=UTC)
_SAMPLE_RUNS = 1500  # more than a day has minutes
_DAY_SETS = {"*": "day", "1-5": "weekday", "1,2,3,4,5": "weekday"}


def next_run(rule: str, zone: str | None, previous: float, now: float) -> float:
    """The first run after both `previous` and `now`, so that missed runs collapse into one.

    Raises `Refused` for a rule that cannot be read or never comes due.
    """
    after = max(previous, now)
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


def say_rule(rule: str) -> str:
    """Such as "every 2 h" or "every weekday at 09:00"."""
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
        # cronsim fires a skipped or repeated time once only if neither field starts with a star.
        minute, hour = re.sub(r"^\*", "0-59", minute), re.sub(r"^\*", "0-23", hour)
    try:
        return CronSim(" ".join([minute, hour, *days]), start)
    except CronSimError as error:
        raise Refused(f"I cannot use that cron rule: {str(error).lower()}.") from error


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
