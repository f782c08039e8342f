"""Starting a watch, and moving any wait."""

from core.actions import budgets
from core.actions.common import acted, confirm, require_not_stopped
from core.errors import Refused
from core.model import agents, audit, followers
from core.model.actor import Actor, Approval
from core.model.conversation import Conversation
from core.model.views import iso
from core.parsing.durations import say_duration
from core.parsing.subjects import related
from core.ports.probe import Probe
from core.waits import cards, lifecycle, watch
from core.waits.kind import kind_of
from storage.states import EndReason, PauseReason, WaitStatus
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
    if earlier := actor.turn and lifecycle.woke(here, actor.turn, WaitStatus.LOOKING):
        watch.go_on_from(earlier, wait)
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


def require_open(wait: Wait) -> Wait:
    if wait.status == WaitStatus.ENDED:
        raise Refused(f"The wait on {cards.plain_subject(wait)} has already ended.")
    return wait


def _replace_fallbacks(here: Conversation, turn: Turn, new: Wait) -> None:
    """End the fallbacks that a new watch or callback has made unnecessary."""
    for old in lifecycle.upcoming(here, turn.agent_id):
        if old.fallback and (old.id == turn.wait_id or related(old.waiting_on, new.waiting_on)):
            followers.pass_on(old, new)
            lifecycle.end(here, old, EndReason.REPLACED, f"replaced by a {new.kind}")
