"""What people can set for all conversations, and again for one."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from core.errors import Refused
from core.model.context import Context
from core.model.conversation import Room
from storage.tables import Conversation
from storage.transaction import Transaction

_KEY = "preferences"
_Interval = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Preferences(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    steer: bool = False  # a message sent during a turn goes into it
    long_turns: bool = True
    run_time: _Interval
    quiet_time: _Interval
    message: Annotated[str, Field(min_length=1, max_length=1000)] = (
        "Everything OK? In a sentence or two, say what you are doing and whether you are stuck or "
        "waiting on something. Then carry on."
    )
    notify: bool = False


def global_choices(tx: Transaction) -> dict[str, Any]:
    return dict(json.loads(tx.recall(_KEY) or "{}"))


def in_force(ctx: Context, tx: Transaction, conversation: Conversation | None) -> Preferences:
    return _checked(ctx, global_choices(tx) | (conversation.preferences if conversation else {}))


def choose_here(room: Room, changes: Mapping[str, Any]) -> None:
    room.conversation.preferences = _merged(room.ctx, room.conversation.preferences, changes)
    room.tx.signal("preferences")
    room.changed()


def choose_everywhere(ctx: Context, tx: Transaction, changes: Mapping[str, Any]) -> None:
    tx.remember(_KEY, json.dumps(_merged(ctx, global_choices(tx), changes)))
    tx.signal("preferences")


def _merged(ctx: Context, chosen: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A change to None takes the choice back."""
    merged = {name: value for name, value in {**chosen, **changes}.items() if value is not None}
    return _checked(ctx, merged).model_dump(include=set(merged))


def _checked(ctx: Context, chosen: Mapping[str, Any]) -> Preferences:
    rules = ctx.rules
    defaults = {"run_time": rules.long_turn_run_time, "quiet_time": rules.long_turn_quiet_time}
    try:
        return Preferences.model_validate({**defaults, **chosen})
    except ValidationError as error:
        raise Refused.because(error) from None
