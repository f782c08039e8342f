"""Arming a check-in from a program."""

from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from core.actions import check_ins
from core.api.forms import ForPerson, Instant, Name, Words
from core.api.operations import program, writes_in
from core.errors import Refused
from core.model import agents, to_view
from core.model.conversation import Conversation
from core.model.views import CheckInView
from core.parsing.durations import say_duration


class NewCheckIn(ForPerson):
    waiting_on: Words = Field(
        max_length=2000, description="The same words again move that check-in."
    )
    delay_seconds: float | None = None
    due_at: Instant | None = None
    reason: str = Field("", max_length=2000, description="The evidence behind that time.")
    agent_id: Name | None = Field(None, description="Who is woken. By default, the lead.")

    @model_validator(mode="after")
    def _one_time(self) -> Self:
        if (self.delay_seconds is None) == (self.due_at is None):
            raise ValueError("give either delay_seconds or due_at")
        return self


@writes_in
def add(here: Conversation, asked: NewCheckIn) -> CheckInView:
    """Have an agent woken later, to look at something and report."""
    actor = program(here, asked.person_id)
    agent = agents.named_agent(here.ctx, asked.agent_id or agents.lead(here))
    delay = asked.delay_seconds or 0
    if asked.due_at:
        delay = datetime.fromisoformat(asked.due_at).timestamp() - here.now
        shortest, longest = check_ins.delay_range(here, agent.id)
        if not shortest <= delay <= longest:
            span = f"from {say_duration(shortest)} to {say_duration(longest)} ahead"
            raise Refused(f"due_at must be {span}. For a later time, use a schedule.")
    subject, reason = asked.waiting_on.strip(), asked.reason.strip()
    return to_view.check_in(check_ins.arm_for(here, actor, agent.id, delay, subject, reason))
