"""Expecting a report from work that runs elsewhere, and taking one."""

from uuid import uuid4

from core.actions import members
from core.actions.common import acted, require_not_stopped
from core.actions.waits import announce, would_repeat
from core.errors import NotFound, Refused
from core.model import agents, audit
from core.model.actor import Actor, ActorKind
from core.model.context import Context
from core.model.conversation import Conversation
from core.parsing.durations import say_duration
from core.parsing.expectations import Expectation
from core.parsing.subjects import identical
from core.waits import lifecycle
from core.waits.callback import Callback, Report
from core.waits.heartbeat import Heartbeat, grace_for
from core.waits.kind import kind_of
from storage.states import EndReason, WaitStatus
from storage.tables import CallbackRow, Wait

_LOCAL_ONLY = (
    "Other machines cannot reach it: Checkback listens on loopback. An operator can set "
    "CHECKBACK_PUBLIC_URL or CHECKBACK_HOST."
)

_DEADLINE = 86400.0
_LONGEST = 366 * 86400.0
_SHORTEST_INTERVAL = {True: 1.0, False: 60.0}  # by whether an operator asks


def expect(here: Conversation, actor: Actor, asked: Expectation) -> tuple[Wait, str]:
    """Make a callback, and return it with its URL. Asking again gives the same one."""
    _require_possible(actor, asked)
    require_not_stopped(actor, asked.subject)
    acted(here, actor)
    wait = _repeated_wait(here, actor, asked) or _begin(here, actor, asked)
    return wait, here.ctx.listener.callback_url(here.tx.callbacks.of(wait).key)


def url_warning(ctx: Context) -> str | None:
    """Why other machines cannot reach a callback's URL, if they cannot."""
    return _LOCAL_ONLY if ctx.listener.local_only else None


def take_report(here: Conversation, row: CallbackRow, report: Report) -> None:
    """Act on a report.

    A repeat of the last report is accepted and does nothing, since its sender may have missed the
    answer.
    """
    wait = here.tx.callbacks.wait_of(row)
    if here.was_removed(wait.requester_id):
        members.end_work(here, wait.requester_id)
        return
    kind = kind_of(here, wait)
    if isinstance(kind, Callback) and wait.finding is None:
        if wait.status == WaitStatus.ENDED:
            raise NotFound("This callback was cancelled.")
        kind.take(report)
    elif row.overdue and wait.end_reason != EndReason.STOPPED:
        Callback(here, wait).take_late(report)


def _require_possible(actor: Actor, asked: Expectation) -> None:
    if asked.every is None and asked.grace is not None:
        raise Refused("Only a heartbeat has a grace time. Say how often it reports.")
    if asked.every is not None and asked.deadline is not None:
        raise Refused("A heartbeat has no deadline: it goes on until it is cancelled.")
    if max(asked.every or 0, asked.grace or 0, asked.deadline or 0) > _LONGEST:
        raise Refused("A report can be expected within a year at the most.")
    shortest = _SHORTEST_INTERVAL[actor.operator]
    if asked.every is not None and asked.every < shortest:
        raise Refused(f"Your heartbeat can be due every {say_duration(shortest)} at the most.")


def _repeated_wait(here: Conversation, actor: Actor, asked: Expectation) -> Wait | None:
    """The open wait that this request repeats, if any.

    A program never gets one. It may be one of many runs at once, and each needs its own URL.
    """
    for wait in lifecycle.open_waits(here) if actor.kind != ActorKind.PROGRAM else ():
        kind = kind_of(here, wait)
        if (
            isinstance(kind, Callback)
            and would_repeat(actor, wait)
            and identical(wait.waiting_on, asked.subject)
            and (kind.row.every, kind.row.grace) == (asked.every, asked.grace)
        ):
            if asked.deadline and wait.finding is None:
                lifecycle.move_deadline(here, wait, here.now + asked.deadline)
            return wait
    return None


def _begin(here: Conversation, actor: Actor, asked: Expectation) -> Wait:
    if asked.every:
        kind, pace = Heartbeat.name, f"every {say_duration(asked.every)}"
        within = asked.every + grace_for(asked.every, asked.grace)
        promise = "I will tell you if a report is missed or fails."
    else:
        kind, pace, within = Callback.name, "", asked.deadline or _DEADLINE
        promise = "I will tell you when it reports, or if it does not."
    delegation = actor.delegate(agents.lead(here))
    wait = lifecycle.begin(here, kind, delegation, asked.subject, pace, here.now + within)
    here.tx.add(
        CallbackRow(
            wait_id=wait.id,
            conversation_id=here.id,
            key=str(uuid4()),
            every=asked.every,
            grace=asked.grace,
        )
    )
    audit.record(here, actor, "expect", asked.subject, wait.id)
    announce(here, actor, wait, promise)
    return wait
