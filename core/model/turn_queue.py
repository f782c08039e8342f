"""A conversation's queue of turns, and their lifecycle. One runs at a time; people come first."""

from collections.abc import Callable, Sequence

from core.model.actor import Delegation
from core.model.conversation import Conversation
from core.model.lifecycle import Lifecycle
from storage.states import Cause, Stopped
from storage.states import TurnStatus as Status
from storage.tables import StoredFile, Turn

LIFECYCLE = Lifecycle(
    "turn",
    {
        Status.QUEUED: {
            Status.RUNNING,
            Status.CANCELLED,
            Status.FAILED,
            Status.STEERED,
            Status.NOTED,
        },
        Status.RUNNING: {Status.DONE, Status.FAILED, Status.CANCELLED, Status.QUEUED},
        Status.FAILED: {Status.QUEUED},
    },
)

_RANK = {Cause.PERSON: 0, Cause.NUDGE: 1, Cause.JOB: 1, Cause.WATCH: 1, Cause.CHECK_IN: 3}
_ORDINARY_RANK = 2


def enqueue(
    here: Conversation,
    cause: Cause,
    delegation: Delegation,
    *,
    text: str = "",
    files: Sequence[StoredFile] = (),
    message_number: int | None = None,
    wait_id: str | None = None,
    job_id: str | None = None,
    schedule_id: str | None = None,
    due_at: float | None = None,
    bad_news: bool = False,
    steer: bool = False,
    stopped: Stopped | None = None,
) -> Turn:
    turn = Turn(
        conversation_id=here.id,
        cause=cause,
        agent_id=delegation.agent_id,
        requester_id=delegation.requester_id,
        operator=delegation.operator,
        followers=delegation.followers,
        request_id=delegation.request_id,
        extended_until=delegation.extended_until,
        text=text,
        files=list(files),
        message_number=message_number,
        wait_id=wait_id,
        job_id=job_id,
        schedule_id=schedule_id,
        due_at=due_at,
        bad_news=bad_news,
        steer=steer,
        stopped=stopped or Stopped(),
        created_at=here.now,
    )
    here.tx.turns.add(turn)
    if cause in (Cause.PERSON, Cause.SCHEDULE):
        turn.request_id = turn.id
    announce(here, turn)
    return turn


def queued(here: Conversation) -> list[Turn]:
    """In the order in which they will run. One that a crash cut off goes first."""
    turns = here.tx.turns.queued_in(here.id)
    return sorted(turns, key=_place_in_queue)


def queued_messages(here: Conversation) -> list[Turn]:
    """One turn for each waiting message: the first, if it goes to several agents."""
    return [turns[0] for turns in queued_by_message(here)]


def queued_by_message(here: Conversation) -> list[list[Turn]]:
    found: dict[int, list[Turn]] = {}
    for turn in queued(here):
        if turn.cause == Cause.PERSON and not turn.claims:
            found.setdefault(turn.message_number or -turn.id, []).append(turn)
    return list(found.values())


def queued_with(here: Conversation, turn: Turn) -> list[Turn]:
    """This waiting turn, and those of the other agents that its message waits for."""
    return next(turns for turns in queued_by_message(here) if turn in turns)


def heard_by(here: Conversation, turn: Turn) -> list[str]:
    """The agents that this turn's message has reached already."""
    turns = here.tx.turns.of_message(here.id, turn.message_number or 0)
    return [other.agent_id for other in turns if other.claims or other.status == Status.STEERED]


def hold(turn: Turn) -> None:
    """Mark a queued turn as held by a budget. Its due time will later show how late it is."""
    turn.due_at = turn.created_at


def was_held(turn: Turn) -> bool:
    return turn.due_at is not None and turn.cause not in (Cause.CHECK_IN, Cause.SCHEDULE)


def running(here: Conversation) -> Turn | None:
    return here.tx.turns.running_in(here.id)


def unfinished(here: Conversation) -> list[Turn]:
    return [*filter(None, [running(here)]), *queued(here)]


def start(here: Conversation, turn: Turn) -> None:
    if turn.cause == Cause.PERSON and not turn.claims and _waited_for_a_reply(here, turn):
        here.move_to_end(turn.message_number)
    here.tx.turns.make_way_for(turn)
    turn.claims += 1
    turn.node = here.ctx.node
    turn.started_at = turn.started_at or here.now
    _move(here, turn, Status.RUNNING)
    announce_start(here, turn)


def requeue(here: Conversation, turn: Turn) -> None:
    turn.ended_at = None
    _move(here, turn, Status.QUEUED)


def close(here: Conversation, turn: Turn, status: Status) -> None:
    turn.ended_at = here.now
    _move(here, turn, status)
    here.ctx.metrics.turn_ended(here.tx, turn)


def withdraw(here: Conversation, is_needless: Callable[[Turn], bool]) -> None:
    for turn in filter(is_needless, queued(here)):
        close(here, turn, Status.CANCELLED)


def announce(here: Conversation, turn: Turn) -> None:
    if turn.status == Status.QUEUED or here.tx.turns.queued_in(here.id):
        here.tx.signal("queue", here.id)
    here.tx.signal("turn", str(turn.id))
    here.emit("chat.turn.changed", turn_id=turn.id, agent_id=turn.agent_id, status=turn.status)


def announce_start(here: Conversation, turn: Turn) -> None:
    """Sent before every try, so a client drops whatever it has streamed of an earlier one."""
    if turn.cause != Cause.ESTIMATE:
        here.emit("message_start", turn_id=turn.id, agent_id=turn.agent_id, cause=turn.cause)


def _place_in_queue(turn: Turn) -> tuple[bool, int, int, int]:
    """An agent that an edit has added to a message keeps that message's place."""
    written = (turn.message_number or 0) if turn.cause == Cause.PERSON else 0
    return not turn.claims, _RANK.get(turn.cause, _ORDINARY_RANK), written, turn.id


def _waited_for_a_reply(here: Conversation, turn: Turn) -> bool:
    number = turn.message_number or here.row.last_message
    return (
        number < here.row.last_message
        and here.tx.messages.has_any_from_a_turn(here.id, number)
        and not heard_by(here, turn)
    )


def _move(here: Conversation, turn: Turn, status: Status) -> None:
    LIFECYCLE.require(turn.status, status)
    turn.status = status
    announce(here, turn)
