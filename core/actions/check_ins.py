"""Arming a check-in: the agent's own, a fallback for one that it forgot, or a program's."""

from core import wording
from core.actions import allowances
from core.actions.common import acted, is_stopped, require_not_stopped
from core.errors import OverLimit, Refused
from core.model import agents, followers, limits, people, turn_queue
from core.model.actor import Actor, Delegation
from core.model.conversation import Conversation
from core.parsing.durations import say_duration
from core.parsing.subjects import identical, names_command, numbered_alike, related, says_nothing
from core.waits import cards, lifecycle
from core.waits.check_in import CheckIn
from storage.states import Cause, EndReason, PauseReason, WaitStatus
from storage.tables import Job, Turn, Wait

TOOL = "schedule_check_in"

_FREE_LOOK = 15.0


def delay_range(here: Conversation, agent_id: str) -> tuple[float, float]:
    """The shortest and the longest delay of a check-in.

    The shortest is lower for an agent with no model on the page or in the terminal, where a look
    costs nothing and disturbs nobody.
    """
    rules = here.ctx.rules
    free = not (here.bridged or agents.has_model(here, agent_id))
    shortest = min(rules.check_in_min_delay, _FREE_LOOK) if free else rules.check_in_min_delay
    return shortest, rules.check_in_max_delay


def schedule(
    here: Conversation, turn: Turn, delay: float, waiting_on: str, reason: str, job: Job | None
) -> Wait:
    """Arm a check-in for the turn's agent, or move the one that it has on the same subject."""
    _require_in_range(here, turn.agent_id, delay)
    here.tx.turns.prefetch_wait(turn)
    job = job or _ended_meanwhile(here, turn, waiting_on)
    wait = _wait_to_continue(here, turn, waiting_on, job)
    require_not_stopped(Actor.agent(turn), waiting_on, *(row.id for row in (job, wait) if row))
    if not (wait or job) and (theirs := _teammates_wait(here, turn, waiting_on)):
        return _join(here, turn, theirs, delay)
    # Moving a check-in that has not fired costs nothing, as it was counted when it was armed.
    if wait is None or wait.status in (WaitStatus.LOOKING, WaitStatus.PAUSED):
        if limits.check_ins_left(here, turn) <= 0:
            limit = limits.check_in_limit(here, turn.agent_id)
            advice = advice_at_limit(has_job=wait is not None and wait.job_id is not None)
            raise OverLimit(f"Not scheduled: you have reached {limit}. {advice}")
        limits.spend_check_in(here, turn)
    armed = _arm(here, turn, wait, waiting_on, reason, delay, fallback=False)
    armed.job_id = job.id if job else armed.job_id
    return armed


def advice_at_limit(*, has_job: bool) -> str:
    """What an agent with no check-ins left should reply. A question would ping."""
    if has_job:
        return "If it goes on, only say where things stand: the job's exit will still wake you."
    return "If it goes on, say where things stand, and ask whether to keep waiting."


def arm_for(
    here: Conversation, actor: Actor, agent_id: str, delay: float, waiting_on: str, reason: str
) -> Wait:
    """Arm a check-in for an agent, outside any turn. Its look counts toward the turn limit."""
    if not agents.can_speak(here, agent_id):
        raise Refused(f"{agent_id} is muted, or is not in this conversation.")
    agents.require_serves(here, agent_id, operator=here.is_operator(actor.person_id))
    _require_in_range(here, agent_id, delay)
    acted(here, actor)
    due_at = here.now + delay
    for wait in lifecycle.upcoming(here, agent_id):
        is_theirs = wait.kind == CheckIn.name and wait.requester_id == actor.person_id
        if is_theirs and identical(wait.waiting_on, waiting_on):
            wait.reason, wait.fallback = reason, False
            lifecycle.arm(here, wait, due_at, f"moved by {actor.name}")
            return wait
    wait = lifecycle.begin(here, CheckIn.name, actor.delegate(agent_id), waiting_on, reason, due_at)
    cards.post(here, wait)
    return wait


def may_fall_back(turn: Turn, reply: str) -> bool:
    """Whether a fallback may be armed despite what was stopped during the turn.

    A fallback has no subject, so it could bring back the very wait that a person has stopped.
    """
    if turn.wait_id:
        return not turn.stopped.everything
    named = is_stopped(turn.stopped, turn.text) or is_stopped(turn.stopped, reply)
    return not (turn.stopped.ids or named)


