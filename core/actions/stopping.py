"""Stop means stop: it needs no model, skips the queue, and beats a re-arm in flight."""

from collections.abc import Sequence

from core import wording
from core.actions import budgets, queued_messages, turn_endings
from core.actions.common import confirm, subjects
from core.actions.waits import require_open
from core.jobs.reports import kill_button
from core.model import asks, audit, turn_queue
from core.model.actor import Actor
from core.model.conversation import Conversation
from core.parsing.stops import is_checking
from core.schedules import lifecycle as schedules
from core.schedules import words
from core.waits import cards
from core.waits import lifecycle as waits
from storage.states import Cause, EndReason, Stopped
from storage.tables import Job, Schedule, Turn, Wait

_EVERYTHING = Stopped(everything=True)
_MOST_SEARCHED = 1000
_MOST_NAMED = 5


def cancel_wait(here: Conversation, actor: Actor, wait: Wait) -> str:
    """Stop this one wait. Anybody who is let in may do so."""
    require_open(wait)
    by_name = Stopped(subjects=(wait.waiting_on,))
    for turn in turn_queue.unfinished(here):
        if turn.wait_id == wait.id:  # it could re-arm the wait under any other name
            turn.stopped |= _EVERYTHING
        elif turn.claims:
            turn.stopped |= by_name | Stopped(ids=tuple(filter(None, [wait.id, wait.job_id])))
        else:
            turn.stopped |= by_name
    _end_wait(here, actor, wait)
    _end_look(here, [wait])
    jobs = [job for job in here.tx.jobs.running_in(here.id) if job.id == wait.job_id]
    said = f"Stopped checking on {cards.subject(wait)}.{_leave_running(jobs)}"
    return confirm(here, actor, said, list(map(kill_button, jobs)))


def stop_checking(
    here: Conversation, actor: Actor, *, own_only: bool = False, hint: str = ""
) -> str:
    """Stop every wait, with any that a turn is about to arm. `hint` is said if there is none."""
    return _stop(here, actor, actor.person_id if own_only else None, "", hint)


def stop_reply(here: Conversation, actor: Actor) -> str:
    """Stop the running turn as well as every wait."""
    turns = turn_queue.unfinished(here)
    cut_short = [
        turn for turn in turns if turn.claims or turn.cause in (Cause.NUDGE, Cause.HANDOFF)
    ]
    for turn in cut_short:
        turn_endings.cancel(here, turn)
    if cut_short:
        audit.record(here, actor, "stop", "the reply in progress")
    asks.lapse_all(here, "Stopped.")
    said = "Stopped the reply. " if cut_short else ""
    return _stop(here, actor, None, f"{said}{_drop_held(here, actor)}".strip(), "")


def _drop_held(here: Conversation, actor: Actor) -> str:
    """Cancel the actor's requests that a budget holds, or they would run at midnight anyway."""
    theirs = (turn for turn in turn_queue.queued(here) if turn.requester_id == actor.person_id)
    held = [turn for turn in theirs if budgets.is_holding(here, turn) and not turn.wait_id]
    for turn in held:
        queued_messages.cancel(here, actor, turn)
    requests = wording.counted(len(held), "request")
    return f"Stopped {requests} that the budget had held back." if held else ""


def forbid(here: Conversation, subject: str) -> None:
    """Keep turns in flight from arming anything on a subject that has no wait yet."""
    for turn in turn_queue.unfinished(here):
        turn.stopped |= Stopped(subjects=(subject,))


def cancel_checks(here: Conversation, actor: Actor, checks: Sequence[Schedule]) -> str:
    """Cancel scheduled work that only checks. As with a wait, anybody who is let in may."""
    for check in checks:
        _end_check(here, actor, check)
        forbid(here, check.text)
    return confirm(here, actor, f"Stopped the scheduled work {words.subjects(checks)}.")


def scheduled_checks(here: Conversation) -> list[Schedule]:
    return [work for work in _scheduled_work(here) if _is_a_check(here, work)]


def is_idle(here: Conversation) -> bool:
    return not (waits.open_waits(here) or turn_queue.unfinished(here) or scheduled_checks(here))


def _stop(here: Conversation, actor: Actor, only_for: str | None, said: str, hint: str) -> str:
    ended = [wait for wait in waits.open_waits(here) if only_for in (None, wait.requester_id)]
    turns = [turn for turn in turn_queue.unfinished(here) if only_for in (None, turn.requester_id)]
    work = [s for s in _scheduled_work(here) if only_for in (None, s.requester_id)]
    checks = [schedule for schedule in work if _is_a_check(here, schedule)]
    for wait in ended:
        _end_wait(here, actor, wait)
    _end_look(here, ended)
    for schedule in checks:
        _end_check(here, actor, schedule)
    for turn in turns:
        turn.stopped |= _EVERYTHING
    turn_queue.withdraw(here, lambda turn: turn.cause == Cause.CONTINUING and turn in turns)

    left = [schedule for schedule in work if schedules.is_open(schedule)][:_MOST_NAMED]
    if ended or checks:
        said = f"{said} Stopped checking on {subjects(ended, checks)}.".strip()
    elif turns and not said:
        said = "Stopped checking. The reply in progress will set no check-in."
    elif not said:
        verdict = "Nothing was stopped" if left else "Stopped"
        said = f"{verdict}: there was nothing left to check on here.{hint}"
    if left:
        said += f"\n\nThis scheduled work goes on until it is cancelled: {words.subjects(left)}."
    jobs = [job for job in here.tx.jobs.running_in(here.id) if only_for in (None, job.requester_id)]
    buttons = [*map(words.cancel_button, left), *map(kill_button, jobs[:_MOST_NAMED])]
    return confirm(here, actor, said + _leave_running(jobs), buttons)


def _end_wait(here: Conversation, actor: Actor, wait: Wait) -> None:
    waits.end(here, wait, EndReason.STOPPED, f"stopped by {actor.name}")
    audit.record(here, actor, "stop", wait.waiting_on, wait.id)


def _end_check(here: Conversation, actor: Actor, check: Schedule) -> None:
    schedules.cancel(here, check, EndReason.STOPPED, f"stopped by {actor.name}")
    audit.record(here, actor, "stop", check.text, check.id)


def _end_look(here: Conversation, stopped: Sequence[Wait]) -> None:
    """Cancel the running turn if a stopped wait woke it and nobody has steered it since."""
    turn = turn_queue.running(here)
    if turn and not turn.steered and turn.wait_id in [wait.id for wait in stopped]:
        turn_endings.cancel(here, turn)


def _scheduled_work(here: Conversation) -> list[Schedule]:
    found = here.tx.schedules.open_in(here.id, _MOST_SEARCHED)
    return [s for s in found if s.kind == "work"] + schedules.not_begun(here)


def _is_a_check(here: Conversation, work: Schedule) -> bool:
    """Whether scheduled work stands in for a check-in: its text says so, or a look set it up."""
    origin = here.tx.get(Turn, work.turn_id) if work.turn_id else None
    return is_checking(work.text) or bool(origin and origin.wait_id)


def _leave_running(jobs: Sequence[Job]) -> str:
    """Mark the jobs so that their exits arm nothing new, and say that they go on."""
    for job in jobs:
        job.unwatched = True
    return "".join(
        f"\n\nThe job {wording.command(job.command, job.remote)} keeps running." for job in jobs
    )
