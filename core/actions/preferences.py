"""Changing the preferences of one conversation, or of all."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from core.actions.common import acted, require_operator
from core.actions.ping_settings import require_sound_escalation
from core.errors import Refused
from core.model import audit, people, preferences
from core.model.actor import Actor
from core.model.context import Context
from core.model.conversation import Conversation
from core.parsing.ping_settings import Escalation
from core.parsing.recipients import GROUP, ME
from core.ports.bridge import Mentioned
from storage.transaction import Transaction


def choose_here(here: Conversation, actor: Actor, changes: Mapping[str, Any]) -> None:
    here.row.preferences = _merged(here.ctx, here.tx, here.row.preferences, changes)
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
    merged = _merged(ctx, tx, preferences.global_choices(tx), changes)
    tx.remember(preferences.KEY, json.dumps(merged))
    audit.record_global(ctx, tx, actor, "settings", f"everywhere: {_in_words(changes)}")
    tx.signal("preferences")
    tx.emit("preferences.changed", {}, ctx.clock.now())


def escalation_choices(
    ctx: Context,
    tx: Transaction,
    actor: Actor,
    asked: Escalation | None,
    mentioned: Sequence[Mentioned] = (),
) -> dict[str, Any]:
    """An escalation as a change of preferences. With None, the choices are taken back."""
    second = _second_person(ctx, tx, actor, asked.to, mentioned) if asked and asked.to else ""
    return {
        "escalate_after": asked and asked.after,
        "escalate_repeats": asked and asked.repeats,
        "escalate_to": asked and second,
    }


def _second_person(
    ctx: Context, tx: Transaction, actor: Actor, name: str, mentioned: Sequence[Mentioned]
) -> str:
    """The id of the person to escalate to. A mention tells two people of one name apart."""
    platform = people.platform_of(actor.person_id)
    mention = next((each for each in mentioned if each.typed == name), None)
    if ME.fullmatch(name):
        return actor.person_id
    if GROUP.fullmatch(name) or (mention and not mention.person):
        raise Refused(f"I escalate to one person, never to a group or a bot such as {name}.")
    if not (mention and mention.person):
        return people.identify(ctx.access, tx, name, platform)
    person_id = f"{platform}:{mention.person.id}"
    if not ctx.access.admits(tx, person_id, external=mention.person.external):
        raise Refused(f"{name} is not let in, and so cannot be pinged.")
    return person_id


def _in_words(changes: Mapping[str, Any]) -> str:
    said = (f"{name} {'default' if value is None else value}" for name, value in changes.items())
    return ", ".join(said)


def _merged(
    ctx: Context, tx: Transaction, chosen: Mapping[str, Any], changes: Mapping[str, Any]
) -> dict[str, Any]:
    """The choices with the changes applied and checked. A change to None takes a choice back."""
    merged = {name: value for name, value in {**chosen, **changes}.items() if value is not None}
    checked = preferences.checked(ctx, merged)
    if any(name.startswith("escalate_") for name in changes):
        require_sound_escalation(ctx, tx, checked)
    return checked.model_dump(include=set(merged))
