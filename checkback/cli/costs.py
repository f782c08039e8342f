"""`checkback usage` and `checkback budget`."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

import typer

from checkback.cli.app import Json
from checkback.cli.screen import BOLD, local_time, note, say, table
from checkback.client import Client, route
from checkback.discovery import Mode
from core.model.cost_views import Budgets, BudgetView, Period, Spent, Usage
from core.model.usage_words import say_budget, say_cost, say_spent, share_name, unpriced_warning

_BUDGETS = "/api/budgets"


def usage(
    person: Annotated[str | None, typer.Option(help="A name, or an id such as slack:U1.")] = None,
    agent: Annotated[str | None, typer.Option(help="An agent's name.")] = None,
    wait: Annotated[
        str | None, typer.Option(metavar="ID", help="A wait, scheduled work or a job.")
    ] = None,
    conversation: Annotated[str | None, typer.Option(metavar="ID")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="Rows of each kind.")] = 10,
    as_json: Json = False,
) -> None:
    """Show tokens and money, for today and the month, by person, agent, model and wait."""
    named = {"person_id": person, "agent_id": agent, "wait_id": wait}
    named["conversation_id"] = conversation

    async def fetch() -> Usage:
        query = {name: value.strip() for name, value in named.items() if value}
        async with Client(Mode.API_ONLY) as client:
            return await client.get(Usage, "/api/usage", limit=limit, **query)

    found = asyncio.run(fetch())
    if as_json:
        print(found.model_dump_json(indent=2))
        return
    for label, period in (("Today", found.today), ("This month", found.month)):
        if period:
            _show_period(f"{label} ({found.zone})", period)
    say(f"In all: {say_spent(found.total)}")
    _show_budgets(found.budgets)
    if warning := unpriced_warning(found):
        note(warning)


def budget(
    whose: Annotated[
        str | None, typer.Argument(help="service, each, or a person's name or id.")
    ] = None,
    amount: Annotated[
        list[str] | None,
        typer.Argument(help="US dollars such as 5, tokens such as 2M tokens, off, or default."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show the daily budgets, or set one: checkback budget each 5. It needs no restart."""
    words = " ".join(amount or ()).strip()
    if whose is not None and not words:
        raise typer.BadParameter("give whose and how much, such as: checkback budget service 20")

    async def fetch() -> Budgets:
        async with Client(Mode.API_ONLY) as client:
            if whose is None:
                return await client.get(Budgets, _BUDGETS)
            if words.casefold() == "default":
                return await client.delete(Budgets, route(_BUDGETS, whose))
            return await client.put(Budgets, route(_BUDGETS, whose), limit=words)

    found = asyncio.run(fetch())
    if as_json:
        print(found.model_dump_json(indent=2))
    elif found.budgets:
        _show_budgets(found.budgets)
        note(f"The next day begins at {local_time(found.resets_at)}.")
    else:
        say("No daily budget is set.")


def _show_period(label: str, period: Period) -> None:
    if not period.total.turns:
        say(f"{label}: nothing", BOLD)
    else:
        say(label, BOLD)
        groups = {"person": period.by_person, "agent": period.by_agent, "model": period.by_model}
        rows = [_row("total", "", period.total)]
        rows += [_row(by, share_name(s), s) for by, shares in groups.items() for s in shares]
        rows += [_row("wait", f"{s.id} {share_name(s)}", s) for s in period.by_wait]
        table(("BY", "NAME", "TURNS", "IN", "CACHED", "CACHE WRITES", "OUT", "COST"), rows)
    say()


def _row(by: str, name: str, spent: Spent) -> Sequence[str]:
    inputs = spent.tokens_in, spent.tokens_cached, spent.tokens_cache_written
    counts = (f"{count:,}" for count in (spent.turns, *inputs, spent.tokens_out))
    return by, name, *counts, say_cost(spent) or "no price"


def _show_budgets(budgets: Sequence[BudgetView]) -> None:
    for one in budgets:
        say(f"Daily budget of {one.name}: {say_budget(one)}")
