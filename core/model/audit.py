"""The audit trail. An action notes who did what in its own transaction, and the log gets a line."""

import logging
import re

from core import wording
from core.model import people
from core.model.actor import Actor, Approval
from core.model.context import Context
from core.model.conversation import Conversation
from core.model.cost_views import AuditEntryView
from storage.tables import AuditEntry
from storage.transaction import Transaction

log = logging.getLogger(__name__)

_LONGEST_LOGGED = 2000
# The trail outlives its conversation, so what looks like somebody's own credential goes too.
_CREDENTIAL = re.compile(
    r"""( ://[^\s/:@]{0,100}: (?=[^\s/@]{1,200}@)
        | /ping/ (?=[0-9a-f-]{36})
        | (?: \b(?:bearer|authorization:\ (?:basic|token))[ ]
            | (?:token|secret|passw(?:or)?d|(?:api|access)[_-]?key) (?:=|:\ |":\ ?) ["']?
            | --(?:token|secret|password|api-key)\ ["']?
          ) (?=\w)
        ) [\w.+/=~%!*-]+""",
    re.IGNORECASE | re.VERBOSE,
)


def record(
    here: Conversation,
    actor: Actor,
    action: str,
    detail: str,
    subject_id: str | None = None,
    approval: Approval | None = None,
) -> None:
    """`action` is one verb, which `docs/audit.md` lists. `detail` is its object, as plain text."""
    entry = _entry(here.ctx, here.tx, actor, action, detail, subject_id)
    entry.conversation_id = here.id
    entry.place = f"{here.row.platform}:{here.row.channel}" if here.bridged else here.row.platform
    if approval:
        entry.approval, entry.approver_id = approval.words, approval.approver_id
    _keep(here.tx, entry)


def record_global(
    ctx: Context,
    tx: Transaction,
    actor: Actor,
    action: str,
    detail: str,
    subject_id: str | None = None,
) -> None:
    """The same for what belongs to no conversation."""
    _keep(tx, _entry(ctx, tx, actor, action, detail, subject_id))


def on_host(command: str, remote: str | None) -> str:
    return f"on {remote}: {command}" if remote else command


def without_credentials(text: str) -> str:
    """Hide what looks like a credential.

    Only characters that mean nothing to a shell are replaced, so this cannot hide a command.
    """
    return _CREDENTIAL.sub(r"\1[secret]", text)


def view(entry: AuditEntry) -> AuditEntryView:
    return AuditEntryView.of(entry, who=who(entry))


def who(entry: AuditEntry) -> str:
    if entry.actor == "person":
        return entry.person_name
    return f"{entry.agent_id or 'a program'} for {entry.person_name}"


def _entry(
    ctx: Context, tx: Transaction, actor: Actor, action: str, detail: str, subject_id: str | None
) -> AuditEntry:
    is_owner = actor.person_id == people.OWNER_ID
    return AuditEntry(
        at=ctx.clock.now(),
        action=action,
        actor=actor.kind.name.lower(),
        person_id=actor.person_id,
        person_name=people.OWNER.name if is_owner else people.name_of(tx, actor.person_id),
        agent_id=actor.turn.agent_id if actor.turn else None,
        subject_id=subject_id,
        detail=without_credentials(ctx.secrets.redact(detail)),
    )


def _keep(tx: Transaction, entry: AuditEntry) -> None:
    tx.add(entry)
    facts = {
        "by": who(entry),
        "person": entry.person_id,
        "place": entry.place,
        "conversation": entry.conversation_id,
        "id": entry.subject_id,
        "approval": entry.approval,
        "what": wording.clip(entry.detail, _LONGEST_LOGGED),
    }
    # `repr` keeps a command or a name from forging a line of the log.
    line = " ".join(f"{name}={value!r}" for name, value in facts.items() if value)
    action = entry.action
    tx.after_commit(lambda: log.info("Audit: %s %s", action, line))
