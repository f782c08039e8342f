"""Several times in one phrase, and what each takes from its neighbours.

"Monday and Thursday at 4" says the hour once, and "tomorrow at 9 and at 3" the day.
"""

from collections.abc import Sequence
from dataclasses import replace

from core.parsing.times.phrase import DAY_FIELDS, END_FIELDS, REPEAT_FIELDS, Offset, Phrase

_WHICH_DAYS = DAY_FIELDS | REPEAT_FIELDS | END_FIELDS | {"offset", "start"}


def each_of(phrase: Phrase) -> list[Phrase]:
    """Every time in the phrase, each complete in itself."""
    listed = [replace(phrase, also=None), *(phrase.also or ())]
    whole: list[Phrase] = []
    for index, item in enumerate(listed):
        later = listed[index + 1 :]
        item = with_day_of(whole[-1], item) if whole else item
        item = _with_period(item, [*later, *reversed(whole)])
        item = _with_hour(item, later, whole[::-1])
        zone = item.zone or next((other.zone for other in listed if other.zone), None)
        whole.append(replace(item, zone=zone))
    return whole


def one_clock_each(phrase: Phrase) -> list[Phrase]:
    return [replace(phrase, clocks=(clock,)) for clock in phrase.clocks or ()] or [phrase]


def with_day_of(earlier: Phrase, item: Phrase) -> Phrase:
    """A time with no day of its own is on the day that was named before it."""
    if _is_elapsed(earlier):
        return item
    if not item.said & (DAY_FIELDS | REPEAT_FIELDS):
        taken = (earlier.said & _WHICH_DAYS) - item.said
        return replace(item, **{name: getattr(earlier, name) for name in taken})
    bare = item.weekday and not item.weekday.which and item.said & DAY_FIELDS == {"weekday"}
    if bare and item.weekday and earlier.weekday and earlier.weekday.which == "next":
        # In "next Monday and Thursday", it is the Thursday after that Monday.
        after = Offset(count=1, among=frozenset({item.weekday.number}))
        return replace(item, weekday=earlier.weekday, offset=after)
    return item


def _is_elapsed(phrase: Phrase) -> bool:
    return phrase.ticks or bool(phrase.delay and phrase.delay.seconds)


def _with_period(item: Phrase, others: Sequence[Phrase]) -> Phrase:
    """Fill in a week, month or end that only another time in the list gives.

    Examples are "Monday and Friday next week" and "the 1st and 15th of July".
    """
    for other in others:
        if item.said & DAY_FIELDS == {"weekday"} and other.weekday and other.weeks_ahead:
            return replace(item, weeks_ahead=other.weeks_ahead)
        vague = item.date and item.date.month is None and item.date.months_ahead is None
        if vague and item.date and other.date and not item.repeats:
            item = replace(item, date=replace(other.date, day=item.date.day, among=item.date.among))
            item = replace(item, interval=other.interval)
    series = next((other for other in others if other.said & END_FIELDS), None)
    if item.repeats and series and not item.said & END_FIELDS:
        return replace(item, until=series.until, lasts=series.lasts, times=series.times)
    return item


def _with_hour(item: Phrase, later: Sequence[Phrase], earlier: Sequence[Phrase]) -> Phrase:
    if item.clocks or item.part or item.delay or _is_elapsed(item):
        return item
    # "Tonight and Friday" does not mean Friday night.
    timed = [*(o for o in later if o.clocks or o.part), *(o for o in earlier if o.clocks)]
    return replace(item, clocks=timed[0].clocks, part=timed[0].part) if timed else item
