"""What every action shares: rights, "a person acted", and the confirmation."""

from collections.abc import Sequence

from core.errors import NotAllowed, Refused
from core.model import limits
from core.model.actor import Actor, ActorKind
from core.model.conversation import Conversation
from core.parsing.subjects import related
from core.ports.bridge import Button
from core.schedules import lifecycle as schedules
from core.schedules import words
from core.waits import cards
from core.waits import lifecycle as waits
from storage.states import PauseReason, PingKind, Stopped
from storage.tables import Schedule, Wait

_PAUSES_THAT_A_PERSON_ENDS = (
    PauseReason.TURN_LIMIT,
    PauseReason.CHECK_IN_LIMIT,
    PauseReason.MODEL_OUTAGE,
    PauseReason.MODEL_ERROR,
)


def require_operator(actor: Actor, to_do: str) -> None:
    if not actor.operator:
        raise NotAllowed(f"Only an operator can {to_do}.")


def require_requester(actor: Actor, requester_id: str, to_do: str) -> None:
    if not (actor.operator or actor.person_id == requester_id):
        raise NotAllowed(f"Only an operator, or whoever asked for it, can {to_do}.")


def require_not_stopped(actor: Actor, subject: str, *ids: str) -> None:
    if actor.turn and is_stopped(actor.turn.stopped, subject, *ids):
        raise Refused("Not scheduled: the person said to stop checking. Promise no follow-up.")


def is_stopped(stopped: Stopped, subject: str, *ids: str) -> bool:
    by_name = any(related(name, subject) for name in stopped.subjects)
    return stopped.everything or by_name or not set(stopped.ids).isdisjoint(ids)


def acted(here: Conversation, actor: Actor) -> None:
    """Note that somebody acted here. A person also resets the limits and resumes paused waits."""
    if actor.kind != ActorKind.AGENT:
        revive(here)
    if actor.kind != ActorKind.PERSON or actor.person_id in here.active_people:
        return
    here.active_people.add(actor.person_id)
    here.join(actor.person_id)
    limits.reset(here)
    _drop_held_pings(here, actor.person_id)
    here.end_escalation()
    resume(here, f"{actor.name} acted", *_PAUSES_THAT_A_PERSON_ENDS)
    if here.row.closed:
        here.tx.signal("reopen", here.id)


def confirm(here: Conversation, actor: Actor, text: str, buttons: Sequence[Button] = ()) -> str:
    """Post a confirmation in the thread, even if the actor is elsewhere, and return its text."""
    acted(here, actor)
    return here.notice(text, buttons=buttons).text


def subjects(some_waits: Sequence[Wait], some_schedules: Sequence[Schedule]) -> str:
    """Their subjects as one list, for a confirmation."""
    return ", ".join(filter(None, [cards.subjects(some_waits), words.subjects(some_schedules)]))


def resume(here: Conversation, why: str, *reasons: PauseReason) -> None:
    waits.resume(here, why, *reasons)
    schedules.resume(here, why, *reasons)


def revive(here: Conversation) -> None:
    """List the conversation again if it was archived or gone, since somebody is using it."""
    row = here.row
    if row.archived or row.gone or not row.listed:
        row.archived, row.gone, row.listed = False, None, True
        here.changed()


def _drop_held_pings(here: Conversation, person_id: str) -> None:
    """The person is awake and here, so their morning digest need not tell them of this thread."""
    pending = here.tx.pending_pings.of(here.id)
    held = [ping for ping in pending if ping.kind == PingKind.HELD and ping.person_id == person_id]
    here.tx.pending_pings.delete(held)
