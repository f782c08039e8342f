"""Retrying a turn, changing a message that is still queued, and answering what a turn asks."""

from collections.abc import Sequence
from dataclasses import replace

from core import wording
from core.actions import allowances, budgets, news, questions
from core.actions.common import acted, require_operator, require_requester
from core.actions.waits import require_open
from core.errors import NotAllowed, Refused
from core.model import agents, asks, audit, limits, turn_queue
from core.model.actor import Actor, Delegation
from core.model.conversation import Conversation
from core.parsing.replies import addressed
from core.waits import lifecycle as waits
from core.waits.check_in import CheckIn
from storage.states import AskKind, AskStatus, Cause, EndReason, Stopped, TurnStatus, WaitStatus
from storage.tables import Ask, StoredFile, Turn, Wait


def retry(here: Conversation, actor: Actor, turn: Turn) -> None:
    """The same turn again, so that it knows which tools have already run."""
    if turn.status != TurnStatus.FAILED:
        raise Refused("That has been tried again already.")
    if turn.cause in (Cause.ESTIMATE, Cause.NUDGE):
        raise Refused("Nobody was waiting for that turn, so there is nothing to try again.")
    budgets.require_within(here, turn.agent_id, turn.requester_id)
    wait = None if news.is_news(turn) else _wait_to_retry(here, turn)
    agents.require_serves(here, turn.agent_id, operator=actor.operator)
    acted(here, actor)
    here.remove_buttons(lambda _, button: button.action == f"retry:{turn.id}")
    if wait and wait.status in (WaitStatus.QUEUED, WaitStatus.LOOKING):
        return  # a later look is under way
    if wait:
        waits.queue(here, wait, f"retried by {actor.name}")
    if turn.cause == Cause.CHECK_IN:
        turn.prompt = ""  # what it said of the time and the job is out of date
    turn.claims, turn.started_at, turn.progress_number = 1, here.now, None
    turn.operator, turn.stopped = turn.operator and actor.operator, Stopped()
    turn_queue.requeue(here, turn)


def edit_queued(here: Conversation, actor: Actor, turn: Turn, text: str) -> None:
    """Only by its author, since it runs in their name and with their rights."""
    if turn.requester_id != actor.person_id:
        raise NotAllowed("Only whoever wrote a message can edit it.")
    if not text.strip():
        raise Refused("Give the message's new text.")
    limits.require_size(here.ctx, text)
    addressees = _addressees(here, turn, text)
    acted(here, actor)
    here.edit(turn.message_number, text=text)
    waiting = {one.agent_id: one for one in turn_queue.queued_with(here, turn)}
    for agent_id in addressees:
        one = waiting.pop(agent_id, None) or _copy_for(here, turn, agent_id)
        one.text = text
        turn_queue.announce(here, one)
    for left_out in waiting.values():
        turn_queue.close(here, left_out, TurnStatus.CANCELLED)


def cancel_queued(here: Conversation, actor: Actor, turn: Turn) -> None:
    """For every agent that its message still waits for."""
    require_requester(actor, turn.requester_id, "cancel a message")
    acted(here, actor)
    waiting = turn_queue.queued_with(here, turn)
    spared = ", ".join(wording.escape(one.agent_id) for one in waiting)
    to = f" to {spared}" if turn_queue.heard_by(here, turn) else ""
    here.edit(turn.message_number, label=f"Cancelled before it was sent{to}")
    for one in waiting:
        turn_queue.close(here, one, TurnStatus.CANCELLED)


def answer(
    here: Conversation,
    actor: Actor,
    asked: Ask,
    words: str,
    files: Sequence[StoredFile] = (),
    quoted: str = "",
) -> None:
    if asked.request and words == asks.KEEP_ALLOWING:
        allowances.keep_allowing(here, actor, asked)
        return
    if asked.status != AskStatus.OPEN:
        raise Refused(
            asked.answer if asked.status == AskStatus.LAPSED else "That has been answered."
        )
    if asked.expires_at <= here.now:
        raise Refused("That has lapsed.")
    names = ", ".join(file["name"] for file in files)
    label, what = f"{actor.name}: {words or names}", allowances.in_words(asked.request)
    if asked.kind == AskKind.APPROVAL:
        require_operator(actor, "approve or reject a command")
        verdict = "Rejected" if words == asks.REJECT else "Approved"
        label, asked.request = f"{verdict} by {actor.name}", ""
    if questions.is_left_open(asked):
        agents.require_serves(here, asked.call["agent_id"], operator=actor.operator)
    limits.require_size(here.ctx, words)
    acted(here, actor)
    if (
        asked.kind == AskKind.QUESTION
        and asked.turn_id
        and (turn := here.tx.get(Turn, asked.turn_id))
    ):
        agents.require_serves(here, turn.agent_id, operator=actor.operator)
        turn.operator &= actor.operator  # an answer steers the turn as much as a message does
        turn.files = [*turn.files, *files]
        attached = names and f"(Attached, for read_attachment: {names})"
        words = "\n".join(filter(None, [quoted, words, attached]))
    if asked.kind == AskKind.APPROVAL:
        audit.record(here, actor, "reject" if words == asks.REJECT else "approve", what, asked.id)
    asked.answered_by = actor.person_id
    asks.close(here, asked, AskStatus.ANSWERED, words, wording.escape(wording.shorten(label, 200)))
    if questions.is_left_open(asked):
        asked.answer = "\n".join(filter(None, [quoted, words]))
        questions.pass_on(here, actor, asked, files)


def _addressees(here: Conversation, turn: Turn, text: str) -> list[str]:
    """Whom a waiting message goes to with this text, but for those who have had it."""
    if turn.agent_id == here.ctx.built_in.id and turn.agent_id not in agents.present(here):
        return [turn.agent_id]  # it is `/checkin run`, where an @ is part of the command
    named_before = addressed(turn.text, agents.present(here))
    chosen = agents.call_in(here, text) or [agents.lead(here) if named_before else turn.agent_id]
    if muted := next((name for name in chosen if agents.is_muted(here, name)), None):
        raise Refused(agents.say_muted(here, muted))
    heard = turn_queue.heard_by(here, turn)
    if not (left := [name for name in chosen if name not in heard]):
        raise Refused(f"{', '.join(heard)} has had that message already. Send a new one.")
    return left


def _copy_for(here: Conversation, turn: Turn, agent_id: str) -> Turn:
    copy = turn_queue.enqueue(
        here,
        turn.cause,
        replace(Delegation.of(turn), agent_id=agent_id),
        files=turn.files,
        message_number=turn.message_number,
        steer=turn.steer,
        stopped=turn.stopped,
    )
    copy.quoted, copy.event_key = turn.quoted, turn.event_key
    copy.sent_at, copy.zone = turn.sent_at, turn.zone
    return copy


def _wait_to_retry(here: Conversation, turn: Turn) -> Wait | None:
    wait = here.find(Wait, turn.wait_id)
    if wait is None or wait.end_reason == EndReason.CANCELLED_BY_AGENT:
        return None
    if wait.end_reason != EndReason.UNRECORDED:
        return require_open(wait)
    # Under schema 0001 a failed look ended its wait, and such Retry buttons are still in chat.
    again = waits.begin(
        here, CheckIn.name, Delegation.of(wait), wait.waiting_on, wait.reason, here.now
    )
    again.job_id, turn.wait_id = wait.job_id, again.id
    return again
