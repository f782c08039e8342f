"""Starting the next turn. This is the one place that decides whether a conversation is busy."""

from collections.abc import Callable
from typing import NamedTuple

from core import wording
from core.actions import budgets, members, news, turn_endings
from core.model import agents, followers, limits, pauses, terminals, turn_queue
from core.model.conversation import Conversation, Trouble
from core.schedules import lifecycle as schedules
from core.schedules import words
from core.waits import cards
from core.waits import lifecycle as waits
from storage.states import Cause, EndReason, PauseReason, TurnStatus, WaitStatus
from storage.tables import ConversationRow, Job, Schedule, Turn

_MOST_CLAIMS = 10  # so that a turn which itself brings the service down cannot do so for ever
_ABOUT_A_WAIT = (Cause.CHECK_IN, Cause.JOB, Cause.WATCH)


class Claimed(NamedTuple):
    turn: Turn
    row: ConversationRow
    has_model: bool
    of_terminal: bool
    thread_read_to: float | None


def claim(here: Conversation, may_run: Callable[[Turn], bool]) -> Claimed | None:
    if turn_queue.running(here):
        return None
    over_budget: set[tuple[str, str]] = set()  # so that a long queue costs one sum for each person
    for turn in turn_queue.queued(here):
        whose = turn.requester_id, turn.agent_id
        if turn.status != TurnStatus.QUEUED or not may_run(turn):
            continue
        if terminals.is_for_another_node(here, turn):
            continue
        if turn.wait_id:
            here.tx.waits.prefetch(here.id)
        if turn.claims >= _MOST_CLAIMS:
            turn_endings.fail(here, turn, "The service went down during every try at this turn.")
        elif turn_queue.was_held(turn) and not turn.claims and whose in over_budget:
            continue
        elif not turn.claims and _is_over_budget(here, turn):
            over_budget.add(whose)
        elif turn.claims or _is_persons(here, turn) or _admit(here, turn):
            _start(here, turn)
            return _claimed(here, turn)
        elif turn.status == TurnStatus.QUEUED:
            turn_queue.close(here, turn, TurnStatus.CANCELLED)
    return None


def _claimed(here: Conversation, turn: Turn) -> Claimed:
    participant = here.tx.participants.of(here.id).get(turn.agent_id)
    return Claimed(
        turn,
        here.row,
        agents.has_model(here, turn.agent_id),
        of_terminal=turn.agent_id in terminals.names(here),
        thread_read_to=participant.thread_read_to if participant else None,
    )


def _is_over_budget(here: Conversation, turn: Turn) -> bool:
    """Whether a budget holds the turn back. A removed person's turn is ended, and not held."""
    return not here.was_removed(turn.requester_id) and budgets.holds_back(here, turn)


def _is_persons(here: Conversation, turn: Turn) -> bool:
    """Whether a person started the turn, and was not removed while a budget held it back."""
    is_void = turn_queue.was_held(turn) and here.was_removed(turn.requester_id)
    return turn.cause == Cause.PERSON and not is_void


def _start(here: Conversation, turn: Turn) -> None:
    turn.operator = turn.operator and here.is_operator(turn.requester_id)
    turn_queue.start(here, turn)
    # A turn that a crash cut off may have re-armed its wait, whose next look is another turn's.
    taken = [other.wait_id for other in turn_queue.queued(here)] if turn.claims > 1 else []
    if (wait := waits.woke(here, turn, WaitStatus.QUEUED)) and wait.id not in taken:
        waits.start_looking(here, wait, turn)
    if turn.cause == Cause.JOB and (job := here.find(Job, turn.job_id)):
        news.end_waits_on(here, job)  # a look that was under way at the exit may have armed one
        followers.pass_on(job, turn)


def _admit(here: Conversation, turn: Turn) -> bool:
    """Whether a turn that no person started may run now. If not, its cause is dealt with here."""
    if here.was_removed(turn.requester_id):
        # The result is still posted, because other people may follow it.
        news.report(here, turn, ping=True)
        members.end_work(here, turn.requester_id)
        return False
    if turn.reported and not agents.has_model(here, turn.agent_id):
        if job := here.find(Job, turn.job_id):
            news.end_waits_on(here, job)  # the turn that started it may have armed one since
        return False
    can_speak = agents.can_speak(here, turn.agent_id)
    can_tell = can_speak and agents.serves(here, turn.agent_id, operator=turn.operator)
    if not can_tell and news.report(here, turn, ping=True):
        return False
    if not can_speak:
        _pass_to_lead(here, turn)
    if turn.cause == Cause.CHECK_IN and (wait := waits.woke(here, turn, WaitStatus.QUEUED)):
        held_until = (here.row.asked_at or 0) + pauses.QUESTION_HOLDS_FOR
        if here.row.awaiting_answer and here.now < held_until:
            waits.pause_and_retry(here, wait, PauseReason.SIDE_QUESTION, held_until)
        elif here.is_blocked():
            waits.pause(here, wait, PauseReason.PLACE_CLOSED, here.row.closed or "")
        if wait.status == WaitStatus.PAUSED:
            return False
    if turn.cause in _ABOUT_A_WAIT and not agents.has_model(here, turn.agent_id):
        # A look with no model costs nothing, and the limit of check-ins still bounds it.
        return True
    if not limits.spend_turn(here, turn):
        _meet_limit(here, turn)
        return False
    _warn_of_limit(here, turn)
    return True


def _warn_of_limit(here: Conversation, turn: Turn) -> None:
    """Recurring work says in good time, and with no ping, that it is about to be paused."""
    schedule, left = here.find(Schedule, turn.schedule_id), limits.turns_left(here)
    is_near = left <= here.ctx.rules.continuation_limit // 10 and not limits.is_extended(here, turn)
    if (
        schedule
        and schedule.rule
        and is_near
        and here.ping_once(Trouble.LIMIT_AHEAD, turn.requester_id)
    ):
        runs = f"{wording.counted(left, 'more run')}" if left else "this run"
        text = f"The scheduled work {words.subject(schedule)} will pause after {runs}, at "
        limits.notify(here, turn, f"{text}{limits.turn_limit(here)}.", ping=[])


def _pass_to_lead(here: Conversation, turn: Turn) -> None:
    turn.agent_id = agents.lead(here)
    if wait := waits.woke(here, turn, WaitStatus.QUEUED):
        wait.agent_id = turn.agent_id


def _meet_limit(here: Conversation, turn: Turn) -> None:
    if turn.cause in (Cause.ESTIMATE, Cause.NUDGE) or news.report(here, turn, ping=True):
        return
    due = "There is more to do"
    if wait := waits.woke(here, turn, WaitStatus.QUEUED):
        if wait.finding is None:
            waits.pause(here, wait, PauseReason.TURN_LIMIT)
            due = f"The check-in on {cards.subject(wait)} was due"
        else:
            waits.end(here, wait, EndReason.REPORTED, "the turn limit ended its follow-up")
    elif schedule := here.find(Schedule, turn.schedule_id):
        schedules.pause(here, schedule, PauseReason.TURN_LIMIT)
        due = f"The scheduled work {words.subject(schedule)} was due"
    text = f"⏸ {due}, but I have reached {limits.turn_limit(here)}. {limits.HOW_TO_GO_ON}"
    limits.notify(here, turn, text, here.ping_once(Trouble.LIMIT, *followers.to_ask(here, turn)))
