"""Frozen pictures of rows: what leaves the engine. The API's client reads the same classes."""

from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, WithJsonSchema


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


Moment = Annotated[
    float,
    BeforeValidator(lambda v: datetime.fromisoformat(v).timestamp() if isinstance(v, str) else v),
    PlainSerializer(iso, return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]


class View(BaseModel):
    """A new field needs a default, since a client may meet a service that has not restarted."""

    model_config = ConfigDict(
        frozen=True,
        from_attributes=True,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )

    @classmethod
    def of(cls, row: object, **given: object) -> Self:
        """The fields that are not given come from the row's attributes of the same names."""
        names = (name for name in cls.model_fields if name not in given)
        return cls.model_validate({name: getattr(row, name) for name in names} | given)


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
    """One call of a tool. Its `output` is null while it runs."""

    call_id: str
    name: str
    input: dict[str, Any]
    output: str | None = None  # None while it runs
    failed: bool = False


class MessageView(View):
    """A message. Its `id` counts from 1 in each conversation, with gaps.

    - `kind` is `person`, `reply`, `status` (a routine reply), `reminder`, `notice`, `card` or
      `ask`.
    - `author_id` is a person, such as `slack:U1`, or an agent. An agent has an `author_name` only
      where several speak.
    - `text`, `card` and `label` are Markdown. `glance` is set if a reply has an At a glance
      heading.
    - `state` is null, `waiting`, `done`, `needs_answer`, `blocked`, `continuing` or `failed`.
    - `pings` holds people's ids.
    - `subject_id` is the check-in, job, schedule or ask that the message is about.
    - `key` is the one that it was sent with, if any.
    - `heard_after` is set if it waited in the queue, to the id of the message that it stands below.
    """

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
    key: str | None = None
    heard_after: int | None = None


class CheckInView(View):
    """An open wait. Its `kind` is `check_in`, `watch`, `callback` or `heartbeat`.

    - `due_at` is the next look of a check-in, and the deadline of the other kinds.
    - `backup` marks a fallback, which Checkback armed for an agent that named no time.
    - A paused wait has the `status` `put_off` if it waits for an answer, and otherwise `held`.
    - `paused` says why in words. `pause_reason` is one of `question`, `side_question`,
      `turn_limit`, `check_in_limit`, `budget`, `approval`, `model_outage`, `model_error` and
      `place_closed`.
    """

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
    watch: bool
    kind: str = "check_in"
    pause_reason: str | None = None
    paused: str | None = None  # why, in words
    followers: list[str] = Field([], description="The people who are pinged.")


class ScheduleView(View):
    """A reminder, or scheduled work. `repeats` is its `rule` in words.

    `status`, `paused` and `pause_reason` show a pause as they do for a check-in.
    """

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
    repeats: str | None  # the rule, in words
    pause_reason: str | None = None
    paused: str | None = None
    followers: list[str] = Field([], description="The people who are pinged.")


class JobView(View):
    """A job. If it has ended with neither an `exit_code` nor an `exit_signal`, it was lost.

    `remote` names the host of agents.toml that it runs on, if any.
    """

    id: str
    conversation_id: str
    command: str
    host: str
    remote: str | None = None  # the host of agents.toml that it runs on
    tail: str
    started_at: Moment
    ended_at: Moment | None
    exit_code: int | None
    exit_signal: int | None


_Interval = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Preferences(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    steer: bool = False  # a message sent during a turn goes into it
    long_turns: bool = True
    run_time: _Interval
    quiet_time: _Interval
    message: Annotated[str, Field(min_length=1, max_length=1000)] = (
        "Everything OK? In a sentence or two, say what you are doing and whether you are stuck or "
        "waiting on something. Then carry on."
    )
    notify: bool = False
    escalate_after: Annotated[_Interval, Field(le=86400)] = 0  # with no reaction; 0 is off
    escalate_repeats: Annotated[int, Field(ge=0, le=5)] = 1
    escalate_to: Annotated[str, Field(max_length=200)] = ""  # a second person's id
