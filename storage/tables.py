"""Every table. Times are seconds since the Unix epoch.

Whatever belongs to a conversation is changed only while its `ConversationRow` is locked.
`followers` are the people to ping, and None stands for the requester alone.
"""

from typing import Any, Literal, TypedDict

from sqlalchemy import Index, Text
from sqlmodel import Field

from storage.columns import (
    Prose,
    Serial,
    StoppedJson,
    choice,
    json_list,
    json_object,
    json_or_null,
    one_of,
    partial_index,
    prose,
    set_while,
)
from storage.row import Row as Row
from storage.states import (
    AskKind,
    AskStatus,
    Cause,
    EndReason,
    JobEnd,
    JobStatus,
    MessageKind,
    PauseReason,
    PingKind,
    ScheduleStatus,
    Stopped,
    TurnStatus,
    WaitStatus,
)

Role = Literal["member", "operator"]
ScheduleKind = Literal["words", "work"]


RESTORED_AT = "restored_at"  # the key of the `Setting` that a restore leaves


class StoredFile(TypedDict):
    id: str  # its name in the folder of uploads
    name: str
    media_type: str


class QuietHours(TypedDict):
    start: str  # such as "22:00", in the person's zone
    end: str
    everything: bool  # and not only good news


class Person(Row, table=True):
    id: str = Field(primary_key=True, sa_type=Prose)  # platform:id
    name: str = prose()
    zone: str | None = None
    handle: str | None = prose(None)  # as in `Sender`; None until the platform has told
    zone_chosen: bool = False  # by the person, so that a profile no longer overrides it
    external: bool = False  # of another organisation, whom `platform:*` does not let in
    role: Role | None = Field(default=None, sa_type=Text)  # given by pairing
    quiet_hours: QuietHours | None = json_or_null()
    direct_conversation_id: str | None = None
    pairing_code: str | None = Field(default=None, index=True)
    pairing_expires_at: float | None = Field(default=None, index=True)


class ConversationRow(Row, table=True):
    __tablename__ = "conversation"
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
    gone: str | None = prose(None)  # how the place was deleted
    closed: str | None = prose(None)  # why the platform takes no posts here for now
    closed_at: float | None = None
    last_message: int = 0
    unread: list[int] | None = json_or_null()  # the messages that the owner has yet to see
    voices: list[str] | None = json_or_null()  # the first two people who wrote here
    # The next four count from when a person last spoke.
    automatic_turns: int = 0
    extra_turns: int = 0  # those that a person's "keep checking until" let past the limits
    check_ins_used: int = 0
    told: list[list[str]] = json_list()  # a trouble, and the id of a person who was pinged for it
    asked_at: float | None = None  # when the agent last ended a reply with a question
    awaiting_answer: bool = False
    possibly_stuck: bool = False
    preferences: dict[str, Any] = json_object()
    nudge_author_id: str | None = prose(None)  # who wrote the `message` among those
    created_at: float
    updated_at: float = Field(index=True)


class Member(Row, table=True):
    conversation_id: str = Field(primary_key=True, foreign_key="conversation.id")
    person_id: str = Field(primary_key=True, sa_type=Prose)


class Participant(Row, table=True):
    """One agent's state in one conversation."""

    conversation_id: str = Field(primary_key=True, foreign_key="conversation.id")
    agent_id: str = Field(primary_key=True)
    joined: bool = False  # the lead is present either way
    muted: bool = False
    model: str | None = prose(None)
    check_ins_used: int = 0
    session: str | None = None  # backend:id
    session_turn: int = 0  # the last turn that the session saw
    # The agent is shown what came after this turn and this message.
    history_turn: int = Field(default=0, sa_type=Serial)
    history_message: int = 0
    thread_read_to: float | None = None  # by the platform's clock; None until it is called in
    history_chars: int | None = None  # set once its model has found the usual budget too large
    terminal: dict[str, Any] = json_object()  # empty unless it is a session in a terminal
    terminal_session: str | None = Field(default=None, unique=True, index=True)


class Message(Row, table=True):
    """The outbox is the rows with `outbox` set: those that their platform does not yet match."""

    __table_args__ = (
        partial_index("message_outbox", "conversation_id", "number", where="outbox IS NOT NULL"),
    )

    conversation_id: str = Field(primary_key=True, foreign_key="conversation.id")
    number: int = Field(primary_key=True)
    kind: MessageKind = choice(MessageKind)
    author_id: str | None = prose(None)
    author_name: str = prose()
    text: str = prose()
    searched: str | None = prose(None)  # its text and the names of its files, folded
    label: str = prose()
    state: str | None = None
    card: str = prose()
    buttons: list[list[str]] = json_list()  # label, action
    pings: list[list[str]] = json_list()  # person's id, name
    silent: bool | None = None  # quiet hours have held a ping of it back
    files: list[StoredFile] = json_list()
    turn_id: int | None = Field(default=None, sa_type=Serial)
    subject_id: str | None = None  # the wait, job, schedule or ask that it is about
    key: str | None = prose(None)  # the sending client's own
    heard_after: int | None = None  # if it was queued: the last message before its turn began
    deleted: bool = False
    created_at: float
    revision: int = 0
    outbox: Literal["send", "edit"] | None = Field(default=None, sa_type=Text)
    sent_parts: list[list[str]] = json_list()  # for each part: the platform's ref, a digest
    failure: str | None = prose(None)


