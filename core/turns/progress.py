"""Showing in chat that a turn is still going on."""

import asyncio
import logging
import re
from functools import partial

from core import wording
from core.model.conversation import Conversation
from core.parsing.durations import say_duration
from core.parsing.replies import read_reply
from core.ports.bridge import Bridge, Button, DeliveryError, Place
from core.turns.live import LiveTurn
from core.waits import cards
from storage.states import MessageKind
from storage.tables import Turn

log = logging.getLogger(__name__)

_SHOWN_AFTER = 3.0
_CARD_AFTER = 5.0
_EDIT_EVERY = 4.0
_WORKING_EVERY = 4.0  # Telegram's sign lasts five seconds
_MOST_CHARS = 1200
_UNFINISHED_MARKER = re.compile(r"\bNO_\w{0,4}$")


def stop_button(turn: Turn) -> Button:
    return Button("Stop", f"halt:{turn.id}")


async def show_working(live: LiveTurn, bridge: Bridge[object], place: Place) -> None:
    while True:
        if not live.waiting_for_people:
            try:
                await bridge.show_working(place)
            except DeliveryError as error:
                log.debug("Could not show that the agent is working: %s", error)
                await asyncio.Future()
        await live.ctx.clock.sleep(_WORKING_EVERY)


async def show_progress(live: LiveTurn) -> None:
    began = live.ctx.clock.steady()
    await live.ctx.clock.sleep(_SHOWN_AFTER)
    shown = None
    while True:
        now = _text(live), _label(live, live.ctx.clock.steady() - began)
        if now != shown and not live.waiting_for_people:
            await live.write(partial(_show, *now))
            shown = now
        await live.ctx.clock.sleep(_EDIT_EVERY)


async def show_cards(live: LiveTurn) -> None:
    """The reply carries a new wait's card, unless it is long in coming."""
    while True:
        await live.armed.wait()
        live.armed.clear()
        await live.ctx.clock.sleep(_CARD_AFTER)
        await live.write(lambda here, _: cards.post_missing(here))


def _text(live: LiveTurn) -> str:
    text = "\n\n".join(filter(None, (read_reply(step).text.strip() for step in live.steps)))
    text = _UNFINISHED_MARKER.sub("", text).rstrip()
    if len(text) <= _MOST_CHARS:
        return text
    # Its end, as plain text: a cut through Markdown could open a fence that never closes.
    return "…" + wording.escape(text[-_MOST_CHARS:])


def _label(live: LiveTurn, elapsed: float) -> str:
    """The progress line. Its time advances in coarse steps, since each change costs an edit."""
    step = _EDIT_EVERY if elapsed < 15 else 15 if elapsed < 60 else 60
    return (
        f"Working… {say_duration(max(elapsed // step * step, _SHOWN_AFTER))} so far · {live.doing}"
    )


def _show(text: str, label: str, here: Conversation, turn: Turn) -> None:
    if turn.progress_number:
        here.edit(turn.progress_number, text=text, label=label)
    else:
        message = here.post(MessageKind.PROGRESS, text, label=label, buttons=[stop_button(turn)])
        turn.progress_number = message.number
