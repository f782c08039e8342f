"""The daily budgets that are in force, and how much of each has been used."""

import json
from dataclasses import asdict, dataclass

from core.model import calendar, people
from core.model.context import Context
from core.model.cost_views import BudgetView
from core.parsing.budgets import Budget, Unit, read_budget, say_amount
from storage.queries.charges import Selection, Sum
from storage.transaction import Transaction

SERVICE, EACH = "service", "each"  # any other scope is a person's id

# A scope's chosen limit is stored under this prefix.
_CHOSEN = "budget:"
_WARN_AT = 0.8


@dataclass(frozen=True, slots=True)
class Standing:
    """How the service or one person stands today."""

    scope: str
    unit: Unit
    limit: float
    used: float

    @property
    def reached(self) -> bool:
        return self.used >= self.limit

    @property
    def near(self) -> bool:
        return self.used >= round(self.limit * _WARN_AT, 9)

    def say_limit(self) -> str:
        return say_amount(self.limit, self.unit)


def choose(tx: Transaction, scope: str, budget: Budget | None) -> None:
    """None takes the choice back."""
    if budget is None:
        tx.forget(_CHOSEN + scope)
    else:
        tx.remember(_CHOSEN + scope, json.dumps(asdict(budget)))
    tx.signal("budgets")


def in_force(ctx: Context, tx: Transaction, scope: str) -> Budget:
    return _in_force(ctx, _chosen(tx), scope)


def standings(ctx: Context, tx: Transaction, person_id: str) -> list[Standing]:
    """How much is used of each budget that this person's turns count toward."""
    chosen, found = _chosen(tx), []
    for scope in (SERVICE, person_id):
        budget = _in_force(ctx, chosen, scope)
        if budget.limit is not None:
            used = _amount(_today(ctx, tx, scope), budget.unit)
            found.append(Standing(scope, budget.unit, budget.limit, used))
    return found


def reached(ctx: Context, tx: Transaction, person_id: str) -> Standing | None:
    """The budget that keeps this person's turns from a model, if one does."""
    return next((one for one in standings(ctx, tx, person_id) if one.reached), None)


def name_of(tx: Transaction, scope: str) -> str:
    return {SERVICE: "the service", EACH: "each person"}.get(scope) or people.name_of(tx, scope)


def views(ctx: Context, tx: Transaction, person_id: str | None = None) -> list[BudgetView]:
    """The budgets that bind a person, or with no person, all that are set or were used today."""
    chosen, day = _chosen(tx), calendar.today(ctx)
    if person_id:
        scopes = [SERVICE, person_id]
    else:
        scopes = [SERVICE, EACH, *tx.charges.by("person_id", Selection(*day)), *sorted(chosen)]
    found = []
    for scope in dict.fromkeys(scopes):
        budget = _in_force(ctx, chosen, scope)
        if budget.limit is None and scope not in chosen:
            continue
        used = None if scope == EACH else _amount(_today(ctx, tx, scope), budget.unit)
        found.append(
            BudgetView.of(
                budget,
                scope=scope,
                name=name_of(tx, scope),
                used=used,
                reached=used is not None and budget.limit is not None and used >= budget.limit,
                chosen=scope in chosen,
            )
        )
    return found


def _chosen(tx: Transaction) -> dict[str, Budget]:
    return {scope: Budget(**json.loads(kept)) for scope, kept in tx.recall_all(_CHOSEN).items()}


def _in_force(ctx: Context, chosen: dict[str, Budget], scope: str) -> Budget:
    if scope == SERVICE:
        budget = chosen.get(SERVICE) or read_budget(ctx.rules.daily_budget)
    else:
        setting = ctx.rules.daily_budget_per_person
        budget = chosen.get(scope) or chosen.get(EACH) or read_budget(setting)
    return budget or Budget(None)


def _today(ctx: Context, tx: Transaction, scope: str) -> Sum:
    person_id = None if scope == SERVICE else scope
    return tx.charges.total(Selection(*calendar.today(ctx), person_id=person_id))


def _amount(spent: Sum, unit: Unit) -> float:
    return spent.cost or 0.0 if unit == "dollars" else spent.tokens_in + spent.tokens_out
