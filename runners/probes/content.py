"""Checks a text (a page, a file, a command's output) against a condition on its content."""

import hashlib
import json
import operator
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

from core.parsing.durations import say_duration
from core.parsing.terminal import all_drawn, render
from core.ports.probe import Reading, Verdict
from runners.probes.conditions import (
    Changes,
    Compares,
    Condition,
    Contains,
    ContentCondition,
    StopsChanging,
)
from runners.probes.failures import Broken
from runners.probes.patterns import find_patterns
from runners.probes.search import Hit, one_line, search
from runners.probes.trouble import find_trouble

_MOST_HITS = 1000
_ORDERINGS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_GOOD_ENDS = {"done", "complete", "completed", "finished", "success", "succeeded", "passed"}
_BAD_ENDS = {"failed", "failure", "error", "errored", "cancelled", "canceled", "aborted"}
_LONGEST_STATUS = 300


def met_if(holds: bool, summary: str) -> Reading:
    return Reading(Verdict.MET if holds else Verdict.NOT_YET, summary)


def judge(condition: ContentCondition, text: str, memory: Mapping[str, Any], now: float) -> Reading:
    """This can take seconds, so it belongs in a thread."""
    match condition:
        case Contains(only_new=True):
            return _judge_new_lines(condition, text, memory)
        case Contains():
            hits = search(text, condition)
            if hits and condition.wanted:
                return _finding(condition, hits[0])
            summary = _found(condition, hits[0]) if hits else _not_found(condition)
            return met_if(not (hits or condition.wanted), summary)
        case Compares():
            value = _pick(text, condition.field)
            return with_trouble(_compare(condition, value), _spelled(value))
        case _ if condition.field:
            value = _pick(text, condition.field)
            reading = judge_change(condition, _spelled(value), memory, now)
            said = f"{reading.summary} Its {condition.field} is {_shown(value)}."
            return with_trouble(replace(reading, summary=said), _spelled(value))
        case _:
            return judge_change(condition, text, memory, now)


def judge_change(
    condition: Changes | StopsChanging, state: str, memory: Mapping[str, Any], now: float
) -> Reading:
    """Whether `state` differs from the first look's, or has been the same for long enough."""
    digest = _digest(state)
    what = f" its {condition.field}" if condition.field else ""
    if isinstance(condition, Changes):
        first = memory.get("digest", digest)
        summary = f"It has {'not ' if digest == first else ''}changed{what}."
        reading = met_if(digest != first, summary)
        return replace(reading, memory={"digest": first}, resume={"digest": digest})
    since = memory.get("since", now) if memory.get("digest") == digest else now
    length = say_duration(condition.seconds)
    if now - since >= condition.seconds:
        return Reading(Verdict.MET, f"It has not changed{what} for {length}.")
    summary = f"It has not yet been still for {length}."
    return Reading(Verdict.NOT_YET, summary, {"digest": digest, "since": since})


def with_last_line(reading: Reading, text: str) -> Reading:
    line = one_line(text.rpartition("\n")[2], 200)
    said = f"{reading.summary} Its last line is “{line}”."
    return replace(reading, summary=said) if line else reading


def is_absence(condition: Condition) -> bool:
    return isinstance(condition, Contains) and not condition.wanted


def text_for(condition: Condition, raw: bytes) -> str:
    """What a terminal would show, but a text that is sought counts even if it was drawn over."""
    return all_drawn(raw) if isinstance(condition, Contains) and condition.wanted else render(raw)


def is_status(text: str) -> bool:
    """Whether a text is so short that all of it is about how the work stands."""
    return len(text) <= _LONGEST_STATUS


def tells_outcome(condition: Condition, text: str) -> bool:
    """Whether the condition shows only that the work has moved on, and the text shows how."""
    return is_absence(condition) or (condition == Changes() and is_status(text))


