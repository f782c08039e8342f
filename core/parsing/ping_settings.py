"""Reading quiet hours ("22:00-7:00") and an escalation ("after 10m to @Ben")."""

from dataclasses import dataclass
from datetime import timedelta

from core.errors import Refused
from core.parsing.durations import read_duration
from core.parsing.normalize import phrases, read_request, unformatted
from core.parsing.times.clocks import read_clock, readings

MOST_REPEATS = 5


@dataclass(frozen=True, slots=True)
class QuietRange:
    start: str  # such as "22:00"
    end: str
    everything: bool = False


@dataclass(frozen=True, slots=True)
class Escalation:
    after: float  # 0 turns it off
    repeats: int = 1
    to: str = ""  # a person, as they were named


_OFF = phrases(r"(?:hours )?(?:off|none|no|never|clear|stop)")
_RANGE = phrases(
    r"""(?:hours:? )?(?:(?:are|from|between|after|to) )?(?P<start>.{1,20}?)
    (?: ?[-–—] ?| (?:(?:or|and) before|to|until|till|and) )(?P<end>.{1,20}?)
    (?:,? (?:for )?(?P<everything>all|everything|(?:even|including)(?: for)? failures)
      | ,? (?:except(?: for)? failures|unless (?:it|something) (?:fails|breaks)))?"""
)
_ASKS_FOR_QUIET = phrases(
    r"""(?:(?:set |turn )?(?:my )?quiet hours:?
      | (?:(?:don'?t|do not) (?:ping|notify|disturb|wake)(?: me)?|no pings|quiet|dnd)
        (?= (?:from |between |after |\d)))[ ](?P<hours>.+)"""
)
_ENDS_QUIET = phrases(
    r"(?:(?:turn|switch) off|disable|clear|remove|cancel|end|no more)(?: my| the)? quiet hours"
)
_ESCALATION = phrases(
    r"""(?:(?:to |(?=@))(?P<first>.+?) (?=(?:after|in|every) ))?
    (?:(?:after|in|every) )?(?P<after>.+?)
    (?:,? (?:(?P<count>\d{1,3}) ?(?:times?|x)|(?P<word>once|twice)))?
    (?:,? (?:(?:and )?then (?:to |ping )?|to |ping |(?=@))(?P<last>.+))?"""
)
_HH_MM = phrases(r"(?:[01]\d|2[0-3]):\d\d")
_DAY = timedelta(days=1)
_LONGEST_GUESS = timedelta(hours=16)


def read_quiet_hours(words: str) -> QuietRange | None:
    """None for "off". Raises `Refused`."""
    words = unformatted(words).rstrip(".!")
    if _OFF.fullmatch(words):
        return None
    found = _RANGE.fullmatch(words)
    starts, ends = (
        (_possible_times(found["start"]), _possible_times(found["end"])) if found else ([], [])
    )
    spans = [(start, end) for start in starts for end in ends if start != end]
    if not (found and spans) or found["start"] == found["end"]:
        raise Refused(f"I cannot read “{words}” as quiet hours. Try 22:00-7:00, or off.")
    if all(_HH_MM.fullmatch(found[side]) for side in ("start", "end")):
        return QuietRange(found["start"], found["end"], bool(found["everything"]))
    start, end = min(spans, key=_unlikeliness)
    return QuietRange(_as_hh_mm(start), _as_hh_mm(end), bool(found["everything"]))


def quiet_hours_asked_for(text: str) -> str | None:
    """The words for `read_quiet_hours`, if the message sets quiet hours and does nothing else."""
    request = read_request(text)
    if _ENDS_QUIET.fullmatch(request.words) and not request.question:
        return "off"
    found = None if request.question else _ASKS_FOR_QUIET.fullmatch(request.words)
    try:
        read_quiet_hours(found["hours"] if found else "")
    except Refused:
        return None
    return found["hours"] if found else None


def read_escalation(words: str) -> Escalation:
    """Raises `Refused`."""
    words = " ".join(words.split()).rstrip(".!")
    if _OFF.fullmatch(words):
        return Escalation(0)
    found = _ESCALATION.fullmatch(words)
    if not (found and (after := read_duration(found["after"]))):
        raise Refused(f"I cannot read “{words}”. Try “after 10m”, “after 10m to @name” or “off”.")
    repeats = int(found["count"] or (2 if (found["word"] or "").lower() == "twice" else 1))
    if repeats > MOST_REPEATS:
        raise Refused(f"I can ping again {MOST_REPEATS} times at the most.")
    return Escalation(after, repeats, found["first"] or found["last"] or "")


def _possible_times(words: str) -> list[timedelta]:
    clock = read_clock(words.casefold().replace(".m.", "m").replace(".m", "m"), expected=True)
    return [reading % _DAY for reading in readings(clock, None)] if clock else []


def _unlikeliness(span: tuple[timedelta, timedelta]) -> tuple[bool, bool, timedelta]:
    """A sort key for the readings of "10 to 7". The shortest that includes 3:00 comes first."""
    start, end = span
    length = (end - start) % _DAY
    return length > _LONGEST_GUESS, (timedelta(hours=3) - start) % _DAY >= length, length


def _as_hh_mm(time: timedelta) -> str:
    return f"{time.seconds // 3600:02}:{time.seconds // 60 % 60:02}"