def fall_back(here: Conversation, turn: Turn, own: Wait | None) -> None:
    """Arm a fallback, and ask the agent for a real estimate unless it was asked last time."""
    asked_last_time = own is not None and own.fallback
    limits.spend_check_in(here, turn)
    wait = _arm_fallback(here, turn, own)
    can_answer = agents.has_model(here, turn.agent_id) and agents.agent(here, turn.agent_id).has(
        TOOL
    )
    if can_answer and not asked_last_time:
        turn_queue.enqueue(here, Cause.ESTIMATE, Delegation.of(wait), wait_id=wait.id)


def fall_back_unasked(here: Conversation, turn: Turn) -> None:
    """Arm a fallback without asking for an estimate, as the agent has been asked already."""
    limits.spend_check_in(here, turn)
    _arm_fallback(here, turn, None)


def pause(here: Conversation, turn: Turn, own: Wait | None, reason: PauseReason) -> None:
    """Keep, as a paused wait, the check-in that the turn was not able to arm."""
    wait = own if own and own.finding is None else _arm_fallback(here, turn, own)
    wait.turn_id, wait.due_at = turn.id, here.now
    lifecycle.pause(here, wait, reason)


def pause_for_approval(here: Conversation, turn: Turn, own: Wait | None) -> None:
    """Pause the turn's check-ins, whose looks would only need the same approval again."""
    armed = [wait for wait in lifecycle.upcoming(here, turn.agent_id) if wait.turn_id == turn.id]
    for wait in armed:
        if wait.kind == CheckIn.name and wait.status != WaitStatus.PAUSED and not wait.job_id:
            lifecycle.pause(here, wait, PauseReason.APPROVAL)
    if not armed or (own and own.status == WaitStatus.LOOKING):
        pause(here, turn, own, PauseReason.APPROVAL)


def hand_over(here: Conversation, own: Wait, heir: Wait) -> None:
    """Replace `own` with `heir`, the same wait under a new name, which takes over its card."""
    if heir.card_number is None:
        heir.card_number, own.card_number = own.card_number, None
    if heir.kind == own.kind:
        heir.job_id, heir.looks = heir.job_id or own.job_id, own.looks
    followers.pass_on(own, heir)
    allowances.pass_on(here, here.tx.allowances.for_wait(own), heir)
    here.tx.charges.move(own.id, heir.id)
    cards.refresh(here, heir)
    for status in here.tx.outbox.owed_in(here.id):
        if status.subject_id == own.id:  # so that after an outage they collapse into the heir's
            status.subject_id = heir.id
    lifecycle.end(here, own, EndReason.REPLACED, f"it goes on as {heir.id}")


def tie_to_jobs(here: Conversation, turn: Turn) -> None:
    """Tie the turn's check-ins to its jobs, where their words leave no doubt.

    A job that has ended already is not tied, however alike the names are. It was only a quick look
    at what the agent is waiting for.
    """
    jobs = jobs_of(here, turn)
    for wait in lifecycle.upcoming(here, turn.agent_id) if jobs else ():
        is_new = wait.turn_id == turn.id and not wait.looks
        if wait.job_id is None and wait.kind == CheckIn.name and is_new:
            wait.job_id = next((job.id for job in reversed(jobs) if _is_about(wait, job)), None)


def jobs_of(here: Conversation, turn: Turn) -> list[Job]:
    return [job for job in here.tx.jobs.started_in(here.id, turn.id) if not job.inline]


def _require_in_range(here: Conversation, agent_id: str, delay: float) -> None:
    shortest, longest = delay_range(here, agent_id)
    if not shortest <= delay <= longest:
        raise Refused(
            f"delay_seconds must be from {shortest:g} to {longest:g} ({say_duration(shortest)} to "
            f"{longest / 3600:g} hours). For any other time, use a schedule (create_schedule)."
        )


def _ended_meanwhile(here: Conversation, turn: Turn, waiting_on: str) -> Job | None:
    """The job whose exit has ended this very wait during the look, and is next in the queue."""
    own = lifecycle.woke(here, turn, WaitStatus.ENDED)
    job = here.find(Job, own.job_id) if own and related(own.waiting_on, waiting_on) else None
    return job if job and any(t.job_id == job.id for t in turn_queue.queued(here)) else None


