"""The turn in progress, and the messages that wait behind it."""

from core.actions import budgets, queued_messages, stopping
from core.api.forms import Form, Words
from core.api.operations import owner, reads_in, writes_in
from core.api.responses import AskView, Outcome, Queue, QueuedView, RunningView, Snapshot
from core.errors import NotFound
from core.model import asks, turn_queue
from core.model.conversation import Conversation
from core.model.views import ToolView
from storage.states import Cause, TurnStatus
from storage.tables import Turn


class QueuedChange(Form):
    text: Words


@reads_in
def snapshot(here: Conversation) -> Snapshot:
    """Show the running turn as it stood at the event `seq`, with open asks and the queue."""
    seq = here.tx.events.latest_seq()
    turn = turn_queue.running(here)
    return Snapshot(
        seq=seq,
        turn=_replay(here, turn) if turn and turn.cause != Cause.ESTIMATE else None,
        asks=[AskView.of(asked, message_id=asked.message_number) for asked in asks.open_asks(here)],
        queue=_queued(here),
    )


@writes_in
def halt(here: Conversation) -> Outcome:
    """Stop the running turn and every check-in."""
    return Outcome(message=stopping.stop_reply(here, owner(here.tx)))


@reads_in
def list_queue(here: Conversation) -> Queue:
    """List the messages that wait for their turn."""
    return Queue(queue=_queued(here))


@writes_in
def edit_queued(here: Conversation, turn_id: str, asked: QueuedChange) -> Queue:
    """Change a message of the owner's that is still waiting."""
    queued_messages.edit(here, owner(here.tx), _find_queued(here, turn_id), asked.text)
    return Queue(queue=_queued(here))


@writes_in
def cancel_queued(here: Conversation, turn_id: str) -> Queue:
    """Cancel a message that is still waiting, for every agent that it waits for."""
    if not _was_cancelled_with_another(here, turn_id):
        queued_messages.cancel(here, owner(here.tx), _find_queued(here, turn_id))
    return Queue(queue=_queued(here))


def _find_queued(here: Conversation, turn_id: str) -> Turn:
    for together in turn_queue.queued_by_message(here):
        for turn in together:
            if str(turn.id) == turn_id:
                return turn
    raise NotFound("That message is no longer waiting. It has been sent or cancelled.")


def _was_cancelled_with_another(here: Conversation, turn_id: str) -> bool:
    """Whether this is one of several turns of a message that has been cancelled.

    A client may delete each entry that it has listed, although the first has cancelled them all.
    """
    is_an_id = turn_id.isascii() and turn_id.isdigit() and len(turn_id) < 10
    turn = here.tx.get(Turn, int(turn_id)) if is_an_id else None
    if turn is None or turn.status != TurnStatus.CANCELLED or turn.claims:
        return False
    together = here.tx.turns.of_message(here.id, turn.message_number or 0)
    return len(together) > 1 and turn.id in (one.id for one in together)


def _queued(here: Conversation) -> list[QueuedView]:
    """A message has an entry for each agent that it waits for."""
    return [
        QueuedView.of(
            turn,
            turn_id=turn.id,
            message_id=turn.message_number,
            held=budgets.is_holding(here, turn),
            agent_ids=[one.agent_id for one in together],
            heard_by=turn_queue.heard_by(here, turn),
        )
        for together in turn_queue.queued_by_message(here)
        for turn in together
    ]


def _replay(here: Conversation, turn: Turn) -> RunningView:
    """Rebuild the running turn from its events, so that a client can go on from them exactly."""
    texts = {"content_delta": "", "thinking_delta": ""}
    tools: dict[str, ToolView] = {}
    for event in here.tx.events.streamed_by(turn):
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
