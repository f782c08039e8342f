"""Refusals whose text is written for the person or agent who asked."""

from typing import Self

from pydantic import ValidationError
from pydantic_core import ErrorDetails

# By pydantic's type of error, or else by the first word of that.
_FAULTS = {
    "missing": "it is missing",
    "extra_forbidden": "it is not a known field",
    "json_invalid": "That is not JSON: {error}",
    "value_error": "{error}",
    "string_too_long": "it can have {max_length:,} characters at the most",
    "string_too_short": "it needs {min_length:,} or more characters",
    "string_pattern_mismatch": "it has the wrong form",
    "too_long": "it can have {max_length:,} entries at the most",
    "too_short": "it needs {min_length:,} or more entries",
    "greater_than": "it must be more than {gt:,.15g}",
    "greater_than_equal": "it must be {ge:,.15g} or more",
    "less_than": "it must be less than {lt:,.15g}",
    "less_than_equal": "it can be {le:,.15g} at the most",
    "literal_error": "it must be {expected}",
    "enum": "it must be {expected}",
    "string": "it must be text",
    "bool": "it must be true or false",
    "int": "it must be a whole number",
    "float": "it must be a number",
    "finite": "it must be a number",
    "list": "it must be a list",
    "dict": "it must be an object",
    "model": "it must be an object",
}


class Refused(Exception):
    """The request cannot be met, and the message says why. Nothing was changed."""

    @classmethod
    def because(cls, error: ValidationError) -> Self:
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: {_explain(fault)}".removeprefix(": ")
            for fault in error.errors()
        )
        return cls("; ".join(faults))


class NotFound(Refused):
    """What the request names does not exist."""


class NotAllowed(Refused):
    """The person lacks the right."""


class OverLimit(Refused):
    """A stated limit is in the way."""


def _explain(fault: ErrorDetails) -> str:
    kind = fault["type"]
    if kind == "too_long" and isinstance(fault["input"], str):  # as after a validator of ours
        kind = "string_too_long"
    words = _FAULTS.get(kind) or _FAULTS.get(kind.partition("_")[0])
    return words.format_map(fault.get("ctx", {})) if words else fault["msg"]