def _is_about(wait: Wait, job: Job) -> bool:
    if job.id in wait.waiting_on or says_nothing(wait.waiting_on):
        return True
    return job.ended_at is None and names_command(wait.waiting_on, job.command)


def _arm(
    here: Conversation,
    turn: Turn,
    wait: Wait | None,
    waiting_on: str,
    reason: str,
    delay: float,
    *,
    fallback: bool,
) -> Wait:
    due_at = here.now + delay
    if wait is None:
        wait = lifecycle.begin(here, CheckIn.name, Delegation.of(turn), waiting_on, reason, due_at)
    else:
        wait.kind, wait.probe, wait.finding, wait.bad_news = CheckIn.name, {}, None, False
        wait.waiting_on, wait.reason = waiting_on, reason
        wait.operator = wait.operator and turn.operator
        wait.extended_until = max(wait.extended_until or 0, turn.extended_until or 0) or None
        lifecycle.arm(here, wait, due_at, reason)
    wait.fallback, wait.turn_id = fallback, turn.id
    return wait


def _arm_fallback(here: Conversation, turn: Turn, own: Wait | None) -> Wait:
    delay = here.ctx.rules.check_in_backup_delay
    if own:
        return _arm(here, turn, own, own.waiting_on, "", delay, fallback=True)
    running = [job for job in jobs_of(here, turn) if job.ended_at is None]
    job = running[-1] if running else None
    wait = _arm(here, turn, None, _subject(here, turn, job), "", delay, fallback=True)
    wait.job_id, wait.looks = job.id if job else None, int(turn.cause in (Cause.JOB, Cause.WATCH))
    return wait


def _subject(here: Conversation, turn: Turn, job: Job | None) -> str:
    """A name for a fallback. The agent gave none, so it is the job's command or the request."""
    request = here.tx.get(Turn, turn.request_id) if turn.request_id else None
    words = job.command if job else (request or turn).text
    return f"“{wording.shorten(words, 120)}”" if words else "the rest of the work"


def _wait_to_continue(
    here: Conversation, turn: Turn, waiting_on: str, job: Job | None
) -> Wait | None:
    """The wait that this check-in carries on, if it does not begin one."""
    others = [w for w in lifecycle.upcoming(here, turn.agent_id) if w.kind == CheckIn.name]
    own = here.find(Wait, turn.wait_id)
    if own and own.status != WaitStatus.ENDED and (own.turn_id != turn.id or own not in others):
        if turn.cause == Cause.ESTIMATE or identical(own.waiting_on, waiting_on):
            return own
        is_another = any(identical(other.waiting_on, waiting_on) for other in others)
        if related(own.waiting_on, waiting_on) and not is_another:
            return own
    for wait in others:
        if job and wait.job_id:
            if wait.job_id == job.id:
                return wait
        elif turn.requester_id in (wait.requester_id, *followers.of(wait)):
            is_same = related if wait.fallback else identical
            said_twice = wait.turn_id == turn.id and numbered_alike(wait.waiting_on, waiting_on)
            if said_twice or is_same(wait.waiting_on, waiting_on):
                return wait
    return None


def _teammates_wait(here: Conversation, turn: Turn, waiting_on: str) -> Wait | None:
    """Somebody else's check-in on the very same thing, unless this person has work of their own."""
    if turn.cause != Cause.PERSON or says_nothing(waiting_on) or jobs_of(here, turn):
        return None
    armed = (w for w in lifecycle.upcoming(here, turn.agent_id) if w.status == WaitStatus.ARMED)
    same = (w for w in armed if w.kind == CheckIn.name and identical(w.waiting_on, waiting_on))
    return next(same, None)


def _join(here: Conversation, turn: Turn, wait: Wait, delay: float) -> Wait:
    """Follow the wait and bring its look forward. Its words and rights stay its owner's."""
    followers.pass_on(turn, wait)
    why = f"asked by {people.name_of(here.tx, turn.requester_id)}"
    lifecycle.arm(here, wait, min(wait.due_at, here.now + delay), why)
    return wait