class Turn(Row, table=True):
    __table_args__ = (
        partial_index("turn_running", "conversation_id", where="status = 'running'", unique=True),
        partial_index("turn_queued", "conversation_id", where="status = 'queued'"),
        Index("turn_history", "conversation_id", "id"),
        one_of("turn", "status", TurnStatus),
        {"sqlite_autoincrement": True},
    )

    id: int = Field(default=None, primary_key=True, sa_type=Serial)
    conversation_id: str = Field(foreign_key="conversation.id")
    agent_id: str
    cause: Cause = choice(Cause)
    requester_id: str = prose()
    operator: bool
    request_id: int | None = Field(default=None, sa_type=Serial)  # the turn that it stems from
    followers: list[str] | None = json_or_null()
    text: str = prose()
    files: list[StoredFile] = json_list()
    quoted: str = prose()  # what its message points to, and what others have said in the thread
    event_key: str | None = prose(None)  # names its message in an edit
    sent_at: float | None = None  # by the platform's clock
    zone: str | None = prose(None)  # where its author was when they wrote it
    not_before: float | None = None  # set while more pieces of its message may come
    message_number: int | None = None
    progress_number: int | None = None
    stuck_number: int | None = None  # the message that says that it may be stuck
    wait_id: str | None = None
    job_id: str | None = None
    schedule_id: str | None = None
    due_at: float | None = None
    bad_news: bool = False
    reported: bool = False  # the exit or finding that woke it has been posted without it
    steer: bool = False  # it goes into the running turn, if that takes it in time
    stopped: Stopped = Field(default=Stopped(), sa_type=StoppedJson)
    steered: bool = False  # a person has spoken into it
    routine: bool = False  # it only looked, and history leaves it out
    extended_until: float | None = None
    met_limit: bool = False  # it was refused a check-in
    status: TurnStatus = choice(TurnStatus, TurnStatus.QUEUED)
    node: str | None = None
    claims: int = 0  # the fence: a write from an earlier claim is refused
    prompt: str = prose()
    said: list[str] = json_list()  # what it has written beside tool calls, until that is posted
    reply: str = prose()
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


class Wait(Row, table=True):
    """One row lasts a whole wait, however often it is armed, so its id and buttons last too."""

    __table_args__ = (
        partial_index("wait_due", "due_at", where="status = 'armed'"),
        partial_index(
            "wait_retry", "due_at", where="pause_reason IN ('model_outage', 'side_question')"
        ),
        partial_index("wait_probe", "probe_at", where="probe_at IS NOT NULL"),
        Index("wait_conversation", "conversation_id", "status"),
        Index("wait_requester", "requester_id", "status"),
        partial_index("wait_shared", "status", where="followers IS NOT NULL"),
        one_of("wait", "status", WaitStatus),
        one_of("wait", "pause_reason", PauseReason),
        one_of("wait", "end_reason", EndReason),
        set_while("wait", "pause_reason", WaitStatus.PAUSED),
        set_while("wait", "end_reason", WaitStatus.ENDED),
    )

    id: str = Field(primary_key=True, sa_type=Prose)
    conversation_id: str = Field(foreign_key="conversation.id")
    agent_id: str
    requester_id: str = prose()
    operator: bool
    request_id: int | None = Field(default=None, sa_type=Serial)
    followers: list[str] | None = json_or_null()
    kind: str  # names its handler in `core.waits`
    waiting_on: str = prose()
    reason: str = prose()
    status: WaitStatus = choice(WaitStatus, WaitStatus.ARMED)
    pause_reason: PauseReason | None = choice(PauseReason, None)
    end_reason: EndReason | None = choice(EndReason, None)
    due_at: float  # for a watch, its deadline
    fallback: bool = False  # armed by Checkback, for an agent that named no time
    looks: int = 0
    extended_until: float | None = None  # until then its looks are not counted
    last_status: str = prose()
    seen_output: str = prose()  # the end of its job's output at the last look
    failures: int = 0  # looks in a row that the model failed
    failing_since: float | None = None
    turn_id: int | None = Field(default=None, sa_type=Serial)  # the turn that last armed it
    job_id: str | None = None
    card_number: int | None = None
    fraction: float | None = None
    evidence: str = prose()
    probe: dict[str, Any] = json_object()  # empty unless it is a watch
    probe_memory: dict[str, Any] = json_object()
    probe_every: float | None = None
    probe_at: float | None = None
    probe_host: str | None = None  # the only host that can look, if what it watches is there
    probe_claimed: bool = False  # a look has begun, and its reading is not in yet
    probe_is_last: bool = False  # the deadline has passed, and waits for that reading
    probe_broken: bool = False
    finding: str | None = prose(None)  # kept until it has been reported
    bad_news: bool = False
    created_at: float
    armed_at: float
    ended_at: float | None = None
    ended_why: str | None = prose(None)


