"""Trying a failed turn again."""

from core.actions import budgets, news
from core.actions.common import acted
from core.actions.waits import require_open
from core.errors import Refused
from core.model import agents, turn_queue
from core.model.actor import Actor, Delegation
from core.model.conversation import Conversation
from core.waits import lifecycle as waits
from core.waits.check_in import CheckIn
from storage.states import Cause, EndReason, Stopped, TurnStatus, WaitStatus
from storage.tables import Turn, Wait


def retry(here: Conversation, actor: Actor, turn: Turn) -> None:
    """Queue the failed turn again. It is the same turn, so it knows which tools have run."""
    if turn.status != TurnStatus.FAILED:
        raise Refused("That has been tried again already.")
    if turn.cause in (Cause.ESTIMATE, Cause.NUDGE):
        raise Refused("Nobody was waiting for that turn, so there is nothing to try again.")
    budgets.require_within(here, turn.agent_id, turn.requester_id)
    wait = None if news.is_news(turn) else _wait_to_retry(here, turn)
    agents.require_serves(here, turn.agent_id, operator=actor.operator)
    acted(here, actor)
    here.remove_buttons(lambda _, button: button.action == f"retry:{turn.id}")
    if wait and wait.status in (WaitStatus.QUEUED, WaitStatus.LOOKING):
        return  # a later look is under way
    if wait:
        waits.queue(here, wait, f"retried by {actor.name}")
    if turn.cause == Cause.CHECK_IN:
        turn.prompt = ""  # what it said of the time and the job is out of date
    turn.claims, turn.started_at, turn.progress_number = 1, here.now, None
    turn.operator, turn.stopped = turn.operator and actor.operator, Stopped()
    turn_queue.requeue(here, turn)


def _wait_to_retry(here: Conversation, turn: Turn) -> Wait | None:
    wait = here.find(Wait, turn.wait_id)
    if wait is None or wait.end_reason == EndReason.CANCELLED_BY_AGENT:
        return None
    if wait.end_reason != EndReason.UNRECORDED:
        return require_open(wait)
    # Under schema 0001 a failed look ended its wait, and such Retry buttons are still in chat.
    again = waits.begin(
        here, CheckIn.name, Delegation.of(wait), wait.waiting_on, wait.reason, here.now
    )
    again.job_id, turn.wait_id = wait.job_id, again.id
    return again
