"""A model's command runs only once an operator has seen all of it and agreed."""

import unicodedata
from functools import partial

from core import wording
from core.errors import NotAllowed
from core.model import asks, people
from core.model.conversation import Conversation
from core.model.views import iso
from core.parsing.durations import say_duration
from core.ports.runner import BUILT_IN
from core.turns.live import LiveTurn
from core.turns.tools.calls import Call
from storage.states import AskKind, AskStatus, Cause
from storage.tables import Turn

_MOST_PINGED = 3


async def require(call: Call, command: str) -> None:
    if call.agent.backend == BUILT_IN:  # it runs what an operator has just typed, and nothing else
        if not (call.live.turn.operator and call.live.turn.cause == Cause.PERSON):
            raise NotAllowed("Only an operator can run commands, by typing them.")
    elif why := await refusal(call.live, command, call):
        raise NotAllowed(why)


async def refusal(live: LiveTurn, command: str, call: Call | None = None) -> str | None:
    """None once approved, or else why not."""
    ask_id = await live.write(partial(_ask, command, call))
    if ask_id is None:
        return None
    waited = say_duration(live.ctx.rules.approval_timeout)
    [asked] = await live.wait_for_people(
        [ask_id], f"Rejected: no operator answered within {waited}."
    )
    if asked.status == AskStatus.LAPSED:
        return f"It was not run. {asked.answer}"
    return None if asked.answer == asks.APPROVE else "It was not run: an operator rejected it."


def _ask(command: str, call: Call | None, here: Conversation, turn: Turn) -> str | None:
    if call and (earlier := call.asked_before(here, turn)):
        return earlier[0].id
    if here.ctx.rules.approvals == "auto" and turn.operator:
        return None
    asker = wording.escape(people.name_of(here.tx, turn.requester_id))
    timeout = here.ctx.rules.approval_timeout
    asked = asks.ask(
        here,
        AskKind.APPROVAL,
        turn.requester_id,
        f"May I run this for {asker}?\n\n{wording.fenced(_visible(command), 'sh')}",
        lasts=timeout,
        options=[asks.APPROVE, asks.REJECT],
        ping=_who_must_act(here, turn),
        label=f"For an operator to decide, within {say_duration(timeout)}",
        text=command,
        turn_id=turn.id,
        call=call.identity if call else None,
    )
    here.emit(
        "approval_required",
        turn_id=turn.id,
        ask_id=asked.id,
        command=asked.text,
        expires_at=iso(asked.expires_at),
    )
    return asked.id


def _who_must_act(here: Conversation, turn: Turn) -> list[str]:
    if here.is_operator(turn.requester_id):
        return [turn.requester_id]
    platform = here.row.platform
    present = [person.id for person in here.members() if here.is_operator(person.id)]
    for operators in (present, here.ctx.access.known_operators(here.tx)):
        if reachable := [who for who in operators if people.platform_of(who) == platform]:
            # Nobody else can see a direct chat, but the page shows every conversation.
            return [people.OWNER_ID] if here.row.direct else reachable[:_MOST_PINGED]
    return [people.OWNER_ID]


def _visible(command: str) -> str:
    """Spell out the characters that could hide a part of the command or reorder it."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char)[0] == "C" and char not in "\n\t" else char
        for char in command
    )
