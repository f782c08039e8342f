"""Usage and budgets in Markdown, for people in chat and for agents."""

from collections.abc import Iterator, Sequence

from core import wording
from core.model.cost_views import BudgetView, Period, Share, Spent, Usage
from core.parsing.budgets import say_amount, say_dollars


def say_spent(spent: Spent) -> str:
    """Such as "2 turns, 200 tokens in (150 cached), 20 out, $0.01"."""
    cache = [
        f"{count:,} {what}"
        for count, what in (
            (spent.tokens_cached, "cached"),
            (spent.tokens_cache_written, "written to the cache"),
        )
        if count
    ]
    apart = f" ({', '.join(cache)})" if cache else ""
    said = f"{wording.counted(spent.turns, 'turn')}, {spent.tokens_in:,} tokens in{apart}, "
    said += f"{spent.tokens_out:,} out"
    return said if spent.cost is None else f"{said}, {say_cost(spent)}"


def say_cost(spent: Spent) -> str:
    if spent.cost is None:
        return ""
    rest = f" and {spent.tokens_unpriced:,} tokens with no price" if spent.tokens_unpriced else ""
    return say_dollars(spent.cost) + rest


def say_budget(budget: BudgetView) -> str:
    if budget.limit is None:
        return "off"
    limit = say_amount(budget.limit, budget.unit)
    if budget.used is None:
        return limit
    paused = ", so turns are paused" if budget.reached else ""
    return f"{say_amount(budget.used, budget.unit)} of {limit} used today{paused}"


def share_name(share: Share) -> str:
    return wording.shorten(share.name, 60) or "(deleted)"


def budget_lines(budgets: Sequence[BudgetView]) -> list[str]:
    return [f"- Daily budget of {wording.escape(b.name)}: {say_budget(b)}" for b in budgets]


def unpriced_warning(usage: Usage) -> str:
    unpriced = usage.today.total.tokens_unpriced if usage.today else 0
    if unpriced and any(b.unit == "dollars" and b.limit is not None for b in usage.budgets):
        return f"{unpriced:,} of today's tokens have no price, so no dollar budget counts them."
    return ""


def describe(usage: Usage, where: str) -> str:
    total = usage.total
    tokens = wording.counted(total.tokens_in + total.tokens_out, "token")
    cost = "" if total.cost is None else f", for {say_cost(total)}"
    ever = [
        f"- {label}: {say_spent(spent)}"
        for label, spent in (("Started by people", usage.by_people), ("Automatic", usage.automatic))
        if spent.turns
    ]
    blocks = [f"{tokens} used {where}{cost}.", "\n".join(ever)]
    if usage.today and usage.month:
        blocks += _period("Today", usage.today)
        if usage.month.total == usage.today.total:
            blocks.append("**This month**: the same.")
        else:
            blocks += _period("This month", usage.month)
    blocks += ["\n".join(budget_lines(usage.budgets)), unpriced_warning(usage)]
    return "\n\n".join(filter(None, blocks))


def _period(label: str, period: Period) -> Iterator[str]:
    yield f"**{label}**: {say_spent(period.total) if period.total.turns else 'nothing'}."
    groups = {"person": period.by_person, "agent": period.by_agent, "wait": period.by_wait}
    yield "\n".join(
        f"- By {group}: {'; '.join(map(_share, shares))}"
        for group, shares in groups.items()
        if shares
    )


def _share(share: Share) -> str:
    tokens = wording.counted(share.tokens_in + share.tokens_out, "token")
    amount = tokens if share.cost is None else f"{say_dollars(share.cost)}, {tokens}"
    return f"{wording.escape(share_name(share))} ({amount})"
