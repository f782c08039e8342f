"""Questions that no turn waits for. Their answers come to the agent as a turn of their own."""

from collections.abc import Sequence

from core.actions.common import resume
from core.model import asks, turn_queue
from core.model.actor import Actor
from core.model.conversation import Conversation
from storage.states import QUESTIONS, AskKind, AskStatus, Cause
from storage.tables import Ask, StoredFile

_OPEN_FOR = 7 * 86400


def leave_open(here: Conversation, agent_id: str, posted: Sequence[Ask]) -> None:
    """Keep these questions open after the turn, in place of any that the agent asked before."""
    for earlier in open_for(here, agent_id):
        asks.lapse(here, earlier, "This has lapsed: the agent has asked again.")
    for asked in posted:
        asked.turn_id, asked.expires_at = None, here.now + _OPEN_FOR
        asked.call = {"agent_id": agent_id, "ask_ids": [one.id for one in posted]}


def open_for(here: Conversation, agent_id: str) -> list[Ask]:
    questions = asks.open_asks(here, AskKind.QUESTION)
    return [q for q in questions if q.call.get("agent_id") == agent_id and q.expires_at > here.now]


def is_left_open(asked: Ask) -> bool:
    return "ask_ids" in asked.call


def pass_on(here: Conversation, actor: Actor, asked: Ask, files: Sequence[StoredFile]) -> None:
    """Wake the agent, once the last of the questions that it asked together has its answer."""
    together = [one for key in asked.call["ask_ids"] if (one := here.tx.get(Ask, key))]
    waiting = [one for one in together if one.status == AskStatus.OPEN]
    if waiting and not files:  # a file can travel only with a turn
        return
    answered = [one for one in together if one.status == AskStatus.ANSWERED]
    delegation = actor.delegate(asked.call["agent_id"])
    turn_queue.enqueue(here, Cause.PERSON, delegation, text=answers_to(answered), files=files)
    here.row.awaiting_answer = False
    resume(here, f"{actor.name} answered", *QUESTIONS)


def answers_to(questions: Sequence[Ask]) -> str:
    return "\n\n".join(
        f"{one.text}\n{'Answer' if one.status == AskStatus.ANSWERED else 'No answer'}: {one.answer}"
        for one in questions
    )
