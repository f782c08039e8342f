"""Every table. Times are seconds since the Unix epoch.

Whatever belongs to a conversation is changed only while its `Conversation` row is locked.
"""

from typing import Any, Literal

from sqlalchemy import Index, Text
from sqlmodel import Field

from storage.columns import Prose, Serial, json_list, json_object, partial_index, prose
from storage.rows import Row

Role = Literal["member", "operator"]
MessageKind = Literal[
    "person",
    "reply",
    "status",  # a routine reply, which a later one makes stale
    "reminder",
    "notice",
    "card",
    "ask",
    "progress",
]
Cause = Literal[
    "person", "check_in", "job", "watch", "estimate", "continuing", "schedule", "handoff", "nudge"
]
TurnStatus = Literal["queued", "running", "done", "failed", "cancelled", "steered", "noted"]
CheckInStatus = Literal["armed", "queued", "put_off", "held", "looking", "ended"]
AskKind = Literal["approval", "question", "countdown", "zone", "when"]


class Person(Row, table=True):
    id: str = Field(primary_key=True, sa_type=Prose)  # platform:id
    name: str = prose()
    zone: str | None = None
    zone_chosen: bool = False  # by the person, so that a profile no longer overrides it
    role: Role | None = Field(default=None, sa_type=Text)  # given by pairing
    direct_conversation_id: str | None = None
    pairing_code: str | None = Field(default=None, index=True)
    pairing_expires_at: float | None = Field(default=None, index=True)


class Conversation(Row, table=True):
    __table_args__ = (
        Index("conversation_address", "platform", "address", unique=True),
        Index("conversation_channel", "platform", "channel"),
    )

    id: str = Field(primary_key=True, sa_type=Prose)
    platform: str
    address: str = prose()
    channel: str = prose()
    direct: bool = False
    title: str = prose()
    lead: str | None = None  # None follows the default agent
    listed: bool = True  # False while it holds only a stranger's pairing code
    archived: bool = False
    gone: str | None = prose(None)  # why the platform takes no more posts here
    last_message: int = 0
    # The next three count from when a person last spoke.
    automatic_turns: int = 0
    check_ins_used: int = 0
    told_of_limit: list[str] = json_list()
    awaiting_answer: bool = False
    possibly_stuck: bool = False
    preferences: dict[str, Any] = json_object()
    created_at: float
    updated_at: float = Field(index=True)


class Member(Row, table=True):
    conversation_id: str = Field(primary_key=True, foreign_key="conversation.id")
    person_id: str = Field(primary_key=True, sa_type=Prose)


class Seat(Row, table=True):
    """One agent's state in one conversation."""

    conversation_id: str = Field(primary_key=True, foreign_key="conversation.id")
    agent_id: str = Field(primary_key=True)
    joined: bool = False  # the lead is present either way
    muted: bool = False
    model: str | None = prose(None)
    check_ins_used: int = 0
    session: str | None = None  # backend:id
    session_turn: int = 0  # the last turn that the session saw


class Message(Row, table=True):
    """The outbox is the rows with `outbox` set: those that their platform does not yet match."""

    __table_args__ = (
        partial_index("message_outbox", "conversation_id", "number", where="outbox IS NOT NULL"),
    )

    conversation_id: str = Field(primary_key=True, foreign_key="conversation.id")
    number: int = Field(primary_key=True)
    kind: MessageKind = Field(sa_type=Text)
    author_id: str | None = prose(None)
    author_name: str = prose()
    text: str = prose()
    label: str = prose()
    state: str | None = None
    card: str = prose()
    buttons: list[list[str]] = json_list()  # label, action
    pings: list[list[str]] = json_list()  # person's id, name
    files: list[dict[str, str]] = json_list()
    turn_id: int | None = Field(default=None, sa_type=Serial)
    subject_id: str | None = None  # the check-in, job, schedule or ask that it is about
    deleted: bool = False
    created_at: float
    revision: int = 0
    outbox: Literal["send", "edit"] | None = Field(default=None, sa_type=Text)
    receipts: list[list[str]] = json_list()  # for each part: the platform's ref, a digest
    failure: str | None = prose(None)


class Turn(Row, table=True):
    __table_args__ = (
        partial_index("turn_running", "conversation_id", where="status = 'running'", unique=True),
        partial_index("turn_queued", "conversation_id", where="status = 'queued'"),
        Index("turn_history", "conversation_id", "started_at"),
        {"sqlite_autoincrement": True},
    )

    id: int = Field(default=None, primary_key=True, sa_type=Serial)
    conversation_id: str = Field(foreign_key="conversation.id")
    agent_id: str
    cause: Cause = Field(sa_type=Text)
    requester_id: str = prose()
    operator: bool
    text: str = prose()
    files: list[dict[str, str]] = json_list()
    message_number: int | None = None
    progress_number: int | None = None
    stuck_number: int | None = None  # the message that says that it may be stuck
    check_in_id: str | None = None
    job_id: str | None = None
    schedule_id: str | None = None
    due_at: float | None = None
    bad_news: bool = False
    steer: bool = False  # it goes into the running turn, if that takes it in time
    stops: list[str] = json_list()  # what it may not arm; "" is everything
    met_limit: bool = False  # it was refused a check-in
    status: TurnStatus = Field(default="queued", sa_type=Text)
    node: str | None = None
    claims: int = 0  # the fence: a write from an earlier claim is refused
    prompt: str = prose()
    reply: str = prose()
    tokens_in: int = 0
    tokens_out: int = 0
    created_at: float
    started_at: float | None = None
    ended_at: float | None = None


