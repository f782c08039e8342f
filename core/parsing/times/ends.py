"""Where a recurrence stops: "until Friday", "for two weeks", "3 times"."""

from dataclasses import replace

from core.errors import Refused
from core.parsing.recurrence import ending_after, ending_at
from core.parsing.times.once import after_delay, place_once
from core.parsing.times.phrase import DAY_FIELDS, END_FIELDS, Clock, Phrase
from core.parsing.times.when import When, in_the_past
from core.parsing.zones import say_moment, time_zone

_END_OF_THE_DAY = Clock(23, 59, 59, "24h")


def with_end(series: When, phrase: Phrase, now: float) -> When | None:
    """Add the phrase's end to `series`, which was placed as if it had none."""
    ends = phrase.said & END_FIELDS
    if not ends:
        return series
    if len(ends) > 1 or not series.rule:
        return None
    if phrase.times is not None:
        if phrase.times < 1:
            raise Refused("Something that repeats has to happen at least once.")
        return replace(series, rule=ending_after(series.rule, phrase.times))
    end = _end(series, phrase, now)
    if end is None:
        return None
    if end <= now:
        raise in_the_past(end, series.zone, now)
    if end < series.due_at:
        first = say_moment(series.due_at, series.zone, now)
        raise Refused(f"That would end before its first time, which is {first}.")
    return replace(series, rule=ending_at(series.rule, end, series.zone))


def _end(series: When, phrase: Phrase, now: float) -> float | None:
    """The last moment at which it may still run."""
    if phrase.lasts:
        # Every day for 3 days is three runs, whether or not the first is at the very start.
        begins = series.due_at - 1 if phrase.start else now
        return after_delay(phrase.lasts, begins, time_zone(series.zone))
    until = phrase.until or Phrase()
    day_fields = until.said & DAY_FIELDS
    if not day_fields and not phrase.ticks:
        return None  # "Every day until 5pm" does not say on which day it ends.
    if not (until.clocks or until.part or until.delay):
        until = replace(until, clocks=(_END_OF_THE_DAY,))
    # In "starting Monday until Friday", it is the Friday after that Monday.
    since = series.due_at if phrase.start and day_fields <= {"weekday"} else now
    placed = place_once(until, since, series.zone)
    return placed.due_at if placed else None
