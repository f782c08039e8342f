"""A wait that its own agent cancels, and how those who follow it are told."""

from core.errors import NotFound
from core.model import audit, followers
from core.model.actor import Actor
from core.model.conversation import Conversation
from core.model.pings import PingReason
from core.parsing.subjects import overlap
from core.waits import cards, lifecycle
from storage.states import Cause, EndReason, WaitStatus
from storage.tables import Turn, Wait

TOOL = "cancel_check_in"


def cancel(here: Conversation, turn: Turn, wait_id: str) -> None:
    """End a wait for the agent that owns it. People and programs go through `stopping`."""
    wait = here.find(Wait, wait_id)
    if wait is None or wait.agent_id != turn.agent_id or wait.status == WaitStatus.ENDED:
        ids = ", ".join(w.id for w in lifecycle.open_waits(here) if w.agent_id == turn.agent_id)
        raise NotFound(f"You have no open check-in {wait_id}. You have: {ids or 'none'}.")
    lifecycle.end(here, wait, EndReason.CANCELLED_BY_AGENT, "cancelled by the agent")
    audit.record(here, Actor.agent(turn), "stop", wait.waiting_on, wait.id)
    silent = turn.cause == Cause.ESTIMATE
    if turn.cause == Cause.PERSON:
        return  # `tell` says so, once the turn has shown why
    if turn.wait_id == wait.id and not silent:
        return  # the reply says so, and pings
    if silent and wait.fallback and not wait.looks:
        return  # a false alarm: there was never anything to wait for
    # The report of a job's exit pings by itself.
    hear = followers.of(turn) if turn.cause == Cause.JOB else []
    unaware = [who for who in followers.to_ping(here, wait) if who not in hear]
    goes_on = silent and any(other.turn_id == wait.turn_id for other in lifecycle.open_waits(here))
    here.notice(_nothing_left(wait), ping=[] if goes_on else unaware, reason=PingReason.OTHER)


def tell(here: Conversation, turn: Turn, *, reply_pings: bool = False) -> None:
    """At the end of a person's turn, tell of the waits that the agent cancelled in it.

    Their followers go on to the wait that takes their place, and share the ping of a reply that
    reports trouble.
    """
    for wait in _cancelled_in(here, turn) if turn.cause == Cause.PERSON else ():
        heir = _heir(here, turn, wait)
        if reply_pings:
            followers.pass_on(wait, turn)
        if heir:
            followers.pass_on(wait, heir)
            lifecycle.show_change(here, heir)
        if heir or reply_pings:
            here.notice(f"Stopped checking on {cards.subject(wait)}.")
        else:  # A person was there to agree, so nobody else need be woken for it.
            unaware = [who for who in followers.to_ping(here, wait) if who != turn.requester_id]
            here.notice(_nothing_left(wait), ping=unaware, reason=PingReason.GOOD_NEWS)


def _cancelled_in(here: Conversation, turn: Turn) -> list[Wait]:
    steps = [s for s in here.tx.steps.of_turn(turn.id) if s.tool == TOOL and not s.failed]
    ids = dict.fromkeys(step.arguments["id"] for step in steps)
    return [wait for wait_id in ids if (wait := here.find(Wait, wait_id))]


def _heir(here: Conversation, turn: Turn, old: Wait) -> Wait | None:
    """A wait of this turn that carries the old one on. Two links may have no word in common."""
    for new in lifecycle.upcoming(here, turn.agent_id):
        is_alike = overlap(new.waiting_on, old.waiting_on) or (new.probe and old.probe)
        if new.turn_id == turn.id and is_alike:
            return new
    return None


def _nothing_left(wait: Wait) -> str:
    return f"Stopped checking on {cards.subject(wait)}: the agent has nothing left to check."