class Step(Row, table=True):
    """A finished tool call, stored with its effect."""

    id: int = Field(default=None, primary_key=True, sa_type=Serial)
    conversation_id: str = Field(foreign_key="conversation.id", index=True)
    turn_id: int = Field(sa_type=Serial, index=True)
    tool: str = prose()
    arguments: dict[str, Any] = json_object()
    result: str = prose()
    failed: bool = False


class CheckIn(Row, table=True):
    """One wait. Scheduling its next look re-arms the same row, so its id and buttons last."""

    __tablename__ = "check_in"
    __table_args__ = (
        partial_index("check_in_due", "due_at", where="status = 'armed'"),
        partial_index("check_in_probe", "probe_at", where="probe_at IS NOT NULL"),
        Index("check_in_conversation", "conversation_id", "status"),
        Index("check_in_requester", "requester_id", "status"),
    )

    id: str = Field(primary_key=True, sa_type=Prose)
    conversation_id: str = Field(foreign_key="conversation.id")
    agent_id: str
    requester_id: str = prose()
    operator: bool
    waiting_on: str = prose()
    reason: str = prose()
    status: CheckInStatus = Field(default="armed", sa_type=Text)
    due_at: float  # for a watch, its deadline
    backup: bool = False
    looks: int = 0
    turn_id: int | None = Field(default=None, sa_type=Serial)  # the turn that last armed it
    job_id: str | None = None
    card_number: int | None = None
    fraction: float | None = None
    evidence: str = prose()
    probe: dict[str, Any] = json_object()  # empty unless it is a watch
    probe_memory: dict[str, Any] = json_object()
    probe_every: float | None = None
    probe_at: float | None = None
    probe_broken: bool = False
    created_at: float
    armed_at: float
    ended_at: float | None = None
    ended_why: str | None = prose(None)


class Job(Row, table=True):
    __table_args__ = (partial_index("job_running", "host", where="ended_at IS NULL"),)

    id: str = Field(primary_key=True, sa_type=Prose)
    # No foreign key: a job outlives its conversation until it has been stopped.
    conversation_id: str = Field(index=True)
    agent_id: str
    requester_id: str = prose()
    operator: bool
    turn_id: int | None = Field(default=None, sa_type=Serial)
    command: str = prose()
    workdir: str
    environment: dict[str, str] = json_object()  # the caller's, kept only until the launch
    host: str
    launched: bool = False
    unwatched: bool = False  # a person stopped checking on it
    stopping: bool = False
    stall_reported: bool = False
    away_since: float | None = None  # set while no node runs on its host
    away_reported: bool = False
    tail: str = prose()
    outlook: dict[str, Any] = json_object()
    exit_code: int | None = None
    exit_signal: int | None = None
    started_at: float
    ended_at: float | None = None


class Duration(Row, table=True):
    """How long one successful run of a command or workflow took."""

    id: int = Field(default=None, primary_key=True, sa_type=Serial)
    series: str = Field(index=True)
    seconds: float


class Schedule(Row, table=True):
    __table_args__ = (
        partial_index("schedule_due", "due_at", where="status = 'armed'"),
        Index("schedule_conversation", "conversation_id", "status"),
        Index("schedule_requester", "requester_id", "status"),
    )

    id: str = Field(primary_key=True, sa_type=Prose)
    conversation_id: str = Field(foreign_key="conversation.id")
    agent_id: str
    requester_id: str = prose()
    operator: bool
    kind: Literal["words", "work"] = Field(sa_type=Text)
    text: str = prose()
    due_at: float
    rule: str | None = None
    zone: str | None = None
    status: Literal["armed", "held", "fired", "cancelled"] = Field(default="armed", sa_type=Text)
    created_at: float


class Ask(Row, table=True):
    """Something that waits for a person."""

    __table_args__ = (Index("ask_conversation", "conversation_id", "status"),)

    id: str = Field(primary_key=True, sa_type=Prose)
    conversation_id: str = Field(foreign_key="conversation.id")
    kind: AskKind = Field(sa_type=Text)
    person_id: str = prose()
    text: str = prose()
    options: list[str] = json_list()
    turn_id: int | None = Field(default=None, sa_type=Serial, index=True)
    call: dict[str, Any] = json_object()  # the tool call to finish, until it has been
    message_number: int
    status: Literal["open", "answered", "lapsed"] = Field(default="open", sa_type=Text)
    answer: str = prose()
    expires_at: float


class Receipt(Row, table=True):
    """An incoming event that has been acted on."""

    key: str = Field(primary_key=True, sa_type=Prose)
    at: float = Field(index=True)


class Event(Row, table=True):
    __table_args__ = ({"sqlite_autoincrement": True},)

    seq: int = Field(default=None, primary_key=True, sa_type=Serial)
    type: str
    conversation_id: str | None = None
    payload: dict[str, Any] = json_object()
    at: float


class Transition(Row, table=True):
    id: int = Field(default=None, primary_key=True, sa_type=Serial)
    subject_id: str = Field(index=True)
    status: str
    why: str = prose()
    at: float


class Setting(Row, table=True):
    """Small values that outlive a restart: bridges' cursors and global preferences."""

    key: str = Field(primary_key=True, sa_type=Prose)
    value: str = prose()


class Device(Row, table=True):
    """A browser that is signed in, or a sign-in link that has not been used yet."""

    id: str = Field(primary_key=True, sa_type=Prose)
    secret_hash: str = Field(unique=True)
    name: str = prose()
    link_expires_at: float | None = None  # None once the link has been traded for a cookie
    push: dict[str, Any] = json_object()
    created_at: float
    seen_at: float


class Report(Row, table=True):
    id: str = Field(primary_key=True, sa_type=Prose)
    reply: str = prose()
    reason: str
    note: str = prose()
    version: str


class Node(Row, table=True):
    """A running service. Its turns are taken over once its lease has run out."""

    id: str = Field(primary_key=True, sa_type=Prose)
    host: str
    lease_until: float
