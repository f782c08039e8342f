"""Check-ins, watches and schedules."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from core.actions import schedules, stopping, waits
from core.api.forms import Form, ForPerson, Instant, Name, OpenForm, PageSize, Words
from core.api.operations import owner, program, reads_in, writes_in
from core.api.responses import CheckIns, Outcome, Schedules
from core.errors import NotFound, Refused
from core.model import people, to_view
from core.model.conversation import Conversation
from core.model.views import CheckInView, ScheduleView
from core.parsing.times import NeedsZone, When, read_when
from core.parsing.zones import read_zone
from core.ports.probe import Probe, ProbeKind
from storage.tables import ScheduleKind

_JUST_PAST = 60.0  # a due time can pass on its way here, or by a clock that is a little behind

ScheduleText = Annotated[Words, Field(max_length=10_000)]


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
    kind: ScheduleKind = "words"


class ScheduleChange(Timing):
    text: ScheduleText | None = None


class NewWatch(ForPerson):
    kind: ProbeKind = "url"
    target: Words = Field(max_length=10_000)
    until: str = Field("", max_length=1000)
    every_seconds: float | None = Field(None, gt=0, le=30 * 86400)
    deadline_seconds: float | None = Field(None, gt=0)
    host: str | None = Field(None, max_length=200, description="A host of agents.toml to look on.")


@reads_in
def list_check_ins(here: Conversation) -> CheckIns:
    """List the open check-ins and watches, soonest first."""
    return CheckIns(check_ins=[to_view.check_in(w) for w in here.tx.waits.open_in(here.id)])


@writes_in
def cancel_check_ins(here: Conversation) -> Outcome:
    """Cancel every check-in and watch."""
    if stopping.is_idle(here):
        return Outcome(message="Stopped: there was nothing left to check on.")
    return Outcome(message=stopping.stop_checking(here, owner(here.tx)))


@writes_in
def cancel_check_in(here: Conversation, check_in_id: str) -> Outcome:
    """Cancel one check-in or watch."""
    wait = next((wait for wait in here.tx.waits.open_in(here.id) if wait.id == check_in_id), None)
    if wait is None:
        raise NotFound("That check-in is not open here. It may have ended already.")
    return Outcome(message=stopping.cancel_wait(here, owner(here.tx), wait))


@writes_in
def add_watch(here: Conversation, asked: NewWatch) -> CheckInView:
    """Watch a URL, a command, a file or a process."""
    actor, remote = program(here, asked.person_id), here.ctx.remote(asked.host)
    probe = Probe(asked.kind, asked.target.strip(), asked.until, remote.name if remote else None)
    wait = waits.start_watch(here, actor, probe, asked.every_seconds, asked.deadline_seconds)
    return to_view.check_in(wait)


@reads_in
def list_schedules(here: Conversation, asked: Soonest) -> Schedules:
    """List the open reminders and scheduled work, soonest first."""
    found = here.tx.schedules.open_in(here.id, asked.limit)
    return Schedules(schedules=[to_view.schedule(schedule) for schedule in found])


@writes_in
def add_schedule(here: Conversation, asked: NewSchedule) -> ScheduleView:
    """Set a reminder, or schedule work."""
    actor = program(here, asked.person_id)
    when = _resolve(here, asked, actor.person_id)
    if when is None:
        raise Refused("due_at: a schedule needs due_at, or a phrase in when.")
    return to_view.schedule(schedules.add(here, actor, asked.kind, asked.text, when))


@writes_in
def change_schedule(here: Conversation, schedule_id: str, asked: ScheduleChange) -> ScheduleView:
    """Change a schedule's text or time."""
    schedule = schedules.find_open(here, schedule_id)
    when = _resolve(here, asked, schedule.requester_id)
    schedules.change(here, program(here), schedule, asked.text, when)
    return to_view.schedule(schedule)


@writes_in
def cancel_schedule(here: Conversation, schedule_id: str) -> Outcome:
    """Cancel a schedule."""
    schedule = schedules.find_open(here, schedule_id)
    return Outcome(message=schedules.cancel(here, owner(here.tx), [schedule]))


def require_zone(name: str) -> str:
    if (zone := read_zone(name)) is None:
        raise Refused(f"zone: {name} is not a known time zone. Give one such as Europe/Berlin.")
    return zone


def _resolve(here: Conversation, asked: Timing, person_id: str) -> When | None:
    phrase = asked.due_at or asked.when
    if phrase is None:
        return None
    zone = require_zone(asked.zone) if asked.zone else None
    if asked.when and zone is None:
        zone = people.zone_of(here.tx, person_id)
    field = "when" if asked.when else "due_at"
    try:
        when = read_when(phrase, here.now - _JUST_PAST if asked.due_at else here.now, zone)
    except NeedsZone:
        raise Refused("zone: that time needs a zone, such as Europe/Berlin.") from None
    except Refused as refusal:
        raise Refused(f"{field}: {refusal}") from None
    if when is None:
        raise Refused(f"{field}: “{phrase}” is not a time that I can read.")
    return when
