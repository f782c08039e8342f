"""Stop means stop: it needs no model, skips the queue, and beats a re-arm in flight."""

from collections.abc import Sequence

from core import wording
from core.jobs import records
from core.model import asks
from core.model.conversation import Room
from core.turns import outcomes, queue
from core.turns.queue import EVERYTHING
from core.waits import cards, check_ins
from storage.tables import CheckIn, Job


def stop_waits(room: Room, waits: Sequence[CheckIn], by: str) -> str:
    """Stop these waits alone, and return the confirmation."""
    for wait in waits:
        for turn in queue.unfinished(room):
            # The turn that this wait woke could re-arm it under any other name.
            if turn.check_in_id == wait.id:
                turn.stops = [*turn.stops, EVERYTHING]
            elif turn.claims:
                turn.stops = [*turn.stops, *filter(None, [wait.id, wait.waiting_on, wait.job_id])]
            else:
                turn.stops = [*turn.stops, wait.waiting_on]
        check_ins.end(room, wait, f"stopped by {by}")
    backed = {wait.job_id for wait in waits}
    jobs = [job for job in records.running(room) if job.id in backed]
    return f"Stopped checking on {', '.join(map(cards.subject, waits))}." + _leave(room, jobs)


def stop_checking(room: Room, by: str, only_for: str | None = None) -> str:
    """Stop every wait, or every one of a person, with any that a turn is about to arm."""
    waits = [w for w in check_ins.live(room) if only_for in (None, w.requester_id)]
    turns = [t for t in queue.unfinished(room) if only_for in (None, t.requester_id)]
    for wait in waits:
        check_ins.end(room, wait, f"stopped by {by}")
    for turn in turns:
        turn.stops = [*turn.stops, EVERYTHING]
        if turn.cause == "continuing" and turn.status == "queued":
            queue.close(room, turn, "cancelled")
    jobs = [job for job in records.running(room) if only_for in (None, job.requester_id)]
    if waits:
        said = f"Stopped checking on {', '.join(map(cards.subject, waits))}."
    elif turns:
        said = "Stopped checking. The reply in progress will set no check-in."
    else:
        said = "Stopped: there was nothing left to check on here."
    return said + _leave(room, jobs)


def forbid(room: Room, subject: str) -> None:
    """Keep turns in flight from arming a check-in on something that has none yet."""
    for turn in queue.unfinished(room):
        turn.stops = [*turn.stops, subject]


def halt(room: Room, by: str) -> str:
    """Stop the running turn as well as every wait, and return the confirmation."""
    cut_short = False
    for turn in queue.unfinished(room):
        if turn.claims or turn.cause in ("nudge", "handoff"):
            cut_short = True
            outcomes.cancel(room, turn)
    asks.lapse_all(room, "Stopped.")
    if cut_short and not check_ins.live(room):
        stop_checking(room, by)
        return "Stopped the reply." + _leave(room, records.running(room))
    return ("Stopped the reply. " if cut_short else "") + stop_checking(room, by)


def _leave(room: Room, jobs: Sequence[Job]) -> str:
    notes = ""
    for job in jobs:
        job.unwatched = True
        how = room.hint(f"checkin kill {job.id}")
        notes += f"\n\nThe job {wording.code(job.command)} keeps running. To kill it, say {how}."
    return notes
