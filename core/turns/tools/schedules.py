"""The tools for reminders and scheduled work."""

from functools import partial
from typing import Literal

from pydantic import Field

from core.errors import NotAllowed, Refused
from core.model.conversation import Room
from core.parsing.times import NeedsZone, When, read_when
from core.parsing.zones import read_zone
from core.schedules import timetable
from core.turns.queue import Mandate
from core.turns.tools.calls import Arguments, Call, ToolSpec, in_one_step
from storage.tables import Person, Schedule, Turn

_WHEN = (
    "An ISO 8601 time, 'in 3 days', 'tomorrow at 9am', 'every weekday at 9', 'every 2 hours', or "
    "five cron fields. Without an offset it is in the zone of whoever asked."
)
_ZONE = "The asker's time zone, only if they have just told you it."


class CreateSchedule(Arguments):
    """Speak later, once or again and again. 'words' posts the text as a reminder that pings the
    asker. 'work' gives you a fresh turn with the text as its task."""

    text: str = Field(min_length=1, max_length=10_000)
    when: str = Field(description=_WHEN)
    kind: Literal["words", "work"] = "words"
    zone: str | None = Field(None, description=_ZONE)


class ListSchedules(Arguments):
    """List this conversation's reminders and scheduled work."""


class ChangeSchedule(Arguments):
    """Change the text or the time of a reminder or of scheduled work."""

    id: str
    text: str | None = Field(None, min_length=1, max_length=10_000)
    when: str | None = Field(None, description=_WHEN)
    zone: str | None = Field(None, description=_ZONE)


class CancelSchedule(Arguments):
    """Cancel a reminder or scheduled work."""

    id: str


async def _create(call: Call, asked: CreateSchedule) -> str:
    return await call.commit(partial(_add, asked, call.live.repeating))


def _add(asked: CreateSchedule, repeating: bool, room: Room, turn: Turn) -> str:
    when = _resolve(room, turn, asked.when, asked.zone)
    if repeating:
        for earlier in timetable.listed(room.tx, room.id):
            if earlier.text == asked.text and earlier.created_at >= (turn.started_at or 0):
                return f"Already scheduled: {_brief(room, earlier)}"
    schedule = timetable.add(room, Mandate.of(turn), asked.kind, asked.text, when)
    nine = " No time of day was given, so it is 9:00: say so." if when.assumed_nine else ""
    return f"Scheduled: {_brief(room, schedule)}{nine}"


def _list(room: Room, turn: Turn, _: ListSchedules) -> str:
    listed = timetable.listed(room.tx, room.id, 100)
    return "\n".join(_brief(room, schedule) for schedule in listed) or "There are no schedules."


def _change(room: Room, turn: Turn, asked: ChangeSchedule) -> str:
    schedule = _theirs(room, turn, asked.id)
    when = _resolve(room, turn, asked.when, asked.zone) if asked.when else None
    schedule.operator = schedule.operator and turn.operator
    timetable.change(room, schedule, asked.text, when)
    return f"Changed: {_brief(room, schedule)}"


def _cancel(room: Room, turn: Turn, asked: CancelSchedule) -> str:
    timetable.cancel(room, _theirs(room, turn, asked.id), "the agent")
    return f"Schedule {asked.id} is cancelled."


def _theirs(room: Room, turn: Turn, schedule_id: str) -> Schedule:
    schedule = timetable.require_open(room, schedule_id)
    if not (turn.operator or schedule.requester_id == turn.requester_id):
        raise NotAllowed("Only an operator, or whoever asked for a schedule, can change it.")
    return schedule


def _resolve(room: Room, turn: Turn, phrase: str, told_zone: str | None) -> When:
    asker = room.tx.get(Person, turn.requester_id)
    zone = asker.zone if asker else None
    if told_zone:
        if (zone := read_zone(told_zone)) is None:
            raise Refused(f"{told_zone} is not a known time zone. Give an IANA name.")
        if asker and asker.zone is None:
            asker.zone = zone
    try:
        when = read_when(phrase, room.now, zone)
    except NeedsZone:
        raise Refused("The asker's time zone is not known. Ask, and pass it as `zone`.") from None
    if when is None:
        raise Refused(f"`when` could not be read. Give: {_WHEN}")
    return when


def _brief(room: Room, schedule: Schedule) -> str:
    return f"{schedule.id} ({schedule.kind}), {timetable.say_when(room, schedule)}: {schedule.text}"


TOOLS = (
    ToolSpec("create_schedule", CreateSchedule, _create),
    ToolSpec("list_schedules", ListSchedules, in_one_step(_list)),
    ToolSpec("change_schedule", ChangeSchedule, in_one_step(_change)),
    ToolSpec("cancel_schedule", CancelSchedule, in_one_step(_cancel)),
)
