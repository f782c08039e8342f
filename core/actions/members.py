"""Ending the waits and schedules of a person who is no longer let in."""

from core import wording
from core.actions import following
from core.actions.common import subjects
from core.model import followers, people, turn_queue
from core.model.context import Context
from core.model.conversation import Conversation, lock
from core.model.pings import PingReason
from core.schedules import lifecycle as schedules
from core.waits import lifecycle as waits
from storage.states import EndReason, Stopped
from storage.transaction import Transaction


def end_work_everywhere(ctx: Context, tx: Transaction, person_id: str) -> None:
    for conversation_id in tx.conversations.with_work_for(person_id):
        end_work(lock(ctx, tx, conversation_id), person_id)


def end_work(here: Conversation, person_id: str) -> None:
    """End what the person asked for here. Their jobs run on, and the exits are still posted."""
    reason, why = EndReason.REQUESTER_REMOVED, "whoever asked is no longer let in"
    scheduled = here.tx.schedules.open_in(here.id)
    ended = [wait for wait in waits.open_waits(here) if wait.requester_id == person_id]
    cancelled = [schedule for schedule in scheduled if schedule.requester_id == person_id]
    for wait in ended:
        waits.end(here, wait, reason, why)
    for schedule in cancelled:
        schedules.cancel(here, schedule, reason, why)
    for shared in (waits.open_waits(here), filter(schedules.is_open, scheduled)):
        for row in shared:
            following.drop(here, row, person_id)
    for turn in turn_queue.unfinished(here):
        if turn.requester_id == person_id:
            turn.stopped |= Stopped(everything=True)
    rows: list[followers.Followed] = [*ended, *cancelled]
    if names := subjects(ended, cancelled):
        name = wording.escape(people.name_of(here.tx, person_id))
        here.notice(
            f"Stopped {wording.shorten(names, 1500)}, since {name} is no longer let in.",
            ping=[who for each in rows for who in followers.to_ping(here, each)],
            reason=PingReason.OTHER,
        )