class Job(Row, table=True):
    __table_args__ = (
        partial_index("job_running", "host", where="ended_at IS NULL"),
        one_of("job", "status", JobStatus),
        one_of("job", "end_reason", JobEnd),
        set_while("job", "end_reason", JobStatus.ENDED),
        set_while("job", "ended_at", JobStatus.ENDED),
    )

    id: str = Field(primary_key=True, sa_type=Prose)
    # No foreign key: a job outlives its conversation until it has been stopped.
    conversation_id: str = Field(index=True)
    agent_id: str
    requester_id: str = prose()
    operator: bool
    request_id: int | None = Field(default=None, sa_type=Serial)
    followers: list[str] | None = json_or_null()
    turn_id: int | None = Field(default=None, sa_type=Serial)
    command: str = prose()
    arguments: list[str] = json_list()  # if set, these are run, and with no shell
    workdir: str
    environment: dict[str, str] = json_object()  # the caller's, kept only until the launch
    host: str  # of the node that follows it
    remote: str | None = None  # the host of agents.toml that it runs on, if not on the node's own
    sent: bool = False  # that machine may have been told to launch it
    status: JobStatus = choice(JobStatus, JobStatus.RUNNING)
    end_reason: JobEnd | None = choice(JobEnd, None)
    launched: bool = False
    inline: bool = False  # a turn waits for it, and nobody else hears of it
    read: bool = False  # that turn has been given its result
    left_running: int = 0  # processes that outlived it, until somebody follows or kills them
    leftovers_of: str | None = None  # it runs nothing, and stands for what that job left running
    unwatched: bool = False  # a person stopped checking on it
    stall_reported: bool = False
    away_since: float | None = None  # set while no node is in touch with it
    away_cause: str = prose()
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
    subject_id: str | None = None  # its job or wait
    ended_at: float | None = None


class ProgressCurve(Row, table=True):
    """How far a job, a watch or a callback had come at each moment."""

    __tablename__ = "progress_curve"

    subject_id: str = Field(primary_key=True, sa_type=Prose)
    conversation_id: str = Field(foreign_key="conversation.id", index=True)
    series: str | None = None
    started_at: float
    points: list[list[float]] = json_list()  # seconds since its start, and the share done
    first_estimate: float | None = None  # of its whole length, in seconds
    estimate: float | None = None


class Schedule(Row, table=True):
    __table_args__ = (
        partial_index("schedule_due", "due_at", where="status = 'armed'"),
        Index("schedule_conversation", "conversation_id", "status"),
        Index("schedule_requester", "requester_id", "status"),
        partial_index("schedule_shared", "status", where="followers IS NOT NULL"),
        one_of("schedule", "status", ScheduleStatus),
        one_of("schedule", "pause_reason", PauseReason),
        one_of("schedule", "end_reason", EndReason),
        set_while("schedule", "pause_reason", ScheduleStatus.PAUSED),
        set_while("schedule", "end_reason", ScheduleStatus.CANCELLED),
    )

    id: str = Field(primary_key=True, sa_type=Prose)
    conversation_id: str = Field(foreign_key="conversation.id")
    agent_id: str
    requester_id: str = prose()
    operator: bool
    followers: list[str] | None = json_or_null()
    turn_id: int | None = Field(default=None, sa_type=Serial)  # the turn that made it
    kind: ScheduleKind = Field(sa_type=Text)
    text: str = prose()
    due_at: float
    extended_until: float | None = None
    snoozed_from: str | None = prose(None)  # the repeating reminder that it is one run of
    rule: str | None = None
    zone: str | None = None
    status: ScheduleStatus = choice(ScheduleStatus, ScheduleStatus.ARMED)
    pause_reason: PauseReason | None = choice(PauseReason, None)
    end_reason: EndReason | None = choice(EndReason, None)
    created_at: float


