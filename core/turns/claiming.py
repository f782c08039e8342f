"""Starting the next turn. This is the one place that decides whether a room is busy."""

from sqlmodel import col, select

from core.jobs import records
from core.model import asks
from core.model.context import Context
from core.model.conversation import Room
from core.schedules import timetable
from core.turns import outcomes, queue
from core.waits import cards, check_ins, limits
from storage.tables import Node, Schedule, Turn
from storage.transaction import Transaction, fixed

_MOST_CLAIMS = 10  # so that a turn which itself brings the service down cannot do so for ever


def claim(room: Room, *, people_only: bool = False) -> Turn | None:
    if queue.running(room.tx, room.id):
        return None
    for turn in queue.queued(room.tx, room.id):
        if people_only and turn.cause != "person":
            return None
        if turn.status != "queued":
            continue
        if turn.claims >= _MOST_CLAIMS:
            outcomes.fail(room, turn, "The service went down during every try at this turn.")
        elif turn.claims or turn.cause == "person" or _admit(room, turn):
            _start(room, turn)
            return turn
    return None


def requeue_orphans(ctx: Context, tx: Transaction) -> None:
    """Give the turns of nodes that are gone back to the queue."""
    orphaned = select(Turn).where(
        Turn.status == fixed("running"),
        Turn.node != ctx.node,
        col(Turn.node).not_in(select(Node.id)),
    )
    for conversation_id in sorted(turn.conversation_id for turn in tx.all(orphaned)):
        conversation = tx.lock(conversation_id)
        turn = tx.first(orphaned.where(Turn.conversation_id == conversation_id))
        if conversation and turn:
            room = Room(ctx, tx, conversation)
            turn.status = "queued"
            queue.announce(room, turn)
            for asked in asks.of_turn(room, turn):
                if asked.status == "open" and not asked.call:
                    asks.lapse(room, asked, "This has lapsed: Checkback restarted.")


def _start(room: Room, turn: Turn) -> None:
    turn.status = "running"
    turn.claims += 1
    turn.node = room.ctx.node
    turn.started_at = turn.started_at or room.now
    turn.operator = turn.operator and room.is_operator(turn.requester_id)
    queue.announce(room, turn)
    queue.announce_start(room, turn)
    wait = check_ins.find(room, turn.check_in_id)
    # A turn that a crash cut off may have re-armed its wait, whose next look is another turn's.
    taken = [t.check_in_id for t in queue.queued(room.tx, room.id)] if turn.claims > 1 else []
    if wait and wait.status == "queued" and wait.id not in taken:
        wait.looks += 1
        check_ins.move(room, wait, "looking", f"turn {turn.id}")
    if turn.cause == "job" and (job := records.find(room, turn.job_id)):
        records.end_backstops(room, job)


def _admit(room: Room, turn: Turn) -> bool:
    """Whether a turn that no person started may run now. If not, it is dealt with here."""
    wait = check_ins.find(room, turn.check_in_id)
    if turn.cause == "check_in" and wait and room.conversation.awaiting_answer:
        queue.close(room, turn, "cancelled")
        check_ins.move(room, wait, "put_off", "a question is unanswered")
        return False
    if limits.turns_left(room) <= 0:
        queue.close(room, turn, "cancelled")
        _meet_limit(room, turn)
        return False
    room.conversation.automatic_turns += 1
    return True


def _meet_limit(room: Room, turn: Turn) -> None:
    wait = check_ins.find(room, turn.check_in_id)
    reached = f"but I have reached {limits.turn_limit(room)}. Send a message to carry on."
    if turn.cause in ("estimate", "nudge"):
        return
    if turn.cause in ("job", "watch"):
        if wait:
            check_ins.end(room, wait, "the watch ended")
        if job := records.find(room, turn.job_id):
            records.end_backstops(room, job)
        outcomes.post_news(room, turn, ping=True)
    elif wait:
        check_ins.move(room, wait, "held", "the turn limit")
        text = f"The check-in on {cards.subject(wait)} was due, {reached}"
        limits.notify(room, turn.requester_id, text)
    elif turn.schedule_id and (schedule := room.tx.get(Schedule, turn.schedule_id)):
        timetable.hold(room, schedule)
        text = f"The scheduled work {timetable.subject(schedule)} was due, {reached}"
        limits.notify(room, turn.requester_id, text)
    else:
        limits.notify(room, turn.requester_id, f"There is more to do, {reached}")
