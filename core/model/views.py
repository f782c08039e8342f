"""Frozen pictures of rows: what leaves the engine through the API and its events."""

from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer, WithJsonSchema

from core.parsing.recurrence import say_rule
from core.parsing.replies import read_glance
from storage.tables import CheckIn, Job, Message, Schedule, Step


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


Moment = Annotated[
    float,
    BeforeValidator(lambda v: datetime.fromisoformat(v).timestamp() if isinstance(v, str) else v),
    PlainSerializer(iso, return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]


class View(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        from_attributes=True,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )


class ButtonView(View):
    label: str
    action: str


class FileView(View):
    id: str
    name: str
    media_type: str


class GlanceView(View):
    summary: str
    details: str
    notes: str


class ToolView(View):
    call_id: str
    name: str
    input: dict[str, Any]
    output: str | None = None  # None while it runs
    failed: bool = False

    @classmethod
    def of(cls, step: Step) -> Self:
        return cls(
            call_id=str(step.id),
            name=step.tool,
            input=step.arguments,
            output=step.result,
            failed=step.failed,
        )


class MessageView(View):
    id: int  # counts from 1 in each conversation
    conversation_id: str
    kind: str
    author_id: str | None
    author_name: str
    text: str
    glance: GlanceView | None
    label: str
    state: str | None
    card: str
    buttons: list[ButtonView]
    pings: list[str]
    files: list[FileView]
    turn_id: int | None
    subject_id: str | None
    deleted: bool
    revision: int
    created_at: Moment

    @classmethod
    def of(cls, message: Message) -> Self:
        glance = read_glance(message.text) if message.kind in ("reply", "status") else None
        return cls(
            id=message.number,
            conversation_id=message.conversation_id,
            kind=message.kind,
            author_id=message.author_id,
            author_name=message.author_name,
            text=message.text,
            glance=GlanceView.model_validate(glance) if glance else None,
            label=message.label,
            state=message.state,
            card=message.card,
            buttons=[ButtonView(label=label, action=action) for label, action in message.buttons],
            pings=[person_id for person_id, _ in message.pings],
            files=[FileView(**file) for file in message.files],
            turn_id=message.turn_id,
            subject_id=message.subject_id,
            deleted=message.deleted,
            revision=message.revision,
            created_at=message.created_at,
        )


class CheckInView(View):
    id: str
    conversation_id: str
    agent_id: str
    requester_id: str
    waiting_on: str
    reason: str
    status: str
    due_at: Moment
    armed_at: Moment
    created_at: Moment
    backup: bool
    job_id: str | None
    fraction: float | None
    evidence: str
    watch: bool = False

    @classmethod
    def of(cls, check_in: CheckIn) -> Self:
        return cls.model_validate(check_in).model_copy(update={"watch": bool(check_in.probe)})


class ScheduleView(View):
    id: str
    conversation_id: str
    agent_id: str
    requester_id: str
    kind: str
    text: str
    due_at: Moment
    rule: str | None
    zone: str | None
    status: str
    repeats: str | None = None  # the rule, in words

    @classmethod
    def of(cls, schedule: Schedule) -> Self:
        view = cls.model_validate(schedule)
        return view.model_copy(update={"repeats": say_rule(view.rule)}) if view.rule else view


class JobView(View):
    id: str
    conversation_id: str
    command: str
    host: str
    tail: str
    started_at: Moment
    ended_at: Moment | None
    exit_code: int | None
    exit_signal: int | None

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls.model_validate(job)
