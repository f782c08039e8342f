"""Splitting a reminder into its time and its matter, which is what the person is reminded of.

A time is accepted only if no word next to it could also belong to it. In any doubt nothing is read,
because half of a time would set the reminder for the wrong moment.
"""

import re
from itertools import pairwise

from core.parsing import time_words
from core.parsing.durations import DAY, Span
from core.parsing.normalize import fold, phrases, read_request
from core.parsing.numbers import with_digits
from core.parsing.time_words import holds
from core.parsing.times.grammar import MOST_WORDS, parse
from core.parsing.times.phrase import DAY_FIELDS, END_FIELDS, Phrase
from core.parsing.times.several import each_of, with_day_of
from core.parsing.zones import find_zone

EDGES = " ,;:-–—"

_MATTER_INTRODUCTION = phrases(
    r"(?:[-–—:,] ?)*(?:(?:to|about|abt|that|of|for|re|regarding|saying):? |$)|[-–—:] "
)
_NEXT_REQUEST = phrases(
    r"""(?:[,;.]? and(?: then| also)?|[,;.] (?:then|also)|[,;.])[ ]
    (?:(?:also )?(?:remind|ping) me )?"""
)
_MAX_SEPARATORS = 8
_MEALS = ("breakfast", "lunch", "dinner", "bed")

Timed = tuple[Phrase, str]


def read_matters(words: list[str], *, checking: bool) -> list[Timed]:
    """Each time with its matter, as in "at 5 to call Ada and at 6 to call Ben".

    The list is empty if there is any doubt.
    """
    if checking and words and words[0].lower().strip(",") == "again":
        words = words[1:]
    if found := _split_one(words, checking=checking):
        return [found]
    return [] if checking else _split_several(" ".join(words))


def without_time(words: list[str]) -> str:
    """The matter of a sentence whose time could not be read, without the words of that time."""
    text = " ".join(words)
    opening = re.match(r"(?i)(?!to |about |that )(.+?) (?=(?:to|about|that) \D)", text)
    if opening and time_words.run_of(words) and holds(time_words.TIME_OR_CONDITION, opening[1]):
        text = text[opening.end() :]
    words = matter_of(text).split()
    start = len(words) - time_words.run_of(reversed(words))
    matter, time = " ".join(words[:start]).rstrip(EDGES), " ".join(words[start:])
    belongs_to_matter = time_words.DANGLING.search(matter) or re.match(
        r"(?i)(?:by|for|an?|\d+) ", time
    )
    if not holds(time_words.ANY_TIME, time) or (matter and belongs_to_matter):
        return " ".join(words)
    return " ".join(words) if holds(time_words.ANY_TIME, matter) else matter


def matter_of(words: str) -> str:
    leads_in = _MATTER_INTRODUCTION.match(words)
    matter = words[leads_in.end() if leads_in else 0 :].strip(EDGES)
    quoted = re.fullmatch(r'["“]([^"“”]+)["”]', matter)
    return quoted[1] if quoted else matter


def _split_several(text: str) -> list[Timed]:
    found: list[Timed] = []
    start = 0
    for separator in [*list(_NEXT_REQUEST.finditer(text))[:_MAX_SEPARATORS], None]:
        if separator and not _opens_a_request(text[separator.end() :], separator[0]):
            continue
        words = re.sub(
            r"(?i)^again ", "", text[start : separator.start() if separator else None]
        ).split()
        timed = _split_one(words, checking=False)
        if timed and (timed[1] or found):
            phrase = with_day_of(each_of(found[-1][0])[-1], timed[0]) if found else timed[0]
            found.append((phrase, timed[1] or found[-1][1]))
            start = separator.end() if separator else len(text)
    return found if start == len(text) else []


def _opens_a_request(rest: str, separator: str) -> bool:
    """Whether `rest` begins a second reminder.

    It does not in "call Ada at 5 and Ben at 6", where the second matter would be only a name.
    """
    introduced = separator.lower().endswith(" me ") or re.match(r"(?i)(?:to|about|again) ", rest)
    return bool(introduced or _leading_time(rest.split())[0])


