"""Views of usage, budgets and the audit trail. The API's client reads these too."""

from typing import Literal

from pydantic import Field

from core.model.views import Moment, View


class Spent(View):
    turns: int = 0
    tokens_in: int = Field(0, description="With those read from a cache or written to one.")
    tokens_out: int = 0
    tokens_cached: int = Field(0, description="Those of `tokens_in` that were read from a cache.")
    tokens_cache_written: int = 0
    tokens_unpriced: int = Field(0, description="In and out, of models with no known price.")
    cost: float | None = Field(None, description="In US dollars. Null if nothing had a price.")


class Share(Spent):
    id: str
    name: str = Field(description="Empty for a wait whose conversation was deleted.")


class Period(View):
    since: Moment
    until: Moment
    total: Spent
    by_person: list[Share]
    by_agent: list[Share]
    by_model: list[Share]
    by_wait: list[Share] = Field(description="Also scheduled work, and jobs that had no wait.")


class BudgetView(View):
    scope: str = Field(description="`service`, `each`, or a person's id.")
    name: str
    unit: Literal["dollars", "tokens"]
    limit: float | None = Field(description="Null if it has been switched off.")
    used: float | None = Field(description="Today. Null for `each`.")
    reached: bool
    chosen: bool = Field(description="It was set while running, and outranks the settings.")


class Budgets(View):
    budgets: list[BudgetView]
    resets_at: Moment


class Usage(View):
    by_people: Spent
    automatic: Spent
    total: Spent = Field(
        default_factory=Spent.model_construct, description="Of all time, as are the two before."
    )
    today: Period | None = None
    month: Period | None = None
    zone: str = Field("UTC", description="In which a day begins.")
    budgets: list[BudgetView] = Field([])


class AuditEntryView(View):
    id: int
    at: Moment
    action: str
    who: str = Field(description="In words, such as “Ada” or “assistant for Ada”.")
    actor: str = Field(description="`person`, `agent` or `program`.")
    person_id: str = Field(description="Who acted, or for whom the agent or the program did.")
    person_name: str
    agent_id: str | None
    conversation_id: str | None
    place: str
    subject_id: str | None
    detail: str
    approval: str = Field(description="What let a model's command run.")
    approver_id: str | None


class AuditTrail(View):
    entries: list[AuditEntryView] = Field(description="The latest first.")
    next_before: int | None
