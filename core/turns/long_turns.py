"""Asking an agent whose turn runs long, or has gone quiet, whether all is well."""

import asyncio
import math
from functools import partial

from core import wording
from core.model import asks, followers, people, preferences, turn_queue
from core.model.actor import Delegation
from core.model.conversation import Author, Conversation
from core.model.pings import PingReason
from core.model.views import Preferences
from core.parsing.durations import say_duration
from core.tasks import until_first
from core.turns import progress
from core.turns.live import LiveTurn
from storage.states import AskKind, AskStatus, Cause, MessageKind
from storage.tables import Ask, Turn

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
        live.activity.set()

    with live.ctx.db.signals.calling("preferences", reread):
        while True:
            live.activity.clear()
            current = chosen = chosen or await preferences.read(live.ctx, live.turn.conversation_id)
            if live.restarts != restarts:
                since, restarts = live.active_at, live.restarts
            long_at = since + (current.run_time or math.inf)
            quiet_at = max(since, live.active_at) + (current.quiet_time or math.inf)
            left = min(long_at, quiet_at) - clock.steady()
            is_waiting = live.waiting_for_people or live.handed_over
            if is_waiting or not current.long_turns or left == math.inf:
                await live.activity.wait()
            elif left > 0:
                await clock.wait(live.activity, left)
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

    async def withdraw_when_needless() -> Ask:
        while not needless():
            live.activity.clear()
            await live.activity.wait()
        await live.write(partial(_withdraw, ask_id))
        return await answer()

    answer = partial(live.answer_to, ask_id, lapse_with=asks.SEND_NOW)
    asked = await until_first(answer(), withdraw_when_needless())
    return asked.answer == asks.SEND_NOW


def _show_countdown(chosen: Preferences, here: Conversation, turn: Turn) -> str:
    seconds = here.ctx.rules.long_turn_countdown
    return asks.ask(
        here,
        AskKind.COUNTDOWN,
        turn.requester_id,
        f"This is taking a while. In {say_duration(seconds)} I will ask the agent:\n\n"
        f"> {wording.escape(' '.join(chosen.message.split()))}",
        lasts=seconds,
        options=[asks.SEND_NOW, asks.SKIP],
        text=chosen.message,
        turn_id=turn.id,
    ).id


def _withdraw(ask_id: str, here: Conversation, turn: Turn) -> None:
    asked = here.tx.get(Ask, ask_id)
    if asked and asked.status == AskStatus.OPEN:
        asks.lapse(here, asked, "Withdrawn.")


def _send(chosen: Preferences, here: Conversation, turn: Turn) -> None:
    nudge = _in_authors_name(here, turn)
    author = Author(nudge.requester_id, people.name_of(here.tx, nudge.requester_id))
    ping = followers.to_ping(here, turn) if chosen.notify else []
    here.post(
        MessageKind.PERSON,
        chosen.message,
        label=LABEL,
        author=author,
        ping=ping,
        reason=PingReason.OTHER,
    )
    if not any(waiting.cause == Cause.NUDGE for waiting in turn_queue.queued(here)):
        turn_queue.enqueue(
            here, Cause.NUDGE, nudge, text=chosen.message, steer=True, stopped=turn.stopped
        )


def _in_authors_name(here: Conversation, turn: Turn) -> Delegation:
    """Any member can set this conversation's message, and it has no more rights than they do."""
    if "message" not in here.row.preferences:
        return Delegation.of(turn)
    author_id = here.row.nudge_author_id  # schema 0001 did not keep it
    operator = turn.operator and author_id is not None and here.is_operator(author_id)
    return Delegation(turn.agent_id, author_id or turn.requester_id, operator, turn.request_id)


def _report_stuck(here: Conversation, turn: Turn) -> None:
    turn.stuck_number = here.post(
        MessageKind.NOTICE,
        "⚠️ The agent may be stuck: it was asked twice how it is doing, and has not replied.",
        ping=followers.to_ping(here, turn),
        buttons=[progress.stop_button(turn)],
        turn_id=turn.id,
    ).number
    here.row.possibly_stuck = True
    here.changed()
