"""Rows as views. It is apart from the views so that a client can import those without storage."""

from core.model import followers, pauses
from core.model.views import (
    ButtonView,
    CheckInView,
    GlanceView,
    MessageView,
    ScheduleView,
    ToolView,
)
from core.parsing.recurrence import say_rule
from core.parsing.replies import Glance, read_glance
from storage.queries.outbox import Outgoing
from storage.states import MessageKind
from storage.tables import Message, Schedule, Step, Wait


def glance(row: Message | Outgoing) -> Glance | None:
    return read_glance(row.text) if row.kind in (MessageKind.REPLY, MessageKind.STATUS) else None


def message(row: Message) -> MessageView:
    sections = glance(row)
    return MessageView.of(
        row,
        id=row.number,
        glance=sections and GlanceView.model_validate(sections),
        buttons=[ButtonView(label=label, action=action) for label, action in row.buttons],
        pings=[person_id for person_id, _ in row.pings],
    )


def tool(step: Step) -> ToolView:
    return ToolView.of(
        step, call_id=str(step.id), name=step.tool, input=step.arguments, output=step.result
    )


def check_in(wait: Wait) -> CheckInView:
    return CheckInView.of(
        wait,
        status=pauses.public_status(wait.status, wait.pause_reason),
        paused=pauses.explain(wait.pause_reason),
        followers=followers.of(wait),
        backup=wait.fallback,
        watch=wait.kind == "watch",
    )


def schedule(row: Schedule) -> ScheduleView:
    return ScheduleView.of(
        row,
        status=pauses.public_status(row.status, row.pause_reason),
        paused=pauses.explain(row.pause_reason),
        followers=followers.of(row),
        repeats=row.rule and say_rule(row.rule),
    )
