"""What an agent is shown of a conversation's past. Its cost does not grow with that past."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from core.model.conversation import Conversation
from core.ports.runner import Exchange, ToolUse
from storage.states import Cause, TurnStatus
from storage.tables import Turn

_MOST_TURNS = 40
_MOST_CHARS = 60_000
_MOST_CHARS_EACH = 12_000
_MOST_RESULT_CHARS = 2000
_MOST_TOOLS_EACH = 20
_MESSAGES_SEARCHED = 120


@dataclass(frozen=True, slots=True)
class Past:
    at: float
    exchange: Exchange
    turn_id: int = 0


def recall(here: Conversation, turn: Turn) -> list[Past]:
    """Oldest first."""
    kept: list[Past] = []
    budget = _MOST_CHARS
    everything = sorted([*_turns(here, turn), *_own_posts(here)], key=lambda past: past.at)
    for past in reversed(everything):
        budget -= _size(past.exchange)
        if budget < 0 and kept:
            break
        kept.append(past)
    return kept[::-1]


def after(history: Sequence[Past], turn_id: int) -> list[Exchange]:
    start = next((n + 1 for n, past in enumerate(history) if past.turn_id == turn_id), 0)
    return [past.exchange for past in history[start:]]


def _turns(here: Conversation, current: Turn) -> list[Past]:
    latest = here.tx.turns.latest_started(here.id, _MOST_TURNS + 1)
    turns = [turn for turn in latest if turn.id != current.id and not _is_empty_failure(turn)]
    ours = [turn.id for turn in turns if turn.agent_id == current.agent_id]
    tools: defaultdict[int, list[ToolUse]] = defaultdict(list)
    for step in here.tx.steps.of(ours):
        result = _clip(step.result, _MOST_RESULT_CHARS)
        tools[step.turn_id].append(ToolUse(step.tool, step.arguments, result))
    pasts = []
    for turn in sorted(turns, key=lambda turn: turn.id):
        prompt, reply = _clip(turn.prompt), _clip(turn.reply)
        if turn.agent_id == current.agent_id:
            stopped = "(This turn was stopped.)" if turn.status == TurnStatus.CANCELLED else ""
            exchange = Exchange(prompt, tuple(tools[turn.id][-_MOST_TOOLS_EACH:]), reply or stopped)
        elif turn.cause != Cause.ESTIMATE:
            exchange = Exchange(prompt + (f"\n\n{turn.agent_id} replied: {reply}" if reply else ""))
        else:
            continue
        pasts.append(Past(turn.started_at or 0, exchange, turn.id))
    return pasts


def _is_empty_failure(turn: Turn) -> bool:
    return turn.status == TurnStatus.FAILED and turn.cause == Cause.CHECK_IN and not turn.tokens_out


def _own_posts(here: Conversation) -> list[Past]:
    """What the bot posted with no turn: reminders, exits, and answers to commands."""
    after = here.row.last_message - _MESSAGES_SEARCHED
    messages = here.tx.messages.posted_with_no_turn(here.id, after)
    return [
        Past(message.created_at, Exchange(f"[Checkback posted] {_clip(message.text, 2000)}"))
        for message in messages
    ]


def _clip(text: str, limit: int = _MOST_CHARS_EACH) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"


def _size(exchange: Exchange) -> int:
    tools = sum(len(str(use.arguments)) + len(use.result) for use in exchange.tools)
    return len(exchange.prompt) + len(exchange.reply) + tools
