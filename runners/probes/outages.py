"""Riding out a short outage, so that one dropped connection wakes nobody."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from core.ports.probe import Reading, Verdict
from core.ports.remotes import TELL_AFTER

# This key of a watch's memory is None while the watch works, and holds the start of an outage
# while that is ridden out. It is absent before the first good look, and while the watch is broken.
_OUTAGE_SINCE = "outage_since"


def own_memory(memory: Mapping[str, Any]) -> dict[str, Any]:
    """The memory as the watch itself left it."""
    return {key: value for key, value in memory.items() if key != _OUTAGE_SINCE}


def ride_out(reading: Reading, memory: Mapping[str, Any], now: float, *, outage: bool) -> Reading:
    """Turn an outage into "not yet" until it has lasted for `TELL_AFTER`.

    A watch that has never worked breaks at once, while the person is still there to correct it.
    """
    if reading.verdict is Verdict.NOT_YET:
        return replace(reading, memory={**reading.memory, _OUTAGE_SINCE: None})
    if outage and _OUTAGE_SINCE in memory:
        since = memory[_OUTAGE_SINCE] or now
        if now - since < TELL_AFTER:
            remembered = {**reading.memory, _OUTAGE_SINCE: since}
            return replace(reading, verdict=Verdict.NOT_YET, memory=remembered)
    return reading