def _split_one(words: list[str], *, checking: bool) -> Timed | None:
    lead, used = _leading_time(words)
    rest = " ".join(words[used:])
    announced = _MATTER_INTRODUCTION.match(rest) or " ".join(words[:used]).endswith(":")
    if lead is None:
        found = _time_at_end(matter_of(rest))
    elif _time_continues(lead, words[used:]) or (lead.repeats and rest.lower().startswith("for ")):
        found = None
    elif not announced and (lead.zone or _may_hold_more_time(rest, checking=checking)):
        found = None  # In "at 9 Jordan needs the report", Jordan is a person and not a time zone.
    else:
        found = _complete_leading_time(lead, matter_of(rest))
    if not found or _ends_in_a_zone(*found):
        return None
    return None if found[0].repeats and holds(time_words.LIMITS_A_SERIES, found[1]) else found


def _time_continues(lead: Phrase, rest: list[str]) -> bool:
    """Whether `rest` holds more of the time, as "of the following week" does after "on Monday"."""
    first = rest[0].lower() if rest else ""
    if first in ("to", "about"):  # In "at ten to four thirty", "to" is part of the time.
        is_number = re.match(r"\d+\b(?!:\d\b)", with_digits(" ".join(rest[1:2]).lower()))
        rest = rest[1:] if is_number and (first == "to" or not _is_exact(lead)) else []
    elif first in _MEALS and _is_exact(lead):
        return False
    run = time_words.run_of(rest)
    if run and (run == len(rest) or _MATTER_INTRODUCTION.match(f"{rest[run]} ")):
        return True
    if first == "of":  # "Of the month" is more of the time, but "of the 3pm call" is not.
        return holds(time_words.OF_A_PERIOD, " ".join(rest))
    return (
        bool(run)
        and first not in ("to", "about", "that", "for")
        and not _MATTER_INTRODUCTION.match(first)
    )


def _ends_in_a_zone(phrase: Phrase, matter: str) -> bool:
    """Whether the matter ends in the time's zone, as in "at 9 to call Ben eastern time"."""
    last = re.search(r"\s((?i:\w+ time)|[A-Z]{1,3}T|UTC)$", matter)
    is_part_of_matter = (
        not last or phrase.delay or re.search(r"(?i)(?:\d|[ap]m|to|the)$", matter[: last.start()])
    )
    return bool(not is_part_of_matter and last and find_zone(last[1].lower()))


def _leading_time(words: list[str]) -> tuple[Phrase | None, int]:
    # Trying every length is slow, so the search ends at the first "to" that begins the matter.
    pairs = enumerate(pairwise(words[:MOST_WORDS]))
    ends = (at for at, (word, then) in pairs if word == "to" and not time_words.may_be_part(then))
    for length in range(next(ends, min(len(words), MOST_WORDS)), 0, -1):
        said = " ".join(words[:length])
        if not re.search(r"\w", words[length - 1]) and length < len(words):
            continue
        if said.lower().startswith("about ") and not said[6].isdigit():
            return None, 0  # In "remind me about tomorrow", tomorrow is the matter.
        # "For" can stand for another preposition: "a timer for 10 minutes", "a reminder for
        # Friday", "an alarm for 7".
        forms = [re.sub(r"(?i)^for ", word, said) for word in ("in ", "", "at ", "for ")]
        readings = [phrase for phrase in map(parse, dict.fromkeys(forms)) if phrase]
        # In "for two weeks every day", the two weeks are how long it repeats, and not a delay.
        if phrase := next((p for p in readings if not (p.delay and p.repeats)), None):
            return phrase, length
    return None, 0


def _trailing_time(text: str, lead: Phrase | None = None) -> Timed | None:
    words = text.split()
    for start in range(max(1, len(words) - MOST_WORDS), len(words)):
        said, before = " ".join(words[start:]), " ".join(words[:start])
        phrase = parse(said) if _begins_a_time(said) else None
        if not phrase:
            continue
        series = phrase if phrase.repeats else lead
        if phrase.said & END_FIELDS and not _ends_a_series(series, phrase, before, said):
            continue
        if phrase.said <= END_FIELDS or holds(time_words.PLAINLY_A_TIME, read_request(said).words):
            return phrase, before.rstrip(EDGES + ".")
    return None