def with_trouble(reading: Reading, text: str, usual: Mapping[str, int] | None = None) -> Reading:
    """A met condition is a failure if `text` reports trouble, beyond its `usual` words."""
    if reading.verdict is not Verdict.MET:
        return reading
    word = next(iter(Counter(find_trouble(text)) - Counter(usual)), None)
    if word is None:
        return reading
    aside = "" if word in reading.summary else f" It says “{word}”."
    return replace(reading, verdict=Verdict.FAILED, summary=reading.summary + aside)


def _judge_new_lines(condition: Contains, text: str, memory: Mapping[str, Any]) -> Reading:
    """Find a new matching line.

    A page or an output has no offset to resume from, so the matching lines are remembered instead.
    """
    hits = search(text, condition, _MOST_HITS + 1)
    if len(hits) > _MOST_HITS:
        raise Broken(f"It has over {_MOST_HITS:,} matches, too many to tell new ones from old.")
    lines = [_digest(hit.line)[:12] for hit in hits]
    earlier = Counter(memory.get("lines", lines))
    for hit, line in zip(hits, lines, strict=True):
        earlier[line] -= 1
        if earlier[line] < 0:
            return replace(_finding(condition, hit), resume={"lines": lines})
    return Reading(Verdict.NOT_YET, nothing_new(condition), {"lines": lines})


def nothing_new(condition: Contains) -> str:
    return f"It has no new line with {condition}."


def _finding(condition: Contains, hit: Hit) -> Reading:
    """The reading for a match. One that looks like an error is a failure, so it shows no ✅."""
    is_trouble = find_trouble(hit.text) and find_trouble(hit.line)
    return Reading(Verdict.FAILED if is_trouble else Verdict.MET, _found(condition, hit))


def _found(condition: Contains, hit: Hit) -> str:
    verb = "matches" if condition.regex else "contains"
    return f"It {verb} {replace(condition, texts=(hit.text,))} in the line “{hit.line}”."


def _not_found(condition: Contains) -> str:
    return f"It does not {condition.verb} {condition}."


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _pick(text: str, field: str) -> object:
    try:
        value = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        raise Broken(
            f"It is not JSON, so it has no field {field}. To look for text, use “contains …”."
        ) from None
    for step in re.findall(r"[^.\[\]]+", field):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
            continue
        keys = list(value) if isinstance(value, dict) else []
        key = step if step in keys else next((k for k in keys if k.lower() == step.lower()), None)
        if key is None:
            nearby = f" There are: {one_line(', '.join(keys))}." if keys else ""
            raise Broken(f"The JSON has no field {field}.{nearby}")
        value = value[key]
    return value


def _compare(condition: Compares, value: object) -> Reading:
    summary = f"It says that {condition.field} is {_shown(value)}."
    if condition.operator == "matches":
        return met_if(bool(find_patterns(condition.values, _spelled(value), 1)), summary)
    actual, wanted = _spelled(value).strip().casefold(), [v.casefold() for v in condition.values]
    number = _number(actual)
    if condition.operator == "contains":
        return met_if(any(text in actual for text in wanted), summary)
    if ordering := _ORDERINGS.get(condition.operator):
        if number is None and value is not None:
            raise Broken(f"{condition.field} is {_shown(value)}, which is not a number.")
        return met_if(number is not None and ordering(number, _number(wanted[0]) or 0), summary)
    if condition.operator == "==" and _GOOD_ENDS.intersection(wanted) and actual in _BAD_ENDS:
        return Reading(Verdict.FAILED, summary)
    # Strings compare as text, or version "1.10" would equal 1.1.
    same = actual in wanted or (
        not isinstance(value, str) and number is not None and number in map(_number, wanted)
    )
    return met_if(same == (condition.operator == "=="), summary)


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal(text.removesuffix("%"))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _spelled(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _shown(value: object) -> str:
    text = one_line(_spelled(value))
    return f"“{text}”" if isinstance(value, str) else text
