"""Starting a watch, and moving or cancelling any wait."""

from collections.abc import Sequence

from core.actions import budgets
from core.actions.common import acted, confirm, require_not_stopped
from core.errors import NotFound, Refused
from core.model import agents, audit, followers
from core.model.actor import Actor, Approval
from core.model.conversation import Conversation
from core.model.pings import PingReason
from core.model.views import iso
from core.parsing.durations import say_duration
from core.parsing.subjects import related
from core.ports.probe import Probe
from core.waits import cards, lifecycle, watch
from core.waits.kind import kind_of
from storage.states import Cause, EndReason, PauseReason, WaitStatus
from storage.tables import Turn, Wait

SNOOZE = 600.0

_LONGEST_SNOOZE = 30 * 86400


def require_watchable(here: Conversation, actor: Actor, probe: Probe) -> None:
    workdir = agents.agent(here, actor.delegate(agents.lead(here)).agent_id).workdir
    subject = here.ctx.prober.describe(probe, operator=actor.operator, workdir=workdir)
    require_not_stopped(actor, subject)


def start_watch(
    here: Conversation,
    actor: Actor,
    probe: Probe,
    every: float | None,
    deadline: float | None,
    approval: Approval | None = None,
) -> Wait:
    require_watchable(here, actor, probe)
    acted(here, actor)
    for same in lifecycle.open_waits(here) if actor.turn else ():
        if would_repeat(actor, same) and same.probe and Probe(**same.probe) == probe:
            return same
    wait = watch.begin(here, actor.delegate(agents.lead(here)), probe, every, deadline)
    watched = audit.on_host(f"{probe.kind} {probe.target}", probe.remote)
    audit.record(here, actor, "watch", watched, wait.id, approval)
    announce(here, actor, wait, "I will keep an eye on it, and tell you when something happens.")
    return wait


def would_repeat(actor: Actor, wait: Wait) -> bool:
    """Whether a request for the same thing should get this open wait, and not a new one.

    A wait that has its finding is as good as over, so it counts only for the turn that made it.
    That turn may have been cut off, and be asking again without knowing of the finding.
    """
    is_of_this_turn = actor.turn is not None and wait.turn_id == actor.turn_id
    return wait.requester_id == actor.person_id and (wait.finding is None or is_of_this_turn)


def announce(here: Conversation, actor: Actor, wait: Wait, promise: str) -> None:
    """Show the card of a new watch, callback or heartbeat, or leave that to the turn's reply."""
    wait.turn_id = actor.turn_id
    if actor.turn:  # the turn's reply will carry the card
        _replace_fallbacks(here, actor.turn, wait)
    else:
        cards.post(here, wait, promise)


def check_now(here: Conversation, actor: Actor, wait: Wait) -> None:
    if wait.pause_reason == PauseReason.BUDGET:
        budgets.require_within(here, wait.agent_id, wait.requester_id)
    acted(here, actor)
    kind_of(here, require_open(wait)).check_now(f"asked by {actor.name}")


def snooze(
    here: Conversation, actor: Actor, wait: Wait, seconds: float = SNOOZE, *, quietly: bool = False
) -> str:
    """Put the wait off. With `quietly` nothing is posted, as the pressed card shows the change."""
    if not 0 < seconds <= _LONGEST_SNOOZE:
        raise Refused("A snooze can last from a second to 30 days.")
    acted(here, actor)
    said = kind_of(here, require_open(wait)).snooze(seconds, f"snoozed by {actor.name}")
    audit.record(here, actor, "snooze", f"{wait.waiting_on}, by {say_duration(seconds)}", wait.id)
    return said if quietly else confirm(here, actor, said)


def look_at(here: Conversation, actor: Actor, wait: Wait, due_at: float) -> str:
    acted(here, actor)
    lifecycle.arm(here, require_open(wait), due_at, f"asked by {actor.name}")
    audit.record(here, actor, "change", f"{wait.waiting_on}, for {iso(due_at)}", wait.id)
    at = here.moment(due_at, actor.person_id)
    return confirm(here, actor, f"I will check on {cards.subject(wait)} again at {at}.")


def cancel_own(here: Conversation, turn: Turn, wait_id: str) -> None:
    """End a wait for the agent that owns it. People and programs go through `stopping`."""
    wait = here.find(Wait, wait_id)
    if wait is None or wait.agent_id != turn.agent_id or wait.status == WaitStatus.ENDED:
        ids = ", ".join(w.id for w in lifecycle.open_waits(here) if w.agent_id == turn.agent_id)
        raise NotFound(f"You have no open check-in {wait_id}. You have: {ids or 'none'}.")
    lifecycle.end(here, wait, EndReason.CANCELLED_BY_AGENT, "cancelled by the agent")
    audit.record(here, Actor.agent(turn), "stop", wait.waiting_on, wait.id)
    silent = turn.cause == Cause.ESTIMATE
    if turn.wait_id == wait.id and not silent:
        return  # the reply says so, and pings
    if silent and wait.fallback and not wait.looks:
        return  # a false alarm: there was never anything to wait for
    # A person who is talking knows, and the report of a job's exit pings by itself.
    hear = {Cause.PERSON: [turn.requester_id], Cause.JOB: followers.of(turn)}.get(turn.cause, [])
    unaware = [who for who in followers.to_ping(here, wait) if who not in hear]
    goes_on = silent and _has_sibling(wait, lifecycle.open_waits(here))
    here.notice(
        f"Stopped checking on {cards.subject(wait)}: the agent has nothing left to check.",
        ping=[] if goes_on else unaware,
        # If a person was there to agree, nobody else need be woken for it.
        reason=PingReason.GOOD_NEWS if turn.cause == Cause.PERSON else PingReason.OTHER,
    )


def require_open(wait: Wait) -> Wait:
    if wait.status == WaitStatus.ENDED:
        raise Refused(f"The wait on {cards.plain_subject(wait)} has already ended.")
    return wait


def _has_sibling(wait: Wait, others: Sequence[Wait]) -> bool:
    return any(other.turn_id == wait.turn_id for other in others)


def _replace_fallbacks(here: Conversation, turn: Turn, new: Wait) -> None:
    """End the fallbacks that a new watch or callback has made unnecessary."""
    for old in lifecycle.upcoming(here, turn.agent_id):
        if old.fallback and (old.id == turn.wait_id or related(old.waiting_on, new.waiting_on)):
            followers.pass_on(old, new)
            lifecycle.end(here, old, EndReason.REPLACED, f"replaced by a {new.kind}")
