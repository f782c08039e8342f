"""Commands about check-ins, watches and schedules."""

from core import wording
from core.actions import waits
from core.errors import NotFound, Refused
from core.inbound import reminders, requests, stops
from core.inbound.caller import Caller
from core.parsing.durations import read_duration
from core.parsing.requests import read_cancel, read_watch
from core.parsing.stops import read_stop
from core.schedules import words as schedule_words
from core.waits import cards

_MOST_LISTED = 50


def show(caller: Caller, _: str) -> bool:
    schedules = [
        (here, schedule)
        for here in caller.conversations
        for schedule in here.tx.schedules.open_in(here.id, _MOST_LISTED + 1)
        if caller.lists(schedule)
    ]
    lines = [
        cards.describe(here, wait).replace("  \n", " · ")
        for here in caller.conversations
        for wait in here.tx.waits.open_in(here.id)
        if caller.lists(wait)
    ]
    lines += [schedule_words.describe(*found) for found in schedules]
    more = "\n- …and more" if len(lines) > _MOST_LISTED else ""
    listing = "\n".join(f"- {line}" for line in lines[:_MOST_LISTED]) + more
    buttons = [schedule_words.cancel_button(s) for _, s in schedules[: stops.MOST_CHOICES]]
    caller.tell(listing or "Nothing is being waited on, and nothing is scheduled.", buttons)
    return True


def stop(caller: Caller, words: str) -> bool:
    if read_cancel(f"stop {words}") is not None:
        return False
    if not words or words.casefold() in ("all", "everything"):
        stops.stop_all(caller)
        return True
    spoken = read_stop(f"stop {words}") or read_stop(f"stop checking on {words}")
    if stops.obey(caller, spoken) if spoken else stops.stop_one(caller, words):
        return True
    if caller.in_channel:
        raise NotFound(f"You are waiting on nothing like “{words}” in this channel.")
    return False


def cancel(caller: Caller, words: str) -> bool:
    if read_cancel(f"cancel {words}") is not None:
        return False
    return bool(words and reminders.cancel_schedules(caller, words)) or stop(caller, words)


def check_now(caller: Caller, words: str) -> bool:
    found = stops.waits_named(caller, words)
    if words and not found:
        return False
    checked, refusals = [], []
    for here, wait in found:
        try:
            waits.check_now(here, caller.actor, wait)
            checked.append(wait)
        except Refused as refusal:  # of this one alone
            refusals.append(wording.escape(str(refusal)))
    said = [f"Checking on {cards.subjects(checked)} now."] if checked else []
    caller.tell(" ".join([*said, *dict.fromkeys(refusals)]) or "Nothing is being waited on.")
    return True


def snooze(caller: Caller, words: str) -> bool:
    seconds, subject = _split_duration(words)
    found = stops.waits_named(caller, subject)
    if not found:
        raise NotFound(
            f"“{subject}” is neither a time, such as 20m, nor something that is waited on."
            if subject
            else "Nothing is being waited on."
        )
    for here, wait in found:
        try:
            caller.relay(waits.snooze(here, caller.actor, wait, seconds))
        except Refused as refusal:  # of this one alone
            caller.tell(wording.escape(str(refusal)))
    return True


def watch(caller: Caller, words: str) -> bool:
    request = read_watch(f"watch {words}", caller.ctx.remotes)
    if request:
        requests.watch(caller, request)
    return request is not None


def _split_duration(words: str) -> tuple[float, str]:
    """The length and the subject of a snooze. The length may come first or last."""
    parts = words.split()[:20]
    if len(parts) == 1 and parts[0].isascii() and parts[0].isdigit():
        return 60.0 * int(parts[0][:9]), ""
    for size in range(len(parts), 0, -1):
        for time, rest in ((parts[:size], parts[size:]), (parts[-size:], parts[:-size])):
            if (seconds := read_duration(" ".join(time))) is not None:
                return seconds, " ".join(rest)
    return waits.SNOOZE, words
