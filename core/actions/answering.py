"""Answering an ask, such as an approval or a question."""

from collections.abc import Sequence

from core import wording
from core.actions import allowances, questions
from core.actions.common import acted, require_operator
from core.errors import Refused
from core.model import agents, asks, audit, limits
from core.model.actor import Actor
from core.model.conversation import Conversation
from storage.states import AskKind, AskStatus
from storage.tables import Ask, StoredFile, Turn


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
