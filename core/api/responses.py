"""What the API answers with. Its client reads these too, so nothing here may import storage."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from core.model.views import (
    CheckInView,
    JobView,
    MessageView,
    Moment,
    Preferences,
    ScheduleView,
    ToolView,
    View,
)

Standing = Literal["lead", "here", "muted", "absent"]


class Outcome(View):
    """What to tell the person, as Markdown. It may be empty."""

    message: str = ""


class SoonestWait(View):
    kind: str
    status: str
    due_at: Moment


class MatchView(View):
    message_id: int
    author_name: str
    pieces: list[str] = Field(description="Of an excerpt. Every second one is what was sought.")


class UnreadIn(View):
    id: str
    title: str
    message_ids: list[int]


class Unread(View):
    conversations: list[UnreadIn]


class ConversationView(View):
    """A thread, a topic or a direct chat. `platform` is `web` if it was started by the API.

    `gone` says why the platform takes no posts there, for now or for good. `unread` counts the
    unread messages.
    """

    id: str
    platform: str
    title: str
    lead: str
    model: str
    busy: bool
    possibly_stuck: bool
    awaiting_answer: bool
    gone: str | None
    archived: bool
    turns_left: int
    next_check_in_at: Moment | None
    next_schedule_at: Moment | None
    waits: list[SoonestWait] = Field([], description="The soonest of each kind and status.")
    unread: int = 0
    match: MatchView | None = Field(None, description="The message that a search found.")
    created_at: Moment
    updated_at: Moment


class Conversations(View):
    conversations: list[ConversationView]
    next_offset: int | None


class MessageWithTools(MessageView):
    """A `MessageView` with the tool calls of its turn, which a stream gives as events instead."""

    tools: list[ToolView]


class Messages(View):
    messages: list[MessageWithTools]
    next_before: int | None
    seq: int


class Sent(View):
    message: MessageView | None = Field(description="Null if its key had been sent before.")


class AskView(View):
    """Something that waits for a person.

    Its `kind` is `approval`, `question`, `countdown`, `zone` or `when`. The options of an approval
    are Approve, Reject and Keep allowing.
    """

    id: str
    kind: str
    text: str
    options: list[str]
    turn_id: int | None
    message_id: int
    expires_at: Moment


class QueuedView(View):
    turn_id: int
    message_id: int | None
    agent_id: str
    requester_id: str
    text: str
    steer: bool
    held: bool = Field(False, description="It waits for a daily budget.")
    agent_ids: list[str] = Field([], description="Every agent that its message waits for.")
    heard_by: list[str] = Field([], description="The agents that have had it already.")


class RunningView(View):
    id: int
    agent_id: str
    cause: str
    started_at: Moment
    text: str
    thinking: str
    tools: list[ToolView]


class Queue(View):
    queue: list[QueuedView]


class Snapshot(Queue):
    seq: int
    turn: RunningView | None
    asks: list[AskView]


class CallbackView(CheckInView):
    """A `CheckInView` with its URL. `warning` says why other machines cannot reach that."""

    url: str
    warning: str | None


class CheckIns(View):
    check_ins: list[CheckInView]


class Schedules(View):
    schedules: list[ScheduleView]


class Jobs(View):
    jobs: list[JobView]


class JobOutput(View):
    text: str
    next_offset: int | None = Field(description="Null if `text` is the tail.")
    ended: bool


class JobStory(View):
    seq: int
    job: JobView
    summary: str
    messages: list[MessageView]
    told: bool = Field(description="It has ended, and nothing more will be said of it.")
    delivered: bool = Field(description="None of these messages is in the outbox.")
    undeliverable: str | None = Field(description="Why the latest did not reach its platform.")


class Overview(View):
    seq: int
    check_ins: list[CheckInView]
    schedules: list[ScheduleView]
    jobs: list[JobView]
    conversations: list[ConversationView]
    more: bool


class BridgeView(View):
    platform: str
    connected: bool
    detail: str
    since: Moment


class OutboxView(View):
    depth: int
    oldest_seconds: float | None


class QueueView(View):
    name: str = Field(description="`timers`, `turns`, `probes`, or such as `slack outbox`.")
    depth: int
    oldest_seconds: float | None
    stuck: str | None = Field(description="Set once the oldest has waited for two minutes.")


class GoneView(View):
    id: str
    platform: str
    title: str
    gone: str
    closed: bool = Field(False, description="It may open again, and its waits are only paused.")


class Status(View):
    version: str
    host: str
    bridges: list[BridgeView]
    faults: dict[str, str]
    outbox: OutboxView
    queues: list[QueueView] = Field(default_factory=list)
    gone: list[GoneView]


class AgentView(View):
    id: str
    model: str
    busy: bool
    default: bool


class Agents(View):
    agents: list[AgentView]


class ParticipantView(View):
    id: str
    model: str
    overridden: bool
    busy: bool
    standing: Standing


class Roster(View):
    agents: list[ParticipantView]


class Choices(View):
    preferences: Preferences
    chosen: list[str] = Field(description="Those that are set at this level, not inherited.")


class Zone(View):
    zone: str | None


class PersonView(View):
    id: str
    name: str
    role: Literal["member", "operator"]
    paired: bool
    in_settings: bool


class People(View):
    people: list[PersonView]


class Stranger(View):
    id: str
    name: str
    expires_at: Moment


class Strangers(View):
    pending: list[Stranger]


class Located(View):
    conversation_id: str
    platform: str
    person_id: str = Field(description="Whom to ping there.")


class DeviceView(View):
    id: str
    name: str
    pushes: bool
    created_at: Moment
    seen_at: Moment


class Devices(View):
    devices: list[DeviceView]


class EventView(View):
    seq: int
    type: str
    payload: Mapping[str, Any]


class Transcript(View):
    text: str


class ReportView(View):
    id: str
    reply: str
    reason: str
    note: str
    version: str


class Reports(View):
    reports: list[ReportView]


class Link(View):
    """A sign-in link. If it was asked for, `qr` is its QR code, as a PNG in a `data:` URL."""

    url: str
    expires_at: Moment
    qr: str | None = None


class TerminalFile(View):
    path: str
    media_type: str


class TerminalResult(View):
    ran: bool = Field(description="False if the session has no chat, or another one than `to`.")
    to: str | None = None
    text: str = ""
    failed: bool = False
    files: list[TerminalFile] = Field(default_factory=list)


class TerminalAdvice(View):
    for_agent: str = ""
    for_person: str = ""
