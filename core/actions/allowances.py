"""Keep allowing: an approval that stands for one exact request, until its wait ends."""

from collections.abc import Iterable, Sequence

from core import wording
from core.actions.common import acted, confirm, require_operator
from core.errors import Refused
from core.model import asks, audit
from core.model.actor import Actor
from core.model.conversation import Conversation
from core.ports.bridge import Button
from core.waits import lifecycle as waits
from storage.columns import new_id
from storage.states import AskKind, AskStatus, PauseReason
from storage.tables import Allowance, Ask, Turn, Wait

_COMMAND, _OTHER = "run", "do"  # so that the text of an edit can never pass for a command


def request_for(shown: str, *, is_command: bool, remote: str | None = None) -> str:
    """The stored form of a request.

    The first space ends its prefix, because the name of a host cannot hold one.
    """
    kind = _COMMAND if is_command else _OTHER
    return f"{kind}@{remote} {shown.strip()}" if remote else f"{kind} {shown.strip()}"


def shown(allowance: Allowance) -> str:
    return allowance.request.partition(" ")[2]


def in_words(request: str) -> str:
    kind, _, text = request.partition(" ")
    return audit.on_host(text, kind.partition("@")[2])


def named(allowance: Allowance, limit: int = 80) -> str:
    """What was allowed, formatted as code, with the host that it runs on."""
    kind = allowance.request.partition(" ")[0]
    return wording.command(shown(allowance), kind.partition("@")[2], limit)


def in_force(here: Conversation, turn: Turn) -> list[Allowance]:
    return [row for row in here.tx.allowances.for_turn(turn) if here.is_operator(row.granted_by)]


def keep_allowing(here: Conversation, actor: Actor, asked: Ask) -> None:
    """Allow the request from now on. If the approval has timed out, its waits carry on."""
    require_operator(actor, "approve or reject a command")
    turn = here.tx.get(Turn, asked.turn_id)
    theirs = _waits_of(here, turn) if turn else []
    if turn is None or not asked.request or not (theirs or turn.ended_at is None):
        raise Refused("Nothing is waiting for that any more.")
    acted(here, actor)
    request, asked.request = asked.request, ""
    asked.answered_by = actor.person_id
    audit.record(here, actor, "allow", in_words(request), theirs[0].id if theirs else asked.id)
    _add(here, turn, request, actor.person_id)
    for wait in theirs:
        _add(here, wait, request, actor.person_id)
        if wait.pause_reason == PauseReason.APPROVAL:
            waits.arm(here, wait, here.now, f"allowed by {actor.name}")
    label = f"Allowed by {wording.escape(actor.name)} until the wait ends"
    asks.close(here, asked, AskStatus.ANSWERED, asks.KEEP_ALLOWING, label)


def take_back(here: Conversation, actor: Actor, allowances: Sequence[Allowance]) -> str:
    """Remove these allowances. Anybody who is let in may do so, as with a stop."""
    names = ", ".join(dict.fromkeys(named(row) for row in allowances))
    ids = {f"disallow:{row.id}" for row in allowances}
    for request in {row.request for row in allowances}:
        here.tx.allowances.delete(here.id, request)
        audit.record(here, actor, "disallow", in_words(request))
    here.remove_buttons(lambda _, button: button.action in ids)
    return confirm(here, actor, f"Stopped allowing {names}. The agent has to ask again.")


def take_back_button(allowance: Allowance) -> Button:
    return Button(f"Take back: {wording.shorten(shown(allowance), 40)}", f"disallow:{allowance.id}")


def pass_on(here: Conversation, allowances: Iterable[Allowance], to: Turn | Wait) -> None:
    for row in allowances:
        _add(here, to, row.request, row.granted_by)


def turn_ended(here: Conversation, turn: Turn) -> None:
    """Pass the turn's allowances and unanswered approvals on to the waits that it armed."""
    theirs = _waits_of(here, turn)
    own = [row for row in here.tx.allowances.for_turn(turn) if row.turn_id] if theirs else []
    for wait in theirs:
        pass_on(here, own, wait)
    for asked in unanswered(here, turn):
        # The wait's id in the action takes the button away when that wait ends.
        late = [Button(asks.KEEP_ALLOWING, f"allow:{asked.id}:{wait.id}") for wait in theirs[:1]]
        here.edit(asked.message_number, buttons=late)


def unanswered(here: Conversation, turn: Turn) -> list[Ask]:
    found = here.tx.asks.of_turn(turn.id)
    return [
        a
        for a in found
        if a.kind == AskKind.APPROVAL and a.status == AskStatus.LAPSED and a.request
    ]


def _waits_of(here: Conversation, turn: Turn) -> list[Wait]:
    open_waits = waits.open_waits(here)
    return [w for w in open_waits if w.id == turn.wait_id or turn.id in (w.turn_id, w.request_id)]


def _add(here: Conversation, holder: Turn | Wait, request: str, granted_by: str) -> None:
    if isinstance(holder, Wait) and request in (
        a.request for a in here.tx.allowances.for_wait(holder)
    ):
        return
    here.tx.add(
        Allowance(
            id=new_id("k"),
            conversation_id=here.id,
            turn_id=holder.id if isinstance(holder, Turn) else None,
            wait_id=holder.id if isinstance(holder, Wait) else None,
            request=request,
            granted_by=granted_by,
            created_at=here.now,
        )
    )
