"""Commands about what models cost, the daily budgets, and who did what."""

from core import wording
from core.actions import budgets as actions
from core.actions.common import require_operator
from core.errors import Refused
from core.inbound.caller import Caller
from core.model import audit, budgets, people, usage, usage_words
from core.parsing.budgets import HOW_TO_WRITE, read_budget
from storage.queries.charges import Selection
from storage.tables import AuditEntry

_MOST_SHARES = 5
_MOST_ENTRIES = 15
_MOST_WORDS = 8
_HERE = ("", "here", "today", "month", "this month")
_EVERYWHERE = ("all", "everywhere", "service", "total")
_TAKE_BACK = ("default", "reset")


def show_usage(caller: Caller, words: str) -> bool:
    """Show what was used. A report on other threads names their waits, so it is told privately."""
    word, tell = words.casefold().rstrip(".!?"), caller.tell_privately
    if word in _HERE:
        selection = Selection(conversation_ids=[here.id for here in caller.conversations])
        where, tell = "here", caller.tell
    elif word in ("me", "mine"):
        selection, where = Selection(person_id=caller.person.id), "for you"
    elif word in _EVERYWHERE:
        require_operator(caller.actor, "see what everybody has used")
        selection, where = Selection(), "in all"
    elif people.matching(caller.tx, words):
        person_id = people.identify(caller.ctx.access, caller.tx, words)
        if person_id != caller.person.id:
            require_operator(caller.actor, "see what another person has used")
        name = wording.escape(people.name_of(caller.tx, person_id))
        selection, where = Selection(person_id=person_id), f"for {name}"
    else:
        return False
    reader = caller.person.id if word in _HERE else None
    found = usage.report(caller.ctx, caller.tx, selection, _MOST_SHARES, budgets_of=reader)
    tell(usage_words.describe(found, where))
    return True


def budget(caller: Caller, words: str) -> bool:
    ctx, tx, parts = caller.ctx, caller.tx, words.split()
    if not parts:
        found = budgets.views(ctx, tx, None if caller.actor.operator else caller.person.id)
        caller.tell("\n".join(usage_words.budget_lines(found)) or "No daily budget is set.")
        return True
    for split in range(len(parts) if len(parts) <= _MOST_WORDS else 0):
        whose = " ".join(parts[:split]).removeprefix("for ").removesuffix(" to").rstrip(":")
        amount = " ".join(parts[split:])
        if (chosen := read_budget(amount)) or amount.casefold() in _TAKE_BACK:
            if not whose:
                raise Refused(
                    f"Say whose: budget service {amount}, budget each {amount}, or a name."
                )
            caller.tell(actions.change(ctx, tx, caller.actor, whose, chosen))
            return True
    if parts[0].casefold() in (budgets.SERVICE, budgets.EACH) or people.matching(tx, parts[0]):
        raise Refused(f"For a budget, {HOW_TO_WRITE}.")
    return False


def show_audit(caller: Caller, words: str) -> bool:
    everywhere = words.casefold() in _EVERYWHERE
    if words and not everywhere:
        return False
    if everywhere:
        require_operator(caller.actor, "read the whole audit trail")
    ids = None if everywhere else [here.id for here in caller.conversations]
    entries = caller.tx.audit.latest(_MOST_ENTRIES, conversation_ids=ids)
    text = "\n".join(_line(caller, entry) for entry in reversed(entries))
    (caller.tell_privately if everywhere else caller.tell)(text or "The audit trail is empty here.")
    return True


def _line(caller: Caller, entry: AuditEntry) -> str:
    facts = [
        wording.moment(entry.at, caller.person.zone, caller.ctx.clock.now()),
        wording.escape(audit.who(entry)),
        f"{wording.escape(entry.action)} {wording.code(entry.detail or '-', 120)}",
        wording.escape(entry.approval),
    ]
    return f"- {' · '.join(filter(None, facts))}"
