"""The tool with which an agent changes who is pinged, and when, for the person who is talking."""

from typing import Literal

from pydantic import Field

from core.actions import following, ping_settings
from core.actions.preferences import choose_here, escalation_choices
from core.errors import NotFound, Refused
from core.model import preferences
from core.model.actor import Actor
from core.model.conversation import Conversation
from core.parsing.ping_settings import read_escalation, read_quiet_hours
from core.parsing.times import NeedsZone
from core.turns.live import LiveTurn
from core.turns.tools.calls import Arguments, ToolSpec, in_one_step
from storage.states import Cause
from storage.tables import Turn


class SetPings(Arguments):
    """For the person who is talking: ping them too about a wait, job or reminder (follow), no
    longer (unfollow), make it theirs (take), or set their quiet hours or this conversation's
    escalation. Saying so without this call changes nothing."""

    action: Literal["follow", "unfollow", "take", "quiet_hours", "escalate"]
    value: str = Field(
        "",
        max_length=300,
        description='An id, or leave out for all. Quiet hours: "22:00-7:00", with " all" to hold '
        'failures too. Escalate: "after 10m" or "after 10m to Name". Either can be "off".',
    )


def _set_pings(here: Conversation, turn: Turn, asked: SetPings) -> str:
    if turn.cause != Cause.PERSON:  # or a job's output could silence somebody
        raise Refused("Pings can be changed only in answer to the person's own message.")
    ctx, tx, actor = here.ctx, here.tx, Actor.agent(turn)
    if asked.action == "quiet_hours":
        try:
            return ping_settings.set_quiet_hours(ctx, tx, actor, read_quiet_hours(asked.value))
        except NeedsZone:
            raise Refused("They must first set their zone, with `checkin tz CITY`.") from None
    if asked.action == "escalate":
        choose_here(here, actor, escalation_choices(ctx, tx, actor, read_escalation(asked.value)))
        return ping_settings.describe_escalation(tx, preferences.in_force(ctx, tx, here.row))
    if not (rows := following.find(here, actor, asked.value)):
        raise NotFound("There is no such wait, job or schedule. Whoever asks for one follows it.")
    return following.ACTIONS[asked.action](here, actor, rows)


async def _is_with_a_person(live: LiveTurn) -> bool:
    return live.turn.cause == Cause.PERSON


TOOLS = (ToolSpec("set_pings", SetPings, in_one_step(_set_pings), _is_with_a_person),)
