"""Views of a wait's whole story, and of what stands beside waits."""

from typing import Literal

from pydantic import Field

from core.api.responses import ConversationView
from core.model.cost_views import Spent
from core.model.views import CheckInView, FileView, JobView, Moment, ScheduleView, View

State = Literal["open", "paused", "done", "failed", "stopped", "ended"]
StepKind = Literal[
    "start", "armed", "look", "pause", "resume", "approval", "question", "message", "note", "end"
]


class Named(View):
    id: str
    name: str


class StepView(View):
    at: Moment
    kind: StepKind
    title: str
    detail: str = Field(default="", description="Plain text.")
    due_at: Moment | None = None
    text: str = Field("", description="A message's Markdown.")
    label: str = Field("", description="Its Markdown label, such as who approved it.")
    message_id: int | None = None
    heir_id: str | None = Field(
        default=None, description="The wait or schedule that carries this one on."
    )


class Run(View):
    id: str | None = Field(description="Of its job or wait, while that has a page.")
    seconds: float | None = Field(description="How long it took, once it has ended.")
    points: list[list[float]] = Field(description="Seconds since its start, and the share done.")


class Chart(View):
    started_at: Moment
    run: Run
    estimate: float | None = Field(description="Of its whole length, in seconds.")
    first_estimate: float | None
    earlier: list[Run] = Field(description="Successful runs like it, the latest first.")


class PostedFile(FileView):
    message_id: int
    author_name: str
    created_at: Moment


class Files(View):
    files: list[PostedFile]


class AllowanceView(View):
    id: str
    conversation_id: str
    wait_id: str | None = Field(description="Null if it lasts for one reply.")
    waiting_on: str
    request: str
    granted_by: Named
    created_at: Moment


class Allowances(View):
    allowances: list[AllowanceView]


class CallbackUrl(View):
    url: str
    warning: str | None
    reported_at: Moment | None


class WaitSummary(View):
    id: str
    conversation_id: str
    kind: str = Field(description="That of a check-in, or `job`, `reminder` or `work`.")
    title: str
    state: State
    outcome: str = Field(description="How it ended, or why it is paused.")
    started_at: Moment
    ended_at: Moment | None


class EndedWaits(View):
    waits: list[WaitSummary]
    next_offset: int | None


class Story(WaitSummary):
    conversation: ConversationView
    check_in: CheckInView | None = Field(description="While it is open.")
    schedule: ScheduleView | None = Field(description="While it is open.")
    job: JobView | None
    requester: Named
    request: str = Field(description="The words that began it.")
    request_message_id: int | None
    approval: str = Field(description="What let its command run.")
    agent_id: str
    host: str | None = Field(description="The host of agents.toml that it runs or looks on.")
    followers: list[Named]
    allowances: list[AllowanceView]
    callback: CallbackUrl | None
    steps: list[StepView] = Field(description="The oldest first.")
    more_steps: bool = Field(description="Earlier ones are left out.")
    chart: Chart | None
    files: list[PostedFile]
    spent: Spent
    has_log: bool


class Log(View):
    text: str
    note: str = Field(description="Why this is not all that was printed, if it is not.")


class HostView(View):
    name: str
    workdir: str
    allow: list[str]
    running: int
    out_of_reach: str | None = Field(description="Why, while one of its jobs finds it so.")


class Hosts(View):
    hosts: list[HostView]
