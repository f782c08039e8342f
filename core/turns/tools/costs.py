"""The tools that tell what a conversation has cost, and who did what in it. Both only read."""

from collections.abc import Sequence

from core import wording
from core.model import audit, usage, usage_words
from core.model.conversation import Conversation
from core.model.cost_views import AuditEntryView
from core.model.views import iso
from core.turns.live import LiveTurn
from core.turns.tools.calls import Arguments, ToolSpec, in_one_step
from storage.queries.charges import Selection
from storage.tables import Turn

_MOST_SHARES = 10
MOST_ENTRIES = 30


class ReadUsage(Arguments):
    """See the tokens and money used here, and the daily budgets."""


class ReadAudit(Arguments):
    """See who ran, approved, stopped or changed what here."""


def _usage(here: Conversation, turn: Turn, _: ReadUsage) -> str:
    selection = Selection(conversation_ids=[here.id])
    found = usage.report(here.ctx, here.tx, selection, _MOST_SHARES, budgets_of=turn.requester_id)
    return usage_words.describe(found, "in this conversation")


def _audit(here: Conversation, turn: Turn, _: ReadAudit) -> str:
    latest = here.tx.audit.latest(MOST_ENTRIES, conversation_ids=[here.id])
    return say_trail([audit.view(entry) for entry in latest])


def say_trail(latest_first: Sequence[AuditEntryView]) -> str:
    lines = [
        f"{iso(entry.at)} {entry.who}: {entry.action} {wording.shorten(entry.detail, 300)}"
        + (f" ({entry.approval})" if entry.approval else "")
        for entry in reversed(latest_first)
    ]
    return "\n".join(lines) or "The audit trail is empty."


async def _is_no_look(live: LiveTurn) -> bool:
    """Looks are not offered these tools, since each of a night's many looks would pay for them."""
    return live.turn.wait_id is None and live.turn.job_id is None


TOOLS = (
    ToolSpec("read_usage", ReadUsage, in_one_step(_usage), _is_no_look),
    ToolSpec("read_audit", ReadAudit, in_one_step(_audit), _is_no_look),
)
