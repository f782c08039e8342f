"""Lets what a budget has paused carry on, when the next day begins or the budget is raised."""

from functools import partial

from core.actions.budgets import release
from core.model import budgets, calendar
from core.model.context import Context
from core.model.conversation import Conversation
from core.runtime.timers import sleep_until
from storage.transaction import Transaction


async def run_budgets(ctx: Context) -> None:
    """It also looks as the engine starts, since the settings may have changed."""
    with ctx.db.signals.watching("budgets") as changed:
        while True:
            changed.clear()
            tomorrow = calendar.today(ctx).until
            held, free = await ctx.db.read(partial(_find_held, ctx))
            for conversation_id, person_id in free:
                await ctx.db.write(partial(_release, ctx, conversation_id, person_id))
            await sleep_until(ctx.clock, tomorrow if held else None, changed)


def _find_held(ctx: Context, tx: Transaction) -> tuple[bool, list[tuple[str, str]]]:
    """Whether a budget still holds anything, and each conversation and person it now frees."""
    held = tx.conversations.held_by_budget()
    over = {who for who in {who for _, who in held} if budgets.reached(ctx, tx, who)}
    return bool(over), [(where, who) for where, who in held if who not in over]


def _release(ctx: Context, conversation_id: str, person_id: str, tx: Transaction) -> None:
    if row := tx.lock(conversation_id):
        release(Conversation(ctx, tx, row), person_id)