def _ends_a_series(series: Phrase | None, end: Phrase, before: str, said: str) -> bool:
    """Whether the last words say when the repeating ends.

    They belong to the matter in "every hour to walk for 5 minutes" and in "every day to knock 3
    times".
    """
    if not (series and series.repeats):
        return False
    if end.lasts and said.lower().startswith("for "):
        return _seconds_in(end.lasts) > _seconds_in(
            series.interval or Span(days=1 + 6 * _is_weekly(series))
        )
    if end.times is not None and re.match(r"(?i)\S+ times?\b|twice", said):
        return before.endswith(",") or bool(re.search(r"(?i)\b(?:total|in all)\b", said))
    return True


def _is_weekly(series: Phrase) -> bool:
    return len(series.weekdays or ()) == 1


def _seconds_in(span: Span) -> float:
    return (span.months * 30 + span.days) * DAY + span.seconds


def _begins_a_time(said: str) -> bool:
    """False if the first word belongs to the matter, like the 9 of "merge PR 9 tonight"."""
    numbered = re.match(r"(?i)\S+ (?:to[mn]|tm|this|in the)", said) and said.split()[0].isdigit()
    return bool(read_request(said.split()[0]).words) and not numbered


def _may_hold_more_time(rest: str, *, checking: bool) -> bool:
    if checking and re.match(r"(?i)(?:again\b|(?:on|whether|if) \D)", rest):
        return holds(time_words.ANY_TIME, rest)
    return bool(
        time_words.MAY_CONTINUE_A_TIME.match(rest) or holds(time_words.TIME_OR_CONDITION, rest)
    )


def _is_exact(phrase: Phrase) -> bool:
    elapsed = phrase.ticks or (phrase.delay and phrase.delay.seconds)
    return bool(phrase.clocks or elapsed or any(map(_is_exact, phrase.also or ())))


def _complete_leading_time(lead: Phrase, matter: str) -> Timed | None:
    """A sentence that opens with a time may finish it at the end: "on Friday to pay at 3pm"."""
    exact, dated = _is_exact(lead), bool(lead.said - {"clocks", "part", "zone", "offset"})
    tail = None if time_words.LOOKS_BACK.search(matter) else _trailing_time(matter, lead)
    if tail and exact and dated and not _refines(lead, tail[0]):
        tail = None
    if tail and not time_words.DANGLING.search(tail[1]):
        both = lead.joined(tail[0])
        # In "at 5 to prepare for the talk on Friday", Friday is the day of the talk.
        names_a_day = tail[0].said & DAY_FIELDS and not tail[0].repeats
        is_part_of_matter = (
            exact and names_a_day and re.search(r"(?i)\b(?:for|about|the)\b", tail[1])
        )
        if not both or is_part_of_matter or holds(time_words.TIME_OR_CONDITION, tail[1]):
            return None
        return both, tail[1]
    doubts = [time_words.ANOTHER_REQUEST]
    doubts += [] if exact else [time_words.TIME_OR_CONDITION]
    doubts += [] if dated else [time_words.ANOTHER_DAY]
    doubts += [time_words.ANOTHER_PERIOD] if lead.said & {"weekday", "date"} else []
    return None if any(holds(doubt, matter) for doubt in doubts) else (lead, matter)


def _refines(lead: Phrase, tail: Phrase) -> bool:
    """Whether `tail` adds detail to a time that already has its day and hour."""
    open_fields = set(END_FIELDS | {"start"} if lead.repeats else ())
    if lead.clocks and not lead.clocks[0].half:
        open_fields.add("part")  # An example is "tomorrow at 7 to call Ben in the evening".
    if lead.weekday:
        open_fields.add("weeks_ahead")
    return tail.said <= open_fields


def _time_at_end(text: str) -> Timed | None:
    """A time at the end, or just before the last "about …": "call Bob at 3 about the lease"."""
    found, topic = _trailing_time(text), ""
    if not found and (last := re.fullmatch(r"(?i)(.+)( (?:about|regarding|re:?) .+)", text)):
        found, topic = _trailing_time(last[1]), last[2]
    if not found or time_words.DANGLING.search(fold(found[1])):
        return None
    phrase, matter = found[0], found[1] + topic
    if re.search(r"(?i)\blook at \d+$", text):
        return None
    # The "if" of "check if it rains" is no condition on the reminder.
    own = re.sub(r"(?i)^if |(?<=check )if |(?<=see )if |(?<=ask )if ", "", matter)
    return None if holds(time_words.TIME_OR_CONDITION, own) else (phrase, matter)
