"""Reads what a watch on a GitHub link waits for."""

import re
from contextlib import suppress

from core.errors import Refused
from runners.probes.conditions import Condition, State, Unreadable, read_condition

_OF_CHECKS = {State.SUCCEEDED, State.FAILED, State.ENDED}


def read_ending(words: str, *, is_pull: bool, strict: bool) -> Condition | None:
    """Such a watch ends however the work does, so "passes or fails" is one condition here."""
    with suppress(Unreadable):
        return read_condition(words, strict=strict)
    with suppress(Refused):
        either = re.split(r"(?i),? or ", re.sub(r"(?i)\btests\b", "checks", words))
        if len(either) == 2 and either[1].lower() in ("closed", "not"):
            either.pop()
        endings = set(map(read_condition, either))
        if endings <= _OF_CHECKS:
            return State.ENDED
        if endings == {State.MERGED}:
            return State.MERGED
    raise refusal(is_pull=is_pull)


def refusal(*, is_pull: bool) -> Refused:
    if is_pull:
        return Refused(
            "A pull request can be watched “until CI passes or fails”, which is the default, or "
            "“until merged”."
        )
    return Refused("A run can be watched “until it passes or fails”, which is the default.")
