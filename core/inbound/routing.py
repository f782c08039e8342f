"""Which agents get a turn for a person's message."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from core.actions.common import resume
from core.errors import OverLimit
from core.inbound import pieces
from core.inbound.caller import Caller
from core.model import agents, limits, preferences, terminals, turn_queue
from core.parsing.extensions import read_extension
from core.parsing.times import NeedsZone
from core.turns import prompts
from storage.states import QUESTIONS, Cause, TurnStatus
from storage.tables import StoredFile, Turn


def give_turns(
    caller: Caller,
    text: str,
    files: Sequence[StoredFile] = (),
    *,
    aside: bool = False,
    steer: bool | None = None,
    agent_id: str | None = None,
) -> None:
    here = caller.here
    most = here.ctx.rules.max_queued_messages
    chosen = [agent_id] if agent_id else agents.call_in(here, text)
    if (chosen or not aside) and len(turn_queue.queued(here)) >= most:
        raise OverLimit(f"{most} messages are waiting here already. Send this one again later.")
    steers = preferences.in_force(here.ctx, here.tx, here.row).steer if steer is None else steer

    extended_until = _extended_until(caller, text)

    def enqueue(name: str) -> Turn:
        turn = turn_queue.enqueue(
            here,
            Cause.PERSON,
            replace(caller.actor.delegate(name), extended_until=extended_until),
            text=text,
            files=files,
            message_number=caller.message_number,
            steer=steers,
        )
        turn.zone = caller.person.zone
        pieces.mark(caller, turn)
        return turn

    if not chosen and aside:  # no turn, but the agents will know what was said
        noted = enqueue(agents.lead(here))
        noted.started_at, noted.prompt = here.now, prompts.spoken(here, noted)
        turn_queue.close(here, noted, TurnStatus.NOTED)
        return
    current = turn_queue.running(here)
    for name in chosen or [_unnamed(caller, current if steers else None)]:
        if agents.is_muted(here, name):
            caller.tell(agents.say_muted(here, name))
        else:
            agents.require_serves(here, name, operator=caller.actor.operator)
            enqueue(name)
    if here.row.awaiting_answer:
        here.row.awaiting_answer = False
        resume(here, f"{caller.person.name} answered", *QUESTIONS)


def _unnamed(caller: Caller, steered: Turn | None) -> str:
    """Who gets a message that names no agent. Only operators reach an agent in a terminal."""
    here, operator = caller.here, caller.actor.operator
    if steered and (operator or steered.agent_id not in terminals.names(here)):
        return steered.agent_id
    return (terminals.last_speaker(here) if operator else None) or agents.lead(here)


def _extended_until(caller: Caller, text: str) -> float | None:
    """The end of an "all night" in the message. It holds for the waits that its turn begins."""
    now = caller.here.now
    with suppress(NeedsZone):
        if asked := read_extension(text, now, caller.person.zone):
            return limits.capped_extension(now, asked.until)
    return None
