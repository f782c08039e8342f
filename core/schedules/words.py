"""A schedule as people see it."""

from collections.abc import Iterable, Sequence

from core import wording
from core.model import followers, pauses, people
from core.model.conversation import Conversation
from core.parsing.recurrence import say_rule
from core.parsing.zones import say_moment
from core.ports.bridge import Button
from storage.tables import Schedule


def subject(schedule: Schedule) -> str:
    return f"“{wording.escape(wording.shorten(schedule.text, 200))}”"


def subjects(schedules: Iterable[Schedule]) -> str:
    return ", ".join(map(subject, schedules))


def say_when(here: Conversation, schedule: Schedule) -> str:
    zone = schedule.zone or people.zone_of(here.tx, schedule.requester_id)
    first = say_moment(schedule.due_at, zone, here.now)
    return f"{say_rule(schedule.rule)}, next {first}" if schedule.rule else first


def describe(here: Conversation, schedule: Schedule) -> str:
    mark = "⏰" if schedule.kind == "words" else "🔁"
    when, paused = wording.escape(say_when(here, schedule)), pauses.explain(schedule.pause_reason)
    facts = [f"{mark} {subject(schedule)}", when, paused, followers.describe(here, schedule)]
    return " · ".join(filter(None, [*facts, asked_by(here, schedule)]))


def asked_by(here: Conversation, schedule: Schedule) -> str:
    """The words "asked by NAME", or nothing if the schedule pings only whoever asked."""
    is_shared = any(who != schedule.requester_id for who in followers.of(schedule))
    return f"asked by {followers.names(here, [schedule.requester_id])}" if is_shared else ""


def whom(here: Conversation, person_ids: Sequence[str], asker_id: str) -> str:
    """Such as "Ben, Cal and you". With no @, since naming them is not yet the ping."""
    names = [followers.names(here, [who]) for who in person_ids if who != asker_id]
    *others, last = [*names, "you"] if asker_id in person_ids or not names else names
    return f"{', '.join(others)} and {last}" if others else last


def searched(here: Conversation, schedule: Schedule) -> str:
    """The words that find it: "cancel the reminder for Ben" names a person."""
    named = (people.name_of(here.tx, who) for who in schedule.followers or ())
    return " ".join([schedule.text, *named])


def cancel_button(schedule: Schedule, label: str = "") -> Button:
    label = label or f"Cancel: {wording.shorten(schedule.text, 30)}"
    return Button(label, f"unschedule:{schedule.id}")
