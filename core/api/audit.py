"""Reading the audit trail."""

from datetime import datetime

from pydantic import Field

from core.api.forms import Form, Instant, Name, PageSize, Serial
from core.api.operations import reads
from core.model import audit, people
from core.model.context import Context
from core.model.cost_views import AuditTrail
from storage.transaction import Transaction


class Search(Form):
    person_id: Name | None = Field(None, description="Who acted or approved: an id, or a name.")
    action: Name | None = Field(None, description="One, or several with commas between.")
    conversation_id: Name | None = None
    subject_id: Name | None = Field(None, description="A job, wait, schedule, person or device.")
    q: Name | None = Field(None, description="Text that the detail holds.")
    since: Instant | None = None
    until: Instant | None = None
    before: Serial | None = Field(None, description="The `next_before` of the page before.")
    limit: PageSize = 100


@reads
def search(ctx: Context, tx: Transaction, asked: Search) -> AuditTrail:
    """List who ran, approved, allowed, killed, paired or changed what, the latest first."""
    who = asked.person_id
    found = tx.audit.latest(
        asked.limit + 1,
        conversation_ids=[asked.conversation_id] if asked.conversation_id else None,
        person_ids=[who, *people.matching(tx, who)] if who else None,
        actions=asked.action.casefold().replace(",", " ").split() if asked.action else None,
        subject_id=asked.subject_id,
        containing=asked.q,
        since=_moment(asked.since),
        until=_moment(asked.until),
        before=asked.before,
    )
    page = found[: asked.limit]
    more = len(found) > len(page)
    return AuditTrail(
        entries=list(map(audit.view, page)), next_before=page[-1].id if more else None
    )


def _moment(instant: str | None) -> float | None:
    return datetime.fromisoformat(instant).timestamp() if instant else None
