"""The end of a turn, however it ends. No wait that it was seeing to may go quiet."""

from core import wording
from core.jobs import records
from core.model import agents, asks
from core.model.conversation import Room
from core.ports.bridge import Button
from core.turns import queue
from core.waits import cards, check_ins
from storage.tables import CheckIn, Turn, TurnStatus


def close(room: Room, turn: Turn, status: TurnStatus) -> None:
    queue.close(room, turn, status)
    for asked in asks.open_asks(room):
        if asked.turn_id == turn.id:
            asks.lapse(room, asked, "This has lapsed: the turn has ended.")
    room.edit(turn.progress_number, deleted=True, buttons=())
    clear_stuck(room, turn)
    for job in records.started_in(room, turn.id):
        for wait in records.backstops(room, job):
            wait.job_id = job.id
    if status == "failed":  # nobody is there to answer them
        for waiting in queue.queued(room.tx, room.id):
            if waiting.cause == "nudge":
                queue.close(room, waiting, "cancelled")


def clear_stuck(room: Room, turn: Turn) -> None:
    if turn.stuck_number and room.conversation.possibly_stuck:
        room.edit(turn.stuck_number, buttons=())
        room.conversation.possibly_stuck = False
        room.changed()


def cancel(room: Room, turn: Turn) -> None:
    close(room, turn, "cancelled")
    room.emit("cancelled", turn_id=turn.id, agent_id=turn.agent_id)
    post_news(room, turn, ping=False)


def fail(room: Room, turn: Turn, why: str) -> None:
    why = wording.shorten(room.ctx.secrets.redact(why), 500)
    close(room, turn, "failed")
    room.emit("error", turn_id=turn.id, agent_id=turn.agent_id, error=why)
    if turn.cause in ("estimate", "nudge"):
        return  # the backup stands, and nobody is waiting for this reply
    wait = looking(room, turn)
    unwanted = turn.check_in_id is not None and wait is None and bool(turn.stops)
    if wait:
        check_ins.end(room, wait, f"the agent failed: {why}")
    pinged = post_news(room, turn, ping=True)
    doing = f"check on {cards.subject(wait)}" if wait else "answer"
    room.post(
        "notice",
        f"⚠️ I could not {doing}: {wording.escape(why)}\n\n"
        f"Press Retry, or say {room.hint('checkin retry')}.",
        ping=[] if pinged or unwanted else [turn.requester_id],
        buttons=[Button("Retry", f"retry:{turn.id}")],
        turn_id=turn.id,
        state="failed",
    )
    show_cards(room)


def looking(room: Room, turn: Turn) -> CheckIn | None:
    """The wait that woke this turn, while nothing has re-armed or ended it."""
    wait = check_ins.find(room, turn.check_in_id)
    return wait if wait and wait.status == "looking" else None


def post_news(room: Room, turn: Turn, *, ping: bool) -> bool:
    """Post the exit or the finding that woke this turn, if one did, without the agent."""
    if turn.cause == "job" and (job := records.find(room, turn.job_id)):
        records.post_exit(room, job, ping=ping)
    elif turn.cause == "watch":
        room.post(
            "reply",
            f"{'❌' if turn.bad_news else '✅'} {wording.escape(turn.text)}",
            ping=[turn.requester_id] if ping else [],
            **agents.byline(room, turn.agent_id),
        )
    else:
        return False
    return True


def show_cards(room: Room) -> None:
    for wait in check_ins.listed(room.tx, room.id):
        if wait.card_number is None:
            cards.post(room, wait)
