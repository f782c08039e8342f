"""A time as it was said, before any clock or calendar is consulted."""

from dataclasses import dataclass, fields, replace
from typing import Literal

from core.parsing.durations import Span

DayPart = Literal["morning", "afternoon", "evening", "night"]
LAST = -1  # as a day of the month, or as the place of a weekday in its month
WORKING_WEEK = frozenset(range(5))

DAY_FIELDS = frozenset({"delay", "days_ahead", "weeks_ahead", "weekday", "date"})
REPEAT_FIELDS = frozenset({"interval", "weekdays", "nth"})
END_FIELDS = frozenset({"until", "lasts", "times"})


@dataclass(frozen=True, slots=True)
class Clock:
    hour: int  # 24 is the midnight that ends a day
    minute: int = 0  # negative for "ten to five"
    second: int = 0
    half: Literal["am", "pm", "24h"] | None = None


@dataclass(frozen=True, slots=True)
class Date:
    day: int
    month: int | None = None
    year: int | None = None
    months_ahead: int | None = None  # in place of a month: 1 for "of next month"
    among: frozenset[int] | None = None  # `day` counts only these weekdays: "the first Monday of"


@dataclass(frozen=True, slots=True)
class Weekday:
    number: int  # Monday is 0
    which: str = ""  # "this", "next", "coming" or "last"


@dataclass(frozen=True, slots=True)
class Offset:
    """A distance from the day or time that the rest of the phrase names. Negative is before it."""

    span: Span | None = None
    count: int = 0  # of the weekdays in `among`: "3 business days after", "the Monday after"
    among: frozenset[int] = WORKING_WEEK


@dataclass(frozen=True, slots=True)
class Phrase:
    delay: Span | None = None
    days_ahead: int | None = None
    weeks_ahead: int | None = None
    weekday: Weekday | None = None
    date: Date | None = None
    part: DayPart | None = None
    clocks: tuple[Clock, ...] | None = None
    zone: str | None = None  # as it was written
    interval: Span | None = None
    weekdays: frozenset[int] | None = None  # on which it repeats
    nth: int | None = None  # which of those weekdays in a month
    offset: Offset | None = None
    start: "Phrase | None" = None
    until: "Phrase | None" = None
    lasts: Span | None = None
    times: int | None = None
    also: "tuple[Phrase, ...] | None" = None  # further times, which `several.py` completes

    @property
    def repeats(self) -> bool:
        return bool(self.interval or self.weekdays)

    @property
    def ticks(self) -> bool:
        """Whether it repeats by elapsed time, as "every 2 hours" does."""
        return bool(self.interval and self.interval.seconds)

    @property
    def said(self) -> frozenset[str]:
        """The names of the fields that are filled in."""
        return frozenset(f.name for f in fields(self) if getattr(self, f.name) is not None)

    def joined(self, other: "Phrase") -> "Phrase | None":
        """Both phrases as one. None if they give different values for the same field."""
        if any(getattr(self, name) != getattr(other, name) for name in self.said & other.said):
            return None
        return replace(self, **{name: getattr(other, name) for name in other.said})
