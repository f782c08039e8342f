"""Reading what others have said in the thread, which no turn has brought to the agent."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial

from core.model import agents, quoting
from core.model.conversation import Conversation, place_of
from core.parsing.links import points_to_a_link
from core.ports.bridge import DeliveryError, Quote
from core.turns.live import LiveTurn
from storage.states import Cause
from storage.tables import ConversationRow, Turn

log = logging.getLogger(__name__)

_TIMEOUT = 5.0
_NOT_GIVEN = (
    "[This platform does not show you the thread. You see only the messages that are sent to you, "
    "and what they quote. If you need more, ask the person to quote or forward it.]"
)
_NOT_READ = "[The thread could not be read just now, so you may not have seen all that was said.]"


async def catch_up(live: LiveTurn, row: ConversationRow, read_to: float | None) -> None:
    """Read what is new in the thread, and add it to the turn's quoted text."""
    ctx, turn = live.ctx, live.turn
    bridge = ctx.bridges.get(row.platform)
    if bridge is None or row.direct or turn.prompt or turn.cause == Cause.ESTIMATE:
        return
    if not (live.has_model or points_to_a_link(turn.text)):
        return
    after = read_to if live.has_model else None
    try:
        async with asyncio.timeout(_TIMEOUT):
            found = await bridge.history(place_of(row), after, quoting.MOST_OF_A_THREAD)
    except (DeliveryError, TimeoutError) as error:
        log.warning("The thread of %s could not be read: %s", row.id, error or "it timed out")
        if turn.cause == Cause.PERSON:
            await live.write(partial(_prepend, _NOT_READ))
        return
    if found:  # it must be stored before the prompt is, because another try keeps that prompt
        await live.write(partial(_store, found, after))
    elif after is None:
        live.write_behind(partial(_store, found, after))


def _store(
    found: Sequence[Quote] | None, after: float | None, here: Conversation, turn: Turn
) -> None:
    times = [at for quote in found or () for at in (quote.sent_at, quote.edited_at) if at]
    agents.participant(here, turn.agent_id).thread_read_to = max(times, default=after or 0.0)
    if found is None:
        _prepend(_NOT_GIVEN, here, turn)
        return
    keys = {quote: f"{here.row.platform}:{quote.key}" for quote in found}
    unheard = [
        quote
        for quote in found
        if not (here.tx.handled_events.has(keys[quote]) or quoting.holds(turn.quoted, quote))
    ]
    _prepend(quoting.thread(unheard, from_start=after is None), here, turn)


def _prepend(text: str, here: Conversation, turn: Turn) -> None:
    turn.quoted = f"{text}\n{turn.quoted}".strip()
