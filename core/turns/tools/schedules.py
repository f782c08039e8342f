"""The tools for reminders and scheduled work."""

from pydantic import Field

from core.actions import schedules
from core.errors import Refused
from core.model import followers, people
from core.model.actor import Actor
from core.model.conversation import Conversation
from core.model.recipients import Audience, Directory
from core.parsing.recurrence import without_end
from core.parsing.times import NeedsZone, When, read_whens
from core.parsing.zones import read_zone
from core.schedules import lifecycle, words
from core.turns.tools.calls import Arguments, ToolSpec, in_one_step
from storage.tables import Schedule, ScheduleKind, Turn

_WHEN = (
    "An ISO 8601 time, 'in 3 business days', 'tomorrow at 9am', 'every weekday at 9 until Jan 5', "
    "'every 2 hours, 3 times', or five cron fields. Without an offset it is in the zone of whoever "
    "asked."
)
_PEOPLE = (
    "Whom a reminder pings in place of the asker: each name as it was written, such as '@Ben'. "
    "'me' is the asker, and 'us' lets anybody here join. Never a group."
)
_SAME_TIME_WITHIN = 60.0
_ZONE = "The asker's time zone, only if they have just told you it."


class CreateSchedule(Arguments):
    """Speak later, once or again and again. 'words' posts the text as a reminder that pings the
    asker, or `people`. 'work' gives you a fresh turn with the text as its task."""

    text: str = Field(min_length=1, max_length=10_000)
    when: str = Field(description=_WHEN)
    kind: ScheduleKind = "words"
    people: list[str] = Field(default_factory=list, max_length=followers.MOST, description=_PEOPLE)
    zone: str | None = Field(None, description=_ZONE)


class ListSchedules(Arguments):
    """List this conversation's reminders and scheduled work."""


class ChangeSchedule(Arguments):
    """Change the text or the time of a reminder or of scheduled work."""

    id: str
    text: str | None = Field(None, min_length=1, max_length=10_000)
    when: str | None = Field(None, description="As in create_schedule.")
    zone: str | None = Field(None, description="As in create_schedule.")


class CancelSchedule(Arguments):
    """Cancel a reminder or scheduled work."""

    id: str


def _create(here: Conversation, turn: Turn, asked: CreateSchedule) -> str:
    whens = _resolve(here, turn, asked.when, asked.zone)
    audience = _audience(here, turn, asked)
    pinged = set(audience.person_ids if audience else followers.of(turn))
    made = here.tx.schedules.made_in(here.id, turn.id, even_fired=True)
    made = [schedule for schedule in made if set(followers.of(schedule)) == pinged]
    earlier = [s for s in made if any(_is_repeat(turn, s, asked.text, when) for when in whens)]
    new = [w for w in whens if not any(_is_repeat(turn, s, asked.text, w) for s in earlier)]
    timed = [(asked.text, when) for when in new]
    added = schedules.add_all(here, Actor.agent(turn), asked.kind, timed, audience)
    if audience and (audience.is_open or pinged != {turn.requester_id}):
        for schedule, when in zip(added, new, strict=True):  # so that the others get their buttons
            schedules.confirm_reminder(here, schedule, when, audience)
    lines = [_already_made(here, schedule) for schedule in earlier]
    lines += [f"Scheduled: {_brief(here, schedule)}" for schedule in added]
    assumed_nine = any(when.assumed_nine for when in new)
    nine = " No time of day was given, so it is 9:00: say so." if assumed_nine else ""
    return "\n".join(lines) + nine


def _already_made(here: Conversation, schedule: Schedule) -> str:
    fired = "" if lifecycle.is_open(schedule) else ", and it has come due"
    return f"Already scheduled{fired}: {_brief(here, schedule)}"


def _audience(here: Conversation, turn: Turn, asked: CreateSchedule) -> Audience | None:
    if not asked.people:
        return None
    if asked.kind != "words":
        raise Refused("`people` is only for a reminder, whose kind is 'words'.")
    return Directory(here.ctx, here.tx, turn.requester_id, here.row).audience(asked.people)


def _is_repeat(turn: Turn, earlier: Schedule, text: str, when: When) -> bool:
    # A turn that is tried again asks for the same thing a little later.
    same_time = turn.claims > 1 or abs(earlier.due_at - when.due_at) < _SAME_TIME_WITHIN
    same_rule = without_end(earlier.rule or "") == without_end(when.rule or "")
    return earlier.text == text and same_rule and same_time


def _list(here: Conversation, turn: Turn, _: ListSchedules) -> str:
    listed = here.tx.schedules.open_in(here.id, 100)
    return "\n".join(_brief(here, schedule) for schedule in listed) or "There are no schedules."


def _change(here: Conversation, turn: Turn, asked: ChangeSchedule) -> str:
    schedule = schedules.find_open(here, asked.id)
    when, *others = _resolve(here, turn, asked.when, asked.zone) if asked.when else (None,)
    if others:
        raise Refused("`when` names several times. Give one, and create the others.")
    schedules.change(here, Actor.agent(turn), schedule, asked.text, when)
    return f"Changed: {_brief(here, schedule)}"


def _cancel(here: Conversation, turn: Turn, asked: CancelSchedule) -> str:
    schedule = schedules.find_open(here, asked.id)
    said = schedules.cancel(here, Actor.agent(turn), [schedule])
    if lifecycle.is_open(schedule):
        return f"The thread has been told: {said}"
    return f"Schedule {asked.id} is cancelled, and the thread has been told."


def _resolve(here: Conversation, turn: Turn, phrase: str, told_zone: str | None) -> list[When]:
    asker = here.tx.people.get(turn.requester_id)
    zone = people.zone_during(asker, turn) if asker else None
    if told_zone:
        if (zone := read_zone(told_zone)) is None:
            raise Refused(f"{told_zone} is not a known time zone. Give an IANA name.")
        if asker and asker.zone is None:
            asker.zone = zone
    try:
        whens = read_whens(phrase, here.now, zone)
    except NeedsZone:
        raise Refused("The asker's time zone is not known. Ask, and pass it as `zone`.") from None
    if not whens:
        raise Refused(f"`when` could not be read. Give: {_WHEN}")
    return whens


def _brief(here: Conversation, schedule: Schedule) -> str:
    facts = filter(None, [words.say_when(here, schedule), followers.describe(here, schedule)])
    return f"{schedule.id} ({schedule.kind}), {', '.join(facts)}: {schedule.text}"


TOOLS = (
    ToolSpec("create_schedule", CreateSchedule, in_one_step(_create)),
    ToolSpec("list_schedules", ListSchedules, in_one_step(_list)),
    ToolSpec("change_schedule", ChangeSchedule, in_one_step(_change)),
    ToolSpec("cancel_schedule", CancelSchedule, in_one_step(_cancel)),
)
