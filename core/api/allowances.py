"""The approvals that stand until a wait ends."""

from core.actions import allowances
from core.api.operations import owner, reads, writes
from core.api.responses import Outcome
from core.api.story_views import Allowances, AllowanceView, Named
from core.errors import NotFound
from core.model import people
from core.model.context import Context
from core.model.conversation import lock
from storage.tables import Allowance, Wait
from storage.transaction import Transaction


@reads
def listed(ctx: Context, tx: Transaction) -> Allowances:
    """List what Keep allowing has allowed, in every conversation."""
    return Allowances(allowances=standing(ctx, tx, None))


@writes
def take_back(ctx: Context, tx: Transaction, allowance_id: str) -> Outcome:
    """Take a standing approval back, so that the agent has to ask again."""
    if (row := tx.get(Allowance, allowance_id)) is None:
        raise NotFound("That approval no longer stands.")
    here = lock(ctx, tx, row.conversation_id)
    return Outcome(message=allowances.take_back(here, owner(tx), [row]))


def standing(ctx: Context, tx: Transaction, conversation_id: str | None) -> list[AllowanceView]:
    """The allowances in force. If a turn and its wait hold the same one, the wait's is shown."""
    rows = tx.allowances.standing_in(conversation_id)
    of_waits = {(row.conversation_id, row.request) for row in rows if row.wait_id}
    return [
        _view(tx, row)
        for row in rows
        if ctx.access.role(tx, row.granted_by) == "operator"
        and (row.wait_id or (row.conversation_id, row.request) not in of_waits)
    ]


def _view(tx: Transaction, row: Allowance) -> AllowanceView:
    wait = tx.get(Wait, row.wait_id) if row.wait_id else None
    return AllowanceView.of(
        row,
        waiting_on=wait.waiting_on if wait else "",
        request=allowances.in_words(row.request),
        granted_by=Named(id=row.granted_by, name=people.name_of(tx, row.granted_by)),
    )
