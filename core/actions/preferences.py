"""Changing the preferences of one conversation, or of all."""

import json
from collections.abc import Mapping
from typing import Any

from core.actions.common import acted, require_operator
from core.model import audit, preferences
from core.model.actor import Actor
from core.model.context import Context
from core.model.conversation import Conversation
from storage.transaction import Transaction


def choose_here(here: Conversation, actor: Actor, changes: Mapping[str, Any]) -> None:
    here.row.preferences = _merged(here.ctx, here.row.preferences, changes)
    if "message" in changes:
        here.row.nudge_author_id = actor.person_id
    acted(here, actor)
    audit.record(here, actor, "settings", _in_words(changes))
    here.tx.signal("preferences")
    here.changed()


def choose_everywhere(
    ctx: Context, tx: Transaction, actor: Actor, changes: Mapping[str, Any]
) -> None:
    require_operator(actor, "change the settings of all conversations")
    tx.remember(preferences.KEY, json.dumps(_merged(ctx, preferences.global_choices(tx), changes)))
    audit.record_global(ctx, tx, actor, "settings", f"everywhere: {_in_words(changes)}")
    tx.signal("preferences")
    tx.emit("preferences.changed", {}, ctx.clock.now())


def _in_words(changes: Mapping[str, Any]) -> str:
    said = (f"{name} {'default' if value is None else value}" for name, value in changes.items())
    return ", ".join(said)


def _merged(ctx: Context, chosen: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A change to None takes the choice back."""
    merged = {name: value for name, value in {**chosen, **changes}.items() if value is not None}
    return preferences.checked(ctx, merged).model_dump(include=set(merged))
