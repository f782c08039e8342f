"""What has been spent today and this month, on all nodes together, for the metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.api.operations import reads
from core.model import budgets, calendar, usage
from core.model.context import Context
from core.model.cost_views import BudgetView, Period
from storage.queries.charges import Selection
from storage.transaction import Transaction

_MOST_SERIES = 100  # of each kind, since waits come and go


@dataclass(frozen=True, slots=True)
class Spending:
    periods: Mapping[str, Period]
    budgets: Sequence[BudgetView]


@reads
def measure(ctx: Context, tx: Transaction) -> Spending:
    spans = {"today": calendar.today(ctx), "month": calendar.this_month(ctx)}
    periods = {name: usage.period(tx, Selection(), s, _MOST_SERIES) for name, s in spans.items()}
    return Spending(periods, budgets.views(ctx, tx))
