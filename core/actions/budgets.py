"""Changing a daily budget, warning when it runs low, and pausing model turns at its limit."""

import logging

from core import wording
from core.actions import direct_chats, news
from core.actions.common import require_operator
from core.errors import OverLimit
from core.model import agents, audit, budgets, calendar, followers, people, turn_queue
from core.model.actor import Actor
from core.model.budgets import EACH, SERVICE, Standing
from core.model.context import Context
from core.model.conversation import Conversation, Trouble
from core.parsing.budgets import Budget, say_amount
from core.schedules import lifecycle as schedules
from core.schedules import words
from core.waits import cards
from core.waits import lifecycle as waits
from storage.states import Cause, PauseReason, TurnStatus, WaitStatus
from storage.tables import Schedule, Turn
from storage.transaction import Transaction

log = logging.getLogger(__name__)

_SCOPES = {
    **dict.fromkeys(("service", "the service", "all", "total"), SERVICE),
    **dict.fromkeys(("each", "each person", "person", "per person", "per-person"), EACH),
}
_TOLD = "budget_told:"  # the prefix of the keys that note what was said today
_GOES_ON = "Reminders, job exits, findings and stops go on."


def change(ctx: Context, tx: Transaction, actor: Actor, whose: str, budget: Budget | None) -> str:
    """Set the daily budget of a scope or a named person. None takes the choice back."""
    require_operator(actor, "change a budget")
    scope = {**_SCOPES, "me": actor.person_id}.get(whose.strip().casefold())
    scope = scope or people.identify(ctx.access, tx, whose)
    before = budgets.in_force(ctx, tx, scope)
    budgets.choose(tx, scope, budget)
    name, after = budgets.name_of(tx, scope), budgets.in_force(ctx, tx, scope)
    audit.record_global(ctx, tx, actor, "budget", f"{name}: from {before} to {after}", scope)
    return f"The daily budget of {wording.escape(name)} is {after}."


def warn(here: Conversation, turn: Turn) -> None:
    """Warn once a day of each budget that runs low. Nothing has stopped, so nobody is pinged."""
    for standing in budgets.standings(here.ctx, here.tx, turn.requester_id):
        if standing.near and _say_once_today(here, standing, "warning"):
            share = (
                "all"
                if standing.reached
                else f"{int(round(100 * standing.used / standing.limit, 6))}%"
            )
            used = say_amount(standing.used, standing.unit)
            log.warning("The daily budget of %s is running out: %s is used", standing.scope, share)
            (_operators_chat(here, standing) or here).notice(
                f"⚠️ Today's turns have used {share} of {_named(here, standing)} ({used}). At "
                f"the limit, new turns wait until {_tomorrow(here, turn.requester_id)}."
            )


def holds_back(here: Conversation, turn: Turn) -> bool:
    """Whether a budget keeps this queued turn from starting.

    If so, this also deals with what caused the turn. A wait or a schedule is paused, news is posted
    without the model, and a person's message stays in the queue.
    """
    standing = _used_up_budget(here, turn.agent_id, turn.requester_id)
    if standing is None:
        return False
    if turn.cause in (Cause.ESTIMATE, Cause.NUDGE) or news.report(here, turn, ping=True):
        turn_queue.close(here, turn, TurnStatus.CANCELLED)
        return True
    wait = waits.woke(here, turn, WaitStatus.QUEUED)
    if wait and wait.finding is None:
        waits.pause(here, wait, PauseReason.BUDGET)
        held = f"The wait on {cards.subject(wait)} is paused"
    elif schedule := here.find(Schedule, turn.schedule_id):
        turn_queue.close(here, turn, TurnStatus.CANCELLED)
        schedule.due_at = turn.due_at or schedule.due_at  # so that the missed run is made up for
        schedules.pause(here, schedule, PauseReason.BUDGET)
        held = f"The scheduled work {words.subject(schedule)} is paused"
    else:
        turn_queue.hold(turn)
        held = "Your message is kept" if turn.cause == Cause.PERSON else "The rest is paused"
    here.tx.signal("budgets")
    _tell_of_limit(here, turn, standing, held)
    return True


def require_within(here: Conversation, agent_id: str, person_id: str) -> None:
    if standing := _used_up_budget(here, agent_id, person_id):
        name = budgets.name_of(here.tx, standing.scope)
        raise OverLimit(
            f"The daily budget of {name} ({standing.say_limit()}) is used up. Turns go on when "
            "the next day begins, or when an operator raises it."
        )


