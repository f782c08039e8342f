"""A schedule as people see it."""

from collections.abc import Iterable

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
    return " · ".join(filter(None, facts))


def cancel_button(schedule: Schedule, label: str = "") -> Button:
    label = label or f"Cancel: {wording.shorten(schedule.text, 30)}"
    return Button(label, f"unschedule:{schedule.id}")
