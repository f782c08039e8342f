"""What the command line and the MCP server read of the API's answers.

The service's own views would import the whole engine, and double the time that a command takes.
"""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)  # --json shows it all


class Outcome(Answer):
    message: str


class Event(Answer):
    seq: int
    type: str
    payload: dict[str, Any]


class Conversation(Answer):
    id: str
    platform: str
    title: str
    gone: str | None


class Conversations(Answer):
    conversations: list[Conversation]


class Located(Answer):
    conversation_id: str
    platform: str
    person_id: str | None


class Button(Answer):
    label: str
    action: str


class Message(Answer):
    id: int
    kind: str
    author_name: str
    text: str
    label: str
    state: str | None
    card: str
    buttons: list[Button]
    pings: list[str]
    turn_id: int | None
    subject_id: str | None
    deleted: bool
    created_at: datetime


class Messages(Answer):
    messages: list[Message]
    seq: int


class Sent(Answer):
    message: Message | None


class Snapshot(Answer):
    turn: Answer | None
    queue: list[Answer]
    asks: list[Answer]


class CheckIn(Answer):
    id: str
    conversation_id: str
    waiting_on: str
    status: str
    due_at: datetime
    backup: bool
    watch: bool
    evidence: str


class Schedule(Answer):
    id: str
    conversation_id: str
    kind: str
    text: str
    due_at: datetime
    rule: str | None


class Job(Answer):
    id: str
    conversation_id: str
    command: str
    started_at: datetime
    ended_at: datetime | None
    exit_code: int | None
    exit_signal: int | None


class Jobs(Answer):
    jobs: list[Job]


class JobOutput(Answer):
    text: str


class JobStory(Answer):
    seq: int
    job: Job
    summary: str
    messages: list[Message]
    told: bool
    delivered: bool
    undeliverable: str | None


class Overview(Answer):
    check_ins: list[CheckIn]
    schedules: list[Schedule]
    jobs: list[Job]
    conversations: list[Conversation]
    more: bool


class Bridge(Answer):
    platform: str
    connected: bool
    detail: str
    since: datetime


class Outbox(Answer):
    depth: int
    oldest_seconds: float | None


class Status(Answer):
    version: str
    bridges: list[Bridge]
    faults: dict[str, str]
    outbox: Outbox
    gone: list[Conversation]


class Person(Answer):
    id: str
    name: str
    role: str
    paired: bool


class People(Answer):
    people: list[Person]


class Stranger(Answer):
    id: str
    name: str


class Strangers(Answer):
    pending: list[Stranger]


class Link(Answer):
    url: str
    expires_at: datetime


class Device(Answer):
    id: str
    name: str
    seen_at: datetime


class Devices(Answer):
    devices: list[Device]


class Report(Answer):
    id: str
    reply: str
    reason: str
    note: str
    version: str


class Reports(Answer):
    reports: list[Report]


class Zone(Answer):
    zone: str | None
