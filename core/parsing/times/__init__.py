"""A small, strict grammar for times. What it cannot read in full, it does not read at all.

`grammar` turns words into a `Phrase` without knowing the current time. `once` and `repeats` then
place the phrase, which means working out when it is due.
"""

import re
from datetime import datetime

from core.errors import Refused
from core.parsing.normalize import single_spaced
from core.parsing.recurrence import next_run
from core.parsing.times.grammar import parse
from core.parsing.times.once import place_once
from core.parsing.times.phrase import Phrase
from core.parsing.times.repeats import place_repeating
from core.parsing.times.several import each_of, one_clock_each
from core.parsing.times.when import NeedsZone, When, in_the_past, require_zone
from core.parsing.zones import time_zone

__all__ = ["NeedsZone", "When", "place", "read_when", "read_whens"]

_ISO = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?:Z|[+-]\d\d(?::?\d\d)?))?"
    r"|\d{8}T\d{4}(?:\d\d)?(?:Z|[+-]\d{4})?"
)
_CRON = re.compile(
    r"(?:cron:? ?)?`?((?:[\d*][\d*,/-]{0,180} ){2}[\d*L][\d*,/LW-]{0,90}"
    r"(?: (?:[\d*,/#L-]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
    r"|mon|tue|wed|thu|fri|sat|sun){1,40}){2})`?",
    re.IGNORECASE,
)
_LATEST = 253_370_764_800  # This is the start of the year 9999, which every zone can still show.


def read_when(text: str, now: float, zone: str | None) -> When | None:
    """The next moment that the whole of `text` names, or None if some of it is not understood.

    Raises `NeedsZone` if that depends on a zone and there is none, and `Refused` for a time that is
    past or does not exist.
    """
    whens = read_whens(text, now, zone)
    return whens[0] if len(whens) == 1 else None


def read_whens(text: str, now: float, zone: str | None) -> list[When]:
    """As `read_when`, for a text that may name several times. Empty if it is not understood."""
    text = single_spaced(text)
    if _ISO.fullmatch(text.upper()):
        return [_read_iso(text.upper(), now, zone)]
    if cron := _CRON.fullmatch(text):
        rule = f"cron:{cron[1]}"
        return [When(next_run(rule, require_zone(zone), now, now), rule, zone)]
    phrase = parse(text) or parse(f"in {text}")  # A bare "20m" means "in 20m".
    return place(phrase, now, zone) if phrase else []


def place(phrase: Phrase, now: float, zone: str | None) -> list[When]:
    """The due times of a phrase, soonest first. Returns and raises as `read_whens` does."""
    whens: list[When] = []
    for item in each_of(phrase):
        placed = [_place_one(item, now, zone)]
        if not placed[0] and item.times is None:  # one rule cannot say "at 9:00 and 17:30"
            placed = [_place_one(single, now, zone) for single in one_clock_each(item)]
        if not all(placed):
            return []
        whens += filter(None, placed)
    # "At 5 and then every hour" rings once at 5.
    firsts = {when.due_at for when in whens if when.rule}
    distinct = {(w.due_at, w.rule): w for w in whens if w.rule or w.due_at not in firsts}
    return sorted(distinct.values(), key=lambda when: when.due_at)


def _place_one(phrase: Phrase, now: float, zone: str | None) -> When | None:
    try:
        when = (place_repeating if phrase.repeats else place_once)(phrase, now, zone)
    except OverflowError as error:
        raise _too_far() from error
    return when and _require_in_range(when, now)


def _read_iso(text: str, now: float, zone: str | None) -> When:
    try:
        moment = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text))
    except ValueError as error:
        raise Refused(f"There is no such time as {text}: {error}.") from error
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=time_zone(require_zone(zone)))
    return _require_in_range(When(moment.timestamp(), None, zone, assumed_nine=False), now)


def _require_in_range(when: When, now: float) -> When:
    if when.due_at <= now:
        raise in_the_past(when.due_at, when.zone, now)
    if when.due_at >= _LATEST:
        raise _too_far()
    return when


def _too_far() -> Refused:
    return Refused("That is further away than the calendar goes.")
