"""The numbers that the rules go by. Times are seconds."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

Seconds = Annotated[float, Field(gt=0, le=10 * 365 * 86400)]
Count = Annotated[int, Field(ge=1)]


class Rules(BaseModel, defer_build=True):
    """Each field is also the setting `CHECKBACK_<NAME>`."""

    approvals: Literal["ask", "auto"] = "ask"
    approval_timeout: Seconds = 300
    check_in_min_delay: Seconds = 60
    check_in_max_delay: Seconds = 86400
    check_in_backup_delay: Seconds = 600
    check_in_max_chain: Count = 12
    check_in_max_room: Count = 24
    continuation_limit: Count = 30
    long_turn_run_time: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 900
    long_turn_quiet_time: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 300
    long_turn_countdown: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 30
    max_message_chars: Count = 100_000
    max_queued_messages: Count = 200
    max_waits_per_person: Count = 500
    max_jobs_per_person: Count = 50
    max_concurrent_turns: Count = 64
    retention_days: Annotated[float, Field(gt=0, le=36500)] = 30
    audit_days: Annotated[float, Field(gt=0, le=36500)] = 365
    daily_budget: str = "off"
    daily_budget_per_person: str = "off"
    usage_zone: str = "UTC"

    @model_validator(mode="after")
    def _delays_form_a_range(self) -> Self:
        if self.check_in_min_delay > self.check_in_max_delay:
            raise ValueError("CHECKBACK_CHECK_IN_MIN_DELAY is above CHECKBACK_CHECK_IN_MAX_DELAY")
        return self

    @property
    def late_after(self) -> float:
        """Later than the shortest wait that anyone can ask for is late enough to say so."""
        return min(max(self.check_in_min_delay, 5), 60)
