"""Times of day: their wordings, and which hours each can mean."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Literal

from core.errors import Refused
from core.parsing.durations import HOUR
from core.parsing.normalize import phrases
from core.parsing.times.phrase import Clock, DayPart, Phrase

_NAMED = {
    "noon": Clock(12, half="24h"),
    "midday": Clock(12, half="24h"),
    "midnight": Clock(24, half="24h"),
    "eod": Clock(17, half="24h"),
}
_CLOCK = phrases(
    r"""(?:(?:(?:a )?(?P<quarter>quarter) | (?P<thirty>half) | (?P<minutes>[1-5]?\d)(?: min\w*)?)[ ]
        (?P<side>past|after|to|till?|before)[ ])?
    (?:(?:12(?::00)? ?)?(?P<name>noon|midday|midnight|eod)
      | (?P<hour>\d\d?)
        (?:(?P<mark>[:.h ]|-(?=\d\d ?[ap]m)|)(?P<minute>\d\d)(?::(?P<second>\d\d))?)?
        (?P<oclock> ?o'? ?clock)?(?: ?(?P<half>[ap]m|(?<=\d)[ap]))?)
    (?: sharp|[ -]?ish)?"""
)
_HOURS_OF: dict[DayPart, range] = {
    "morning": range(12),
    "afternoon": range(12, 20),
    "evening": range(16, 25),
    "night": range(18, 30),  # "tonight at 1" is on tomorrow's date
}
_USUAL_HOUR: dict[DayPart | None, int] = {
    None: 9,
    "morning": 9,
    "afternoon": 15,
    "evening": 18,
    "night": 20,
}
_FIRST_WAKING_HOUR = 7


def read_clock(words: str, *, expected: bool) -> Clock | None:
    """Read one time of day. A bare "9" or "5.30" counts only where one is `expected`."""
    found = _CLOCK.fullmatch(words)
    if not found:
        return None
    clock = _NAMED[found["name"]] if found["name"] else _from_digits(found, expected)
    if not clock or not found["side"]:
        return clock
    minutes = 15 if found["quarter"] else 30 if found["thirty"] else int(found["minutes"])
    past = found["side"] in ("past", "after")
    # "9 to 5" and "10 to 11" may as well be ranges.
    doubtful = found["minutes"] and (minutes % 5 or not (expected or "min" in words))
    if found["minute"] or (not past and (doubtful or found["thirty"])):
        return None
    return replace(clock, minute=minutes if past else -minutes)


def _from_digits(found: re.Match[str], expected: bool) -> Clock | None:
    hour, minute, second = (int(found[name] or 0) for name in ("hour", "minute", "second"))
    evident = found["half"] or found["oclock"] or found["side"] or found["mark"] == ":"
    if not evident:
        three_digits = found["mark"] == "" and len(found["hour"]) == 1
        if not expected or hour > 24 or minute > 59 or three_digits:
            return None
    half: Literal["am", "pm", "24h"] | None = None
    if found["half"]:
        half = "am" if found["half"].startswith("a") else "pm"
    elif hour > 12 or found["hour"].startswith("0") or found["mark"] in ("", "h"):
        half = "24h"
    return Clock(hour, minute, second, half)


def check_clocks(phrase: Phrase) -> None:
    for clock in phrase.clocks or ():
        latest = {"am": (12, 59), "pm": (23, 59)}.get(clock.half or "", (24, 0))
        if (clock.hour, clock.minute) > latest or max(clock.minute, clock.second) > 59:
            half = f" {clock.half}" if clock.half in ("am", "pm") else ""
            second = f":{clock.second:02}" if clock.second else ""
            raise Refused(f"There is no such time as {clock.hour}:{clock.minute:02}{second}{half}.")


def readings(clock: Clock | None, part: DayPart | None) -> list[timedelta]:
    """The clock times that this can mean, as offsets from midnight. The likelier comes first."""
    if clock is None:
        return [timedelta(hours=_USUAL_HOUR[part])]
    if clock.half == "24h":
        hours = [clock.hour]
    elif clock.half:
        hours = [clock.hour % 12 + (12 if clock.half == "pm" else 0)]
    elif _FIRST_WAKING_HOUR <= clock.hour <= 12:
        hours = [clock.hour, clock.hour + 12]
    else:
        hours = [clock.hour + 12, clock.hour]
    if part:
        if clock.half == "24h" and 0 < clock.hour < 12:  # "08:00 tonight" means 20:00.
            hours.append(clock.hour + 12)
        hours = [hour for hour in [*hours, *(h + 24 for h in hours)] if hour in _HOURS_OF[part]]
    return [timedelta(seconds=hour * HOUR + clock.minute * 60 + clock.second) for hour in hours]


def assumes_nine(phrase: Phrase) -> bool:
    return not phrase.clocks and _USUAL_HOUR[phrase.part] == 9