def is_holding(here: Conversation, turn: Turn) -> bool:
    """Whether this queued turn is still waiting for a budget."""
    is_marked = turn_queue.was_held(turn) and not turn.claims
    return is_marked and _used_up_budget(here, turn.agent_id, turn.requester_id) is not None


def release(here: Conversation, person_id: str) -> None:
    """Let what was paused for this person carry on, unless their budget is still used up."""
    if budgets.reached(here.ctx, here.tx, person_id):
        return
    why = "the budget allows it again"
    for wait in waits.open_waits(here):
        if (wait.pause_reason, wait.requester_id) == (PauseReason.BUDGET, person_id):
            waits.arm(here, wait, min(wait.due_at, here.now), why)
    for schedule in here.tx.schedules.paused_in(here.id):
        if (schedule.pause_reason, schedule.requester_id) == (PauseReason.BUDGET, person_id):
            schedules.arm(here, schedule, None, why)
    here.trouble_is_over(Trouble.BUDGET)
    here.tx.signal("queue", here.id)


def _used_up_budget(here: Conversation, agent_id: str, person_id: str) -> Standing | None:
    uses_model = agents.has_model(here, agent_id)
    return budgets.reached(here.ctx, here.tx, person_id) if uses_model else None


def _tell_of_limit(here: Conversation, turn: Turn, standing: Standing, held: str) -> None:
    """Each thread is told once for each person, and a person is pinged in only one of them."""
    asker = turn.requester_id
    hearers = followers.to_ask(here, turn)
    untold = [who for who in hearers if _say_once_today(here, standing, f"notice {here.id} {who}")]
    if not untold:
        return
    whose = SERVICE if standing.scope == SERVICE else people.name_of(here.tx, asker)
    tomorrow = f"at {_tomorrow(here, asker)}, or " if standing.limit else ""
    unpinged = [who for who in untold if _say_once_today(here, standing, f"ping {who}")]
    here.notice(
        f"⏸ {held}: {_named(here, standing)} is used up. I will carry on {tomorrow}when an "
        f"operator raises it with {wording.escape(here.hint(f'checkin budget {whose} AMOUNT'))}. "
        f"{_GOES_ON}",
        ping=here.ping_once(Trouble.BUDGET, *unpinged),
    )
    if _say_once_today(here, standing, "limit"):
        log.warning("The daily budget of %s is used up", standing.scope)
        if direct := _operators_chat(here, standing):
            direct.notice(
                f"⏸ Turns are paused: {_named(here, standing)} is used up. To raise it, say "
                f"{direct.hint('checkin budget service AMOUNT')}. {_GOES_ON}"
            )


def _say_once_today(here: Conversation, standing: Standing, what: str) -> bool:
    """Note that this is being said of the budget. False if it has been said today already.

    The limit is part of the note, so a budget that was changed is warned of again.
    """
    tx, day = here.tx, f"{calendar.today(here.ctx).since:.0f} "
    key = f"{_TOLD}{day}{standing.scope} {standing.limit} {standing.unit} {what}"
    if tx.recall(key) is not None:
        return False
    if tx.recall(_TOLD + day) is None:  # a new day has begun, so older notes can go
        for earlier in tx.recall_all(_TOLD):
            if not earlier.startswith(day):
                tx.forget(_TOLD + earlier)
        tx.remember(_TOLD + day, "")
    tx.remember(key, "")
    return True


def _operators_chat(here: Conversation, standing: Standing) -> Conversation | None:
    """An operator's direct chat, to warn of the service's budget if no operator is here."""
    ctx, tx = here.ctx, here.tx
    if standing.scope != SERVICE or any(here.is_operator(one.id) for one in here.members()):
        return None
    for operator_id in ctx.access.known_operators(tx):
        direct = direct_chats.lock(ctx, tx, operator_id)
        if direct and direct.row.platform in ctx.bridges:
            return direct
    return None


def _named(here: Conversation, standing: Standing) -> str:
    name = wording.escape(budgets.name_of(here.tx, standing.scope))
    return f"{name}'s daily budget of {standing.say_limit()}"


def _tomorrow(here: Conversation, reader_id: str) -> str:
    return here.moment(calendar.today(here.ctx).until, reader_id)