class Ask(Row, table=True):
    """Something that waits for a person."""

    __table_args__ = (Index("ask_conversation", "conversation_id", "status"),)

    id: str = Field(primary_key=True, sa_type=Prose)
    conversation_id: str = Field(foreign_key="conversation.id")
    kind: AskKind = choice(AskKind)
    person_id: str = prose()
    text: str = prose()
    options: list[str] = json_list()
    turn_id: int | None = Field(default=None, sa_type=Serial, index=True)
    call: dict[str, Any] = json_object()  # the tool call to finish, until it has been
    request: str = prose()  # what Keep allowing would allow, for as long as it can
    message_number: int
    status: AskStatus = choice(AskStatus, AskStatus.OPEN)
    answer: str = prose()
    answered_by: str | None = prose(None)
    expires_at: float


class PendingPing(Row, table=True):
    """A ping for a message that has been posted already."""

    __tablename__ = "pending_ping"
    __table_args__ = (one_of("pending_ping", "kind", PingKind),)

    id: int = Field(default=None, primary_key=True, sa_type=Serial)
    conversation_id: str = Field(foreign_key="conversation.id", index=True)
    message_number: int
    subject_id: str | None = None  # as in its message
    person_id: str = Field(sa_type=Prose, index=True)
    kind: PingKind = choice(PingKind)
    due_at: float = Field(index=True)


class Allowance(Row, table=True):
    """One exact request that needs no approval, in one turn or in the turns of one wait."""

    id: str = Field(primary_key=True, sa_type=Prose)
    conversation_id: str = Field(foreign_key="conversation.id", index=True)
    turn_id: int | None = Field(default=None, sa_type=Serial)
    wait_id: str | None = None
    request: str = prose()
    granted_by: str = prose()
    created_at: float


class CallbackRow(Row, table=True):
    """The URL of a wait that work elsewhere reports to, and what it has reported."""

    __tablename__ = "callback"

    wait_id: str = Field(primary_key=True, sa_type=Prose)
    conversation_id: str = Field(foreign_key="conversation.id", index=True)
    key: str = Field(unique=True, index=True)
    every: float | None = None  # for a heartbeat
    grace: float | None = None  # if one was named
    started_at: float | None = None
    reported_at: float | None = None
    output: str = prose()  # its end
    overdue: bool = False  # the deadline passed, and no end has been reported since


class UploadRow(Row, table=True):
    """A file's content, for the nodes that do not have it in their folder of uploads."""

    __tablename__ = "upload"

    id: str = Field(primary_key=True)
    created_at: float
    content: bytes


class HandledEvent(Row, table=True):
    """An incoming event that has been acted on."""

    __tablename__ = "handled_event"

    key: str = Field(primary_key=True, sa_type=Prose)
    at: float = Field(index=True)


class Event(Row, table=True):
    __table_args__ = (
        partial_index("event_snapshot", "snapshot_of", where="snapshot_of IS NOT NULL"),
        {"sqlite_autoincrement": True},
    )

    seq: int = Field(default=None, primary_key=True, sa_type=Serial)
    type: str
    conversation_id: str | None = None
    payload: dict[str, Any] = json_object()
    snapshot_of: str | None = None  # it is kept only until the next with the same value
    at: float


class Transition(Row, table=True):
    id: int = Field(default=None, primary_key=True, sa_type=Serial)
    subject_id: str = Field(index=True)
    status: str
    why: str = prose()
    at: float


class Charge(Row, table=True):
    """What one request to a model used. It holds no words, and outlives its conversation."""

    id: int = Field(default=None, primary_key=True, sa_type=Serial)
    at: float = Field(index=True)
    conversation_id: str = Field(index=True)
    turn_id: int = Field(sa_type=Serial, index=True)
    person_id: str = prose()
    agent_id: str
    subject_id: str | None = Field(default=None, index=True)  # the wait, schedule or job
    automatic: bool
    model: str = prose()
    tokens_in: int  # with the cached ones
    tokens_out: int
    tokens_cached: int
    tokens_cache_written: int
    cost: float | None  # in US dollars, if the model's price is known


class AuditEntry(Row, table=True):
    """One thing that somebody did. It outlives its conversation."""

    __tablename__ = "audit_entry"

    id: int = Field(default=None, primary_key=True, sa_type=Serial)
    at: float = Field(index=True)
    action: str
    actor: str  # a person, an agent or a program
    person_id: str = prose()  # the person, or whom the agent or the program acted for
    person_name: str = prose()
    agent_id: str | None = None
    conversation_id: str | None = Field(default=None, index=True)
    place: str = prose()  # platform:channel
    subject_id: str | None = Field(default=None, sa_type=Prose, index=True)
    detail: str = prose()
    approval: str = prose()  # what let a model's command run
    approver_id: str | None = prose(None)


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
    made_by: str | None = prose(None)  # the device that asked for the link, if one did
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
