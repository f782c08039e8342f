"""Telling a thread that its agent has reached the limit of check-ins."""

from core.model import followers, limits, turn_queue
from core.model.conversation import Conversation, Trouble
from core.waits import lifecycle as waits
from storage.states import Cause, PauseReason
from storage.tables import Job, Turn


def tell(here: Conversation, turn: Turn, *, has_pinged: bool) -> None:
    """Post the notice with Keep waiting. `has_pinged` means that the turn's reply did so.

    If a job's exit is still to be reported, nobody has to act, and the exit is the one ping.
    """
    following = followers.to_ask(here, turn)
    reached = f"⏸ I have reached {limits.check_in_limit(here, turn.agent_id)}."
    if _exit_will_be_reported(here, turn):
        # It is not `Trouble.LIMIT`, so that another wait which stops at the limit still pings.
        here.ping_once(Trouble.LIMIT_BEFORE_EXIT, *following)
        text = (
            f"{reached} I will still tell you when the job ends. To have me look in the meantime, "
            "press Keep waiting or send a message."
        )
        limits.notify(here, turn, text, [])
    else:
        untold = here.ping_once(Trouble.LIMIT, *following)
        limits.notify(here, turn, f"{reached} {limits.HOW_TO_GO_ON}", [] if has_pinged else untold)


def _exit_will_be_reported(here: Conversation, turn: Turn) -> bool:
    """Whether the check-in that the limit has stopped is about a job whose exit is yet to ping."""
    paused = (w for w in waits.open_waits(here) if w.pause_reason == PauseReason.CHECK_IN_LIMIT)
    if stopped := next((wait for wait in paused if wait.turn_id == turn.id), None):
        job = here.find(Job, stopped.job_id)
        return job is not None and job.ended_at is None
    # The job may have ended during the last look, and then its exit is in the queue.
    return any(t.cause == Cause.JOB and t.job_id == turn.job_id for t in turn_queue.queued(here))
