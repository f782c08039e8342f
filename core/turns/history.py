"""What an agent is shown of a conversation's past.

It only ever grows at its end, so that a vendor's prompt cache holds from turn to turn. When it is
over its budget, the older half goes at once. Routine looks are left to `memory`.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from core import wording
from core.model import agents
from core.model.conversation import Conversation
from core.ports.runner import Exchange, ToolUse
from storage.queries.history import PastPost, PastTurn
from storage.states import Cause, TurnStatus
from storage.tables import Turn

_MOST_ENTRIES = 60
_MOST_CHARS = 60_000
_MOST_CHARS_EACH = 12_000
_MOST_CHARS_OF_A_WAKE_UP = 1200
_MOST_RESULT_CHARS = 2000
_MOST_TOOLS_EACH = 20
_MESSAGES_SEARCHED = 1000


@dataclass(frozen=True, slots=True)
class Past:
    at: float
    exchange: Exchange
    turn_id: int = 0
    message_number: int = 0


def recall(here: Conversation, turn: Turn) -> list[Past]:
    """Oldest first."""
    participant = agents.participant(here, turn.agent_id)
    budget = participant.history_chars or _MOST_CHARS
    turns = _turns(here, turn, participant.history_turn)
    pasts = sorted([*turns, *_own_posts(here, participant.history_message)], key=lambda p: p.at)
    if len(pasts) > _MOST_ENTRIES or size(pasts) > budget:
        while len(pasts) > _MOST_ENTRIES // 2 or size(pasts) > budget // 2:
            dropped = pasts.pop(0)
            participant.history_turn = max(participant.history_turn, dropped.turn_id)
            participant.history_message = max(participant.history_message, dropped.message_number)
    return pasts


def shorten(here: Conversation, turn: Turn) -> bool:
    """Shorten the history for a model whose context is full. False if it is empty already."""
    participant, shown = agents.participant(here, turn.agent_id), size(recall(here, turn))
    had_session, participant.session = bool(participant.session), None
    if shown:
        participant.history_chars = max(1, shown * 3 // 4)
    return bool(shown) or had_session


def after(history: Sequence[Past], at: float) -> list[Exchange]:
    return [past.exchange for past in history if past.at > at]


def size(pasts: Sequence[Past]) -> int:
    tools = (use for past in pasts for use in past.exchange.tools)
    words = sum(len(past.exchange.prompt) + len(past.exchange.reply) for past in pasts)
    files = sum(len(past.exchange.files) * past.exchange.chars_for_each_file for past in pasts)
    return words + files + sum(len(str(use.arguments)) + len(use.result) for use in tools)


def _turns(here: Conversation, current: Turn, cut: int) -> list[Past]:
    turns = here.tx.history.notable_turns(current, cut, _MOST_ENTRIES + 1)[::-1]
    tools: defaultdict[int, list[ToolUse]] = defaultdict(list)
    own = [turn.id for turn in turns if turn.agent_id == current.agent_id]
    for step in here.tx.history.steps(here.id, own):
        result = wording.clip(step.result, _MOST_RESULT_CHARS)
        tools[step.turn_id].append(ToolUse(step.tool, step.arguments, result))
    return [Past(t.started_at, _exchange(here, t, current, tools[t.id]), t.id) for t in turns]


def _exchange(
    here: Conversation, turn: PastTurn, current: Turn, tools: Sequence[ToolUse]
) -> Exchange:
    is_wake_up = turn.cause in (Cause.CHECK_IN, Cause.JOB) and not turn.steered
    prompt = wording.clip(turn.prompt, _MOST_CHARS_OF_A_WAKE_UP if is_wake_up else _MOST_CHARS_EACH)
    reply = wording.clip(turn.reply, _MOST_CHARS_EACH)
    files = tuple(map(here.ctx.stored_file, turn.files))
    if turn.agent_id != current.agent_id:
        return Exchange(
            prompt + (f"\n\n{turn.agent_id} replied: {reply}" if reply else ""), files=files
        )
    if turn.status == TurnStatus.CANCELLED:
        reply = f"{reply}\n\n(This turn was stopped.)".strip()
    return Exchange(prompt, tuple(tools[-_MOST_TOOLS_EACH:]), reply, files)


def _own_posts(here: Conversation, cut: int) -> list[Past]:
    """What the bot posted with no turn: reminders, exits, and answers to commands."""
    first = max(cut, here.row.last_message - _MESSAGES_SEARCHED)
    return [
        Past(
            message.created_at,
            Exchange(f"[Checkback posted] {_words_of(message)}"),
            0,
            message.number,
        )
        for message in here.tx.history.posts_with_no_turn(here.id, first)
    ]


def _words_of(message: PastPost) -> str:
    files = (f"(with the file {file['name']!r})" for file in message.files)
    return " ".join([wording.clip(message.text, 2000), *files]).strip()
