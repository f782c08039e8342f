"""Refusals whose text is written for the person or agent who asked."""

from typing import Self

from pydantic import ValidationError


class Refused(Exception):
    """The request cannot be met, and the message says why. Nothing was changed."""

    @classmethod
    def because(cls, error: ValidationError) -> Self:
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")
            for fault in error.errors()
        )
        return cls("; ".join(faults))


class NotFound(Refused):
    """What the request names does not exist."""


class NotAllowed(Refused):
    """The person lacks the right."""


class OverLimit(Refused):
    """A stated limit is in the way."""
