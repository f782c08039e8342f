"""Check-ins, watches and schedules."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from core import conversations
from core.api.forms import Form, ForPerson, Instant, Name, OpenForm, Outcome, PageSize, Words
from core.api.operations import owner_in, reads_room, requester, writes_room
from core.errors import NotFound, Refused
from core.model import agents, people
from core.model.conversation import Room
from core.model.views import CheckInView, ScheduleView, View
from core.parsing.times import NeedsZone, When, read_when
from core.parsing.zones import read_zone
from core.ports.probe import Probe, ProbeKind
from core.schedules import timetable
from core.turns import queue
from core.turns.queue import Mandate
from core.waits import cards, check_ins, stopping, watches

_JUST_PAST = 60.0  # a due time can pass on its way here, or by a clock that is a little behind

ScheduleText = Annotated[Words, Field(max_length=10_000)]


class CheckIns(View):
    check_ins: list[CheckInView]


class Schedules(View):
    schedules: list[ScheduleView]


class Soonest(Form):
    limit: PageSize | None = None


class Timing(Form):
    due_at: Instant | None = None
    when: Name | None = Field(None, description="Such as 'in 2 hours' or 'every weekday at 9'.")
    zone: Name | None = Field(None, description="For `when`. By default, the person's.")

    @model_validator(mode="after")
    def _one_time(self) -> Self:
        if self.due_at and self.when:
            raise ValueError("give due_at or when, not both")
        return self


class NewSchedule(Timing, ForPerson, OpenForm):
    text: ScheduleText
    kind: Literal["words", "work"] = "words"


class ScheduleChange(Timing):
    text: ScheduleText | None = None


class NewWatch(ForPerson):
    kind: ProbeKind = "url"
    target: Words = Field(max_length=10_000)
    until: str = Field("", max_length=1000)
    every_seconds: float | None = Field(None, gt=0, le=30 * 86400)
    deadline_seconds: float | None = Field(None, gt=0)


@reads_room
def list_check_ins(room: Room) -> CheckIns:
    """List the open check-ins and watches, soonest first."""
    return CheckIns(check_ins=[CheckInView.of(w) for w in check_ins.listed(room.tx, room.id)])


@writes_room
def cancel_check_ins(room: Room) -> Outcome:
    """Cancel every check-in and watch."""
    if not (check_ins.live(room) or queue.unfinished(room)):
        return Outcome(message="Stopped: there was nothing left to check on.")
    return confirm(room, stopping.stop_checking(room, people.OWNER.name))


@writes_room
def cancel_check_in(room: Room, check_in_id: str) -> Outcome:
    """Cancel one check-in or watch."""
    wait = next((wait for wait in check_ins.live(room) if wait.id == check_in_id), None)
    if wait is None:
        raise NotFound(f"There is no open check-in {check_in_id} in this conversation.")
    return confirm(room, stopping.stop_waits(room, [wait], people.OWNER.name))


@writes_room
def add_watch(room: Room, asked: NewWatch) -> CheckInView:
    """Watch a URL, a command, a file or a process."""
    owner_in(room)
    probe = Probe(asked.kind, asked.target.strip(), asked.until)
    mandate = _mandate(room, asked)
    wait = watches.begin(room, mandate, probe, asked.every_seconds, asked.deadline_seconds)
    cards.post(room, wait, "I will keep an eye on it, and tell you when something happens.")
    return CheckInView.of(wait)


@reads_room
def list_schedules(room: Room, asked: Soonest) -> Schedules:
    """List the open reminders and scheduled work, soonest first."""
    found = timetable.listed(room.tx, room.id, asked.limit)
    return Schedules(schedules=[ScheduleView.of(schedule) for schedule in found])


@writes_room
def add_schedule(room: Room, asked: NewSchedule) -> ScheduleView:
    """Set a reminder, or schedule work."""
    mandate = _mandate(room, asked)
    when = _resolve(room, asked, mandate.requester_id)
    if when is None:
        raise Refused("due_at: a schedule needs due_at, or a phrase in when.")
    conversations.revive(room)
    return ScheduleView.of(timetable.add(room, mandate, asked.kind, asked.text, when))


@writes_room
def change_schedule(room: Room, schedule_id: str, asked: ScheduleChange) -> ScheduleView:
    """Change a schedule's text or time."""
    schedule = timetable.require_open(room, schedule_id)
    timetable.change(room, schedule, asked.text, _resolve(room, asked, schedule.requester_id))
    return ScheduleView.of(schedule)


@writes_room
def cancel_schedule(room: Room, schedule_id: str) -> Outcome:
    """Cancel a schedule."""
    schedule = timetable.require_open(room, schedule_id)
    return confirm(room, timetable.cancel_all(room, [schedule], people.OWNER.name))


def confirm(room: Room, text: str) -> Outcome:
    """The thread is told of a stop too, since its people were waiting."""
    owner_in(room)
    return Outcome(message=room.post("notice", text).text)


def require_zone(name: str) -> str:
    if (zone := read_zone(name)) is None:
        raise Refused(f"zone: {name} is not a known time zone. Give one such as Europe/Berlin.")
    return zone


def _mandate(room: Room, asked: ForPerson) -> Mandate:
    return Mandate(agents.lead(room), requester(room, asked.person_id), operator=True)


def _resolve(room: Room, asked: Timing, person_id: str) -> When | None:
    phrase = asked.due_at or asked.when
    if phrase is None:
        return None
    zone = require_zone(asked.zone) if asked.zone else None
    if asked.when and zone is None:
        zone = people.zone_of(room.tx, person_id)
    field = "when" if asked.when else "due_at"
    try:
        when = read_when(phrase, room.now - _JUST_PAST if asked.due_at else room.now, zone)
    except NeedsZone:
        raise Refused("zone: that time needs a zone, such as Europe/Berlin.") from None
    except Refused as refusal:
        raise Refused(f"{field}: {refusal}") from None
    if when is None:
        raise Refused(f"{field}: “{phrase}” is not a time that I can read.")
    return when
