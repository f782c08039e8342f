"""What models have used and cost, and the daily budgets."""

from typing import Annotated

from pydantic import BeforeValidator, Field, WithJsonSchema

from core.actions import budgets as actions
from core.api.forms import Form, Name, PageSize
from core.api.operations import find_by_id, owner, reads, writes
from core.errors import NotFound, Refused
from core.model import budgets, calendar, people, usage
from core.model.context import Context
from core.model.conversation import NO_SUCH_CONVERSATION
from core.model.cost_views import Budgets, Usage
from core.parsing.budgets import HOW_TO_WRITE, read_budget
from storage.queries.charges import Selection
from storage.tables import ConversationRow
from storage.transaction import Transaction


class Scope(Form):
    conversation_id: Name | None = None
    person_id: Name | None = Field(None, description="An id, or a name.")
    agent_id: Name | None = None
    wait_id: Name | None = Field(None, description="Of a wait, of scheduled work or of a job.")
    limit: PageSize = Field(20, description="Of each list, the dearest first.")


def _as_words(limit: object) -> object:
    if limit is None:  # as in a budget that is shown
        return "off"
    return f"{limit:.9f}" if isinstance(limit, float) else str(limit)


class BudgetChange(Form):
    limit: Annotated[
        str, BeforeValidator(_as_words), WithJsonSchema({"type": ["number", "string", "null"]})
    ] = Field(description="US dollars, or words: `$5`, `2M tokens`, `off`.")


@reads
def show_usage(ctx: Context, tx: Transaction, asked: Scope) -> Usage:
    """Count turns, tokens and money: today, this month and ever, by person, agent and wait."""
    conversation_id, wait_id = asked.conversation_id, asked.wait_id
    # What a deleted conversation used is still counted.
    if conversation_id and not (
        tx.get(ConversationRow, conversation_id)
        or tx.charges.total(Selection(conversation_ids=[conversation_id])).turns
    ):
        raise NotFound(NO_SUCH_CONVERSATION)
    if wait_id and not (
        find_by_id(tx, wait_id) or tx.charges.total(Selection(subject_id=wait_id)).turns
    ):
        raise NotFound("There is no such check-in, schedule or job.")
    selection = Selection(
        conversation_ids=[conversation_id] if conversation_id else None,
        person_id=asked.person_id and people.identify(ctx.access, tx, asked.person_id),
        agent_id=asked.agent_id,
        subject_id=wait_id,
    )
    return usage.report(ctx, tx, selection, asked.limit)


@reads
def list_budgets(ctx: Context, tx: Transaction) -> Budgets:
    """List the daily budgets, and what has been used of each today."""
    return _budgets(ctx, tx)


@writes
def set_budget(ctx: Context, tx: Transaction, scope: str, asked: BudgetChange) -> Budgets:
    """Set the daily budget of the `service`, of `each` person, or of one person."""
    if (budget := read_budget(asked.limit)) is None:
        raise Refused(f"limit: it is not an amount; {HOW_TO_WRITE}.")
    actions.change(ctx, tx, owner(tx), scope, budget)
    return _budgets(ctx, tx)


@writes
def reset_budget(ctx: Context, tx: Transaction, scope: str) -> Budgets:
    """Take back a budget that was set, so that the settings hold again."""
    actions.change(ctx, tx, owner(tx), scope, None)
    return _budgets(ctx, tx)


def _budgets(ctx: Context, tx: Transaction) -> Budgets:
    return Budgets(budgets=budgets.views(ctx, tx), resets_at=calendar.today(ctx).until)
