"""Asking an agent whose turn runs long, or has gone quiet, whether all is well."""

import asyncio
import math
from functools import partial

from core import wording
from core.model import asks, people, preferences
from core.model.conversation import Room
from core.model.preferences import Preferences
from core.parsing.durations import say_duration
from core.turns import progress, queue
from core.turns.live import LiveTurn
from core.turns.queue import Mandate
from storage.tables import Ask, Conversation, Turn
from storage.transaction import Transaction

LABEL = "Automatic check-in"
_MOST_UNANSWERED = 2


async def look_after(live: LiveTurn) -> None:
    unanswered, answers = 0, live.answers
    while True:
        chosen, quiet = await _until_due(live)
        if live.answers != answers:
            unanswered, answers = 0, live.answers
        if unanswered == _MOST_UNANSWERED:
            await live.write(_report_stuck)
            await asyncio.Future()
        if await _count_down(live, chosen, quiet):
            await live.write(partial(_send, chosen))
            unanswered += 1


async def _until_due(live: LiveTurn) -> tuple[Preferences, bool]:
    """Wait for a trigger, and tell whether it was the quiet one."""
    clock = live.ctx.clock
    since, restarts = clock.steady(), live.restarts
    chosen: Preferences | None = None

    def reread(_: str) -> None:
        nonlocal chosen
        chosen = None
        live.stirred.set()

    with live.ctx.db.signals.calling("preferences", reread):
        while True:
            live.stirred.clear()
            current = chosen = chosen or await live.ctx.db.read(partial(_preferences, live))
            if live.restarts != restarts:
                since, restarts = live.active_at, live.restarts
            long_at = since + (current.run_time or math.inf)
            quiet_at = max(since, live.active_at) + (current.quiet_time or math.inf)
            left = min(long_at, quiet_at) - clock.steady()
            if live.waiting_for_people or not current.long_turns or left == math.inf:
                await live.stirred.wait()
            elif left > 0:
                await clock.wait(live.stirred, left)
            else:
                return current, long_at > clock.steady()


async def _count_down(live: LiveTurn, chosen: Preferences, quiet: bool) -> bool:
    """Whether to send the message: nobody skipped it, and the agent did not make it needless."""
    if not live.ctx.rules.long_turn_countdown:
        return True
    active_at, restarts = live.active_at, live.restarts
    ask_id = await live.write(partial(_show_countdown, chosen))

    def needless() -> bool:
        spoke = quiet and live.active_at != active_at
        return spoke or live.restarts != restarts or live.waiting_for_people > 0

    async def withdraw_when_needless() -> None:
        while not needless():
            live.stirred.clear()
            await live.stirred.wait()
        await live.write(partial(_withdraw, ask_id))

    async with asyncio.TaskGroup() as group:
        withdrawing = group.create_task(withdraw_when_needless())
        asked = await live.outcome(ask_id, lapse_with=asks.SEND_NOW)
        withdrawing.cancel()
    return asked.answer == asks.SEND_NOW


def _preferences(live: LiveTurn, tx: Transaction) -> Preferences:
    return preferences.in_force(live.ctx, tx, tx.get(Conversation, live.turn.conversation_id))


def _show_countdown(chosen: Preferences, room: Room, turn: Turn) -> str:
    seconds = room.ctx.rules.long_turn_countdown
    return asks.ask(
        room,
        "countdown",
        turn.requester_id,
        f"This is taking a while. In {say_duration(seconds)} I will ask the agent:\n\n"
        f"> {wording.escape(' '.join(chosen.message.split()))}",
        lasts=seconds,
        options=[asks.SEND_NOW, asks.SKIP],
        text=chosen.message,
        turn_id=turn.id,
    ).id


def _withdraw(ask_id: str, room: Room, turn: Turn) -> None:
    asked = room.tx.get(Ask, ask_id)
    if asked and asked.status == "open":
        asks.lapse(room, asked, "Withdrawn.")


def _send(chosen: Preferences, room: Room, turn: Turn) -> None:
    room.post(
        "person",
        chosen.message,
        label=LABEL,
        author_id=turn.requester_id,
        author_name=people.name_of(room.tx, turn.requester_id),
        ping=[turn.requester_id] if chosen.notify else [],
    )
    if not any(waiting.cause == "nudge" for waiting in queue.queued(room.tx, room.id)):
        queue.enqueue(
            room, "nudge", Mandate.of(turn), text=chosen.message, steer=True, stops=turn.stops
        )


def _report_stuck(room: Room, turn: Turn) -> None:
    turn.stuck_number = room.post(
        "notice",
        "⚠️ The agent may be stuck: it was asked twice how it is doing, and has not replied.",
        ping=[turn.requester_id],
        buttons=[progress.stop_button(turn)],
        turn_id=turn.id,
    ).number
    room.conversation.possibly_stuck = True
    room.changed()
