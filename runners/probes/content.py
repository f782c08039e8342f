"""Holds a text (a page, a file, a command's output) against a condition on its content."""

import hashlib
import json
import operator
import re
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

from core.ports.probe import Reading, Verdict
from runners.probes.conditions import Changes, Compares, Contains, ContentCondition
from runners.probes.failures import Broken

_ORDERINGS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_GOOD_ENDS = {"done", "complete", "completed", "finished", "success", "succeeded", "passed"}
_BAD_ENDS = {"failed", "failure", "error", "errored", "cancelled", "canceled", "aborted"}


def met_if(holds: bool, summary: str) -> Reading:
    return Reading(Verdict.MET if holds else Verdict.NOT_YET, summary)


def judge(condition: ContentCondition, text: str, memory: Mapping[str, Any], name: str) -> Reading:
    """`name` is what a sentence calls the text, such as "The page"."""
    match condition:
        case Contains():
            found = contains(text, condition)
            verb = "contains" if found else "does not contain"
            return met_if(found == condition.wanted, f"{name} {verb} “{condition.text}”.")
        case Compares():
            return _compare(condition, _pick(text, condition.field, name))
        case Changes(field=str(field)):
            value = _pick(text, field, name)
            return judge_change(_spelled(value), memory, field, f" It is {_shown(value)}.")
        case _:
            return judge_change(text, memory, name)


def judge_change(state: str, memory: Mapping[str, Any], name: str, detail: str = "") -> Reading:
    """Met once `state` differs from what the first look saw."""
    digest = hashlib.sha256(state.encode(errors="replace")).hexdigest()
    first = memory.get("digest", digest)
    if digest == first:
        return Reading(Verdict.NOT_YET, f"{name} has not changed.{detail}", {"digest": first})
    return Reading(Verdict.MET, f"{name} has changed.{detail}", {"digest": first})


def contains(text: str, condition: Contains) -> bool:
    pattern = r"\s+".join(map(re.escape, condition.text.casefold().split()))
    if condition.whole_words:
        # Latin letters only, since scripts such as Chinese put no spaces between words.
        pattern = rf"(?<![a-z0-9]){pattern}(?![a-z0-9])"
    return re.search(pattern, text.casefold()) is not None


def _pick(text: str, field: str, name: str) -> object:
    try:
        value = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        raise Broken(
            f"{name} is not JSON, so it has no field {field}. To look for text, use “contains …”."
        ) from None
    for step in re.findall(r"[^.\[\]]+", field):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
            continue
        keys = list(value) if isinstance(value, dict) else []
        key = step if step in keys else next((k for k in keys if k.lower() == step.lower()), None)
        if key is None:
            nearby = f" There are: {_cut(', '.join(keys))}." if keys else ""
            raise Broken(f"The JSON has no field {field}.{nearby}")
        value = value[key]
    return value


def _compare(condition: Compares, value: object) -> Reading:
    summary = f"{condition.field} is {_shown(value)}."
    actual, wanted = _spelled(value).strip().casefold(), condition.value.casefold()
    number, wanted_number = _number(actual), _number(wanted)
    if condition.operator == "contains":
        return met_if(wanted in actual, summary)
    if ordering := _ORDERINGS.get(condition.operator):
        if number is None and value is not None:
            raise Broken(f"{condition.field} is {_shown(value)}, which is not a number.")
        return met_if(number is not None and ordering(number, wanted_number or 0), summary)
    if condition.operator == "==" and wanted in _GOOD_ENDS and actual in _BAD_ENDS:
        return Reading(Verdict.FAILED, summary)
    # Strings compare as text, or version "1.10" would equal 1.1.
    same = actual == wanted or (
        not isinstance(value, str) and number is not None and number == wanted_number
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
    text = _cut(_spelled(value))
    return f"“{text}”" if isinstance(value, str) else text


def _cut(text: str) -> str:
    """Short, on one line, and fit to store: JSON can hold a NUL or half a surrogate pair."""
    text = " ".join(text.encode(errors="replace").decode().replace("\0", "").split())
    return text if len(text) <= 120 else f"{text[:119]}…"
