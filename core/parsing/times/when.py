"""The result of reading a time."""

from dataclasses import dataclass

from core.errors import Refused
from core.parsing.zones import say_moment


@dataclass(frozen=True, slots=True)
class When:
    due_at: float
    rule: str | None = None  # for `core.parsing.recurrence`, if it repeats
    zone: str | None = None  # the one that the phrase named, or else the person's
    assumed_nine: bool = False  # no time of day was given, which the confirmation should say


class NeedsZone(Refused):
    """The words were understood, but their moment depends on where the person is."""

    def __init__(self, message: str = "I need a time zone to tell when that is.") -> None:
        super().__init__(message)


def require_zone(zone: str | None) -> str:
    if not zone:
        raise NeedsZone
    return zone


def in_the_past(moment: float, zone: str | None, now: float) -> Refused:
    said = say_moment(moment, zone, now) if moment > 0 else "That time"
    return Refused(f"{said} is in the past.")
