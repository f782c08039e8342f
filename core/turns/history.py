"""What an agent is shown of a conversation's past. Its cost does not grow with that past."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import col, select

from core.model.conversation import Room
from core.ports.runner import Exchange, ToolUse
from storage.tables import Message, Step, Turn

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


def recall(room: Room, turn: Turn) -> list[Past]:
    """Oldest first."""
    kept: list[Past] = []
    budget = _MOST_CHARS
    everything = sorted([*_turns(room, turn), *_own_posts(room)], key=lambda past: past.at)
    for past in reversed(everything):
        budget -= _size(past.exchange)
        if budget < 0 and kept:
            break
        kept.append(past)
    return kept[::-1]


def after(history: Sequence[Past], turn_id: int) -> list[Exchange]:
    start = next((n + 1 for n, past in enumerate(history) if past.turn_id == turn_id), 0)
    return [past.exchange for past in history[start:]]


def _turns(room: Room, current: Turn) -> list[Past]:
    turns = room.tx.all(
        select(Turn)
        .where(Turn.conversation_id == room.id, col(Turn.started_at).is_not(None))
        .where(Turn.id != current.id)
        .order_by(col(Turn.started_at).desc())
        .limit(_MOST_TURNS)
    )
    ours = [turn.id for turn in turns if turn.agent_id == current.agent_id]
    tools: defaultdict[int, list[ToolUse]] = defaultdict(list)
    for step in room.tx.all(select(Step).where(col(Step.turn_id).in_(ours)).order_by(col(Step.id))):
        result = _clip(step.result, _MOST_RESULT_CHARS)
        tools[step.turn_id].append(ToolUse(step.tool, step.arguments, result))
    pasts = []
    for turn in sorted(turns, key=lambda turn: turn.id):
        prompt, reply = _clip(turn.prompt), _clip(turn.reply)
        if turn.agent_id == current.agent_id:
            stopped = "(This turn was stopped.)" if turn.status == "cancelled" else ""
            exchange = Exchange(prompt, tuple(tools[turn.id][-_MOST_TOOLS_EACH:]), reply or stopped)
        elif turn.cause != "estimate":
            exchange = Exchange(prompt + (f"\n\n{turn.agent_id} replied: {reply}" if reply else ""))
        else:
            continue
        pasts.append(Past(turn.started_at or 0, exchange, turn.id))
    return pasts


def _own_posts(room: Room) -> list[Past]:
    """What the bot posted with no turn: reminders, exits, and answers to commands."""
    messages = room.tx.all(
        select(Message)
        .where(Message.conversation_id == room.id)
        .where(Message.number > room.conversation.last_message - _MESSAGES_SEARCHED)
        .where(col(Message.kind).in_(("reminder", "reply", "notice")))
        .where(col(Message.turn_id).is_(None))
        .order_by(col(Message.number))
    )
    return [
        Past(message.created_at, Exchange(f"[Checkback posted] {_clip(message.text, 2000)}"))
        for message in messages
    ]


def _clip(text: str, limit: int = _MOST_CHARS_EACH) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"


def _size(exchange: Exchange) -> int:
    tools = sum(len(str(use.arguments)) + len(use.result) for use in exchange.tools)
    return len(exchange.prompt) + len(exchange.reply) + tools
