"""The turn in progress, and the messages that wait behind it."""

from collections.abc import Sequence

from sqlmodel import col, select

from core.api import events, waits
from core.api.forms import Form, Outcome, Words
from core.api.operations import owner_in, reads_room, writes_room
from core.errors import NotFound
from core.inbound import messages
from core.inbound.commands import turns as commands
from core.model import asks, people
from core.model.conversation import Room
from core.model.views import Moment, ToolView, View
from core.turns import queue
from core.waits import stopping
from storage.tables import Event, Turn

_STREAMED = ("content_delta", "thinking_delta", "tool_start", "tool_result")


class AskView(View):
    id: str
    kind: str
    text: str
    options: list[str]
    turn_id: int | None
    message_id: int
    expires_at: Moment


class QueuedView(View):
    turn_id: int
    message_id: int | None
    agent_id: str
    requester_id: str
    text: str
    steer: bool


class RunningView(View):
    id: int
    agent_id: str
    cause: str
    started_at: Moment
    text: str
    thinking: str
    tools: list[ToolView]


class Queue(View):
    queue: list[QueuedView]


class Snapshot(Queue):
    seq: int
    turn: RunningView | None
    asks: list[AskView]


class QueuedChange(Form):
    text: Words


@reads_room
def snapshot(room: Room) -> Snapshot:
    """Show the running turn as it stood at the event `seq`, with open asks and the queue."""
    seq = events.latest_seq(room.tx)
    turn = queue.running(room.tx, room.id)
    return Snapshot(
        seq=seq,
        turn=_replay(room, turn, seq) if turn and turn.cause != "estimate" else None,
        asks=[
            AskView(**asked.model_dump(), message_id=asked.message_number)
            for asked in asks.open_asks(room)
        ],
        queue=_queued(room),
    )


@writes_room
def halt(room: Room) -> Outcome:
    """Stop the running turn and every check-in."""
    return waits.confirm(room, stopping.halt(room, people.OWNER.name))


@reads_room
def list_queue(room: Room) -> Queue:
    """List the messages that wait for their turn."""
    return Queue(queue=_queued(room))


@writes_room
def edit_queued(room: Room, turn_id: str, asked: QueuedChange) -> Queue:
    """Change a message of the owner's that is still waiting."""
    caller = owner_in(room)
    messages.require_size(caller, asked.text)
    commands.edit_queued(caller, _waiting(room, turn_id), asked.text)
    return Queue(queue=_queued(room))


@writes_room
def cancel_queued(room: Room, turn_id: str) -> Queue:
    """Cancel a message that is still waiting."""
    commands.cancel_queued(owner_in(room), _waiting(room, turn_id))
    return Queue(queue=_queued(room))


def _waiting(room: Room, turn_id: str) -> Turn:
    for turn in commands.queued_messages(room):
        if str(turn.id) == turn_id:
            return turn
    raise NotFound(f"No message {turn_id} is waiting. It may have been sent already.")


def _queued(room: Room) -> list[QueuedView]:
    return [
        QueuedView(
            turn_id=turn.id,
            message_id=turn.message_number,
            agent_id=turn.agent_id,
            requester_id=turn.requester_id,
            text=room.ctx.secrets.redact(turn.text),
            steer=turn.steer,
        )
        for turn in commands.queued_messages(room)
    ]


def _replay(room: Room, turn: Turn, seq: int) -> RunningView:
    """From the very events that a client follows, so that the two always join up."""
    texts = {"content_delta": "", "thinking_delta": ""}
    tools: dict[str, ToolView] = {}
    for event in _streamed(room, turn, seq):
        told = event.payload
        if event.type in texts:
            texts[event.type] += told["text"]
        elif event.type == "tool_start":
            tools[told["call_id"]] = ToolView.model_validate(told)
            if texts["content_delta"] and not texts["content_delta"].endswith("\n\n"):
                texts["content_delta"] += "\n\n"
        elif started := tools.get(told["call_id"]):
            tools[told["call_id"]] = ToolView.model_validate(dict(started) | told)
    return RunningView(
        id=turn.id,
        agent_id=turn.agent_id,
        cause=turn.cause,
        started_at=turn.started_at or turn.created_at,
        text=texts["content_delta"],
        thinking=texts["thinking_delta"],
        tools=list(tools.values()),
    )


def _streamed(room: Room, turn: Turn, seq: int) -> Sequence[Event]:
    """What the turn's latest try has sent."""
    here = select(Event).where(Event.conversation_id == room.id, Event.seq <= seq)
    starts = here.where(Event.type == "message_start").order_by(col(Event.seq).desc())
    start = room.tx.first(starts)
    if start is None or start.payload["turn_id"] != turn.id:
        return []
    since = here.where(Event.seq > start.seq, col(Event.type).in_(_STREAMED))
    return room.tx.all(since.order_by(col(Event.seq)))
