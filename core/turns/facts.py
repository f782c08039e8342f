"""Gathering the facts that a reply's outcome is decided from."""

import re
from collections.abc import Sequence

from core.actions import allowances, check_ins, news, questions
from core.model import agents, limits, turn_queue
from core.model.conversation import Conversation
from core.parsing.promises import mentions_reminder, promises_follow_up
from core.parsing.replies import Reply, State
from core.parsing.subjects import numbered_apart, overlap, related
from core.turns.outcome import Facts, Own
from core.waits import lifecycle as waits
from core.waits.kind import kind_of
from storage.states import Cause, EndReason, WaitStatus
from storage.tables import Schedule, Turn, Wait

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


def gather(here: Conversation, turn: Turn, reply: Reply, *, was_allowed: bool) -> Facts:
    own = here.find(Wait, turn.wait_id)
    woken = turn.cause != Cause.PERSON and bool(turn.wait_id or turn.job_id)
    made = here.tx.schedules.made_in(here.id, turn.id)
    if own and own.status == WaitStatus.LOOKING:
        followed_up = bool(heir(here, turn, own, reply) or scheduled_instead(made, own))
    else:
        followed_up = _is_followed_up(here, turn, made, woken=woken)
    continuing = reply.state == State.CONTINUING
    steps = here.tx.steps.of_turn(turn.id)
    has_asked = any(step.tool == "ask_questions" for step in steps)
    return Facts(
        state=reply.state,
        promises=_promises(reply, made),
        woken=woken,
        bad_news=news.is_bad(here, turn),
        own=_become_of(own),
        followed_up=followed_up,
        asked=has_asked and bool(questions.open_for(here, turn.agent_id)),
        steered=turn.steered,
        armed=any(wait.turn_id == turn.id for wait in waits.upcoming(here, turn.agent_id)),
        unanswered=not turn.job_id and bool(allowances.unanswered(here, turn)),
        ran_something=was_allowed,
        read_something=any(not step.failed and "check_in" not in step.tool for step in steps),
        reported=turn.reported,
        stopped=turn.stopped.everything
        if continuing
        else not check_ins.may_fall_back(turn, reply.text),
        can_arm=agents.agent(here, turn.agent_id).has(check_ins.TOOL),
        check_ins_left=limits.check_ins_left(here, turn) > 0,
    )


def heir(here: Conversation, turn: Turn, own: Wait, reply: Reply) -> Wait | None:
    """The wait that carries this one on under another name.

    If the reply still speaks of this one, a wait with no word in common, or with another number,
    is about something else.
    """
    armed = [wait for wait in waits.upcoming(here, turn.agent_id) if wait.turn_id == turn.id]
    same = [wait for wait in armed if related(wait.waiting_on, own.waiting_on)]
    new = [wait for wait in armed if wait.created_at >= (turn.started_at or 0)]
    alike = [wait for wait in new if overlap(wait.waiting_on, own.waiting_on)]
    if own.finding is None and related(own.waiting_on, reply.text):
        alike, new = [w for w in alike if not numbered_apart(w.waiting_on, own.waiting_on)], []
    return next(iter(same + alike + new), None)


def scheduled_instead(made: Sequence[Schedule], own: Wait) -> Schedule | None:
    return next((s for s in made if s.kind == "work" and related(own.waiting_on, s.text)), None)


def _become_of(own: Wait | None) -> Own:
    if own is None:
        return Own.NONE
    if own.status == WaitStatus.ENDED:
        return Own.CANCELLED if own.end_reason == EndReason.CANCELLED_BY_AGENT else Own.ENDED
    if own.status != WaitStatus.LOOKING:
        return Own.REARMED
    return Own.UNSETTLED if own.finding is None else Own.FOUND


def _is_followed_up(
    here: Conversation, turn: Turn, made: Sequence[Schedule], *, woken: bool
) -> bool:
    upcoming = [
        wait
        for wait in waits.upcoming(here, turn.agent_id)
        if wait.turn_id == turn.id or kind_of(here, wait).wakes_agent
    ]
    if woken:  # then only a wait that stems from the same request counts
        upcoming = [w for w in upcoming if w.turn_id == turn.id or _same_request(w, turn)]
    if upcoming or any(schedule.kind == "work" for schedule in made):
        return True
    started = {job.id for job in here.tx.jobs.started_in(here.id, turn.id)}
    return any(t.cause == Cause.JOB and t.job_id in started for t in turn_queue.queued(here))


def _same_request(wait: Wait, turn: Turn) -> bool:
    return wait.request_id is not None and wait.request_id == turn.request_id


def _promises(reply: Reply, made: Sequence[Schedule]) -> bool:
    """A reminder keeps the promise of the sentences about it, and of no others."""
    waiting = reply.state == State.WAITING
    if not made:
        return waiting or reply.promises
    rest = [
        sentence
        for sentence in _SENTENCE_END.split(reply.text)
        if not mentions_reminder(sentence) and not any(overlap(sentence, s.text) for s in made)
    ]
    return promises_follow_up(" ".join(rest)) or (waiting and any(" " in s.strip() for s in rest))
