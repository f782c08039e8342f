"""Commands about check-ins, watches and schedules."""

from core import wording
from core.errors import NotFound, Refused
from core.inbound import requests, stops
from core.inbound.caller import Caller
from core.model.conversation import Room
from core.parsing.durations import read_duration
from core.parsing.requests import read_cancel, read_watch
from core.parsing.stops import read_stop
from core.schedules import timetable
from core.waits import cards, check_ins
from storage.tables import Schedule

_MOST_LISTED = 50
_MOST_BUTTONS = 10
_LONGEST_SNOOZE = 30 * 86400


def show(caller: Caller, _: str) -> bool:
    waits = stops.waits_named(caller, "")
    schedules = [
        (room, schedule)
        for room in caller.rooms
        for schedule in timetable.listed(room.tx, room.id, _MOST_LISTED + 1)
        if caller.may_touch(schedule.requester_id)
    ]
    lines = [cards.describe(room, wait).replace("  \n", " · ") for room, wait in waits]
    lines += [_describe(room, schedule) for room, schedule in schedules]
    more = "\n- …and more" if len(lines) > _MOST_LISTED else ""
    listing = "\n".join(f"- {line}" for line in lines[:_MOST_LISTED]) + more
    buttons = [
        timetable.cancel_button(schedule, f"Cancel: {wording.shorten(schedule.text, 30)}")
        for _, schedule in schedules[:_MOST_BUTTONS]
    ]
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
    return bool(words and requests.cancel_schedules(caller, words)) or stop(caller, words)


def look_now(caller: Caller, words: str) -> bool:
    found = stops.waits_named(caller, words)
    if words and not found:
        return False
    for room, wait in found:
        check_ins.look_now(room, wait, f"asked by {caller.person.name}")
    subjects = ", ".join(cards.subject(wait) for _, wait in found)
    caller.tell(f"Checking on {subjects} now." if found else "Nothing is being waited on.")
    return True


def snooze(caller: Caller, words: str) -> bool:
    seconds, subject = _split_duration(words)
    if not 0 < seconds <= _LONGEST_SNOOZE:
        raise Refused("A snooze can last from a second to 30 days.")
    found = [pair for pair in stops.waits_named(caller, subject) if pair[1].status != "looking"]
    if not found:
        raise NotFound(
            f"“{subject}” is neither a time, such as 20m, nor something that is waited on."
            if subject
            else "Nothing is being waited on."
        )
    for room, wait in found:
        check_ins.snooze(room, wait, seconds, f"snoozed by {caller.person.name}")
        until = room.moment(wait.due_at, caller.person.id)
        caller.confirm(room, f"Snoozed {cards.subject(wait)} until {until}.")
    return True


def watch(caller: Caller, words: str) -> bool:
    request = read_watch(f"watch {words}")
    if request:
        requests.watch(caller, request)
    return request is not None


def _split_duration(words: str) -> tuple[float, str]:
    """The time may stand before or after what is snoozed."""
    parts = words.split()[:20]
    if len(parts) == 1 and parts[0].isascii() and parts[0].isdigit():
        return 60.0 * int(parts[0][:9]), ""
    for size in range(len(parts), 0, -1):
        for time, rest in ((parts[:size], parts[size:]), (parts[-size:], parts[:-size])):
            if (seconds := read_duration(" ".join(time))) is not None:
                return seconds, " ".join(rest)
    return check_ins.SNOOZE, words


def _describe(room: Room, schedule: Schedule) -> str:
    held = " · held until someone writes" if schedule.status == "held" else ""
    mark = "⏰" if schedule.kind == "words" else "🔁"
    when = wording.escape(timetable.say_when(room, schedule))
    return f"{mark} {timetable.subject(schedule)} · {when}{held}"
