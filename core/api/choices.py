"""Preferences, and the owner's time zone."""

from pydantic import Field

from core.api.forms import Form, Name, Words
from core.api.operations import owner, reads, reads_room, writes, writes_room
from core.api.waits import require_zone
from core.model import people, preferences
from core.model.context import Context
from core.model.conversation import Room
from core.model.preferences import Preferences
from core.model.views import View
from storage.transaction import Transaction

_YEAR = 365 * 86400


class Choices(View):
    preferences: Preferences
    chosen: list[str] = Field(description="Those that are set at this level, not inherited.")


class ChoiceChange(Form):
    """Null takes a choice back."""

    steer: bool | None = None
    long_turns: bool | None = None
    run_time: float | None = Field(None, ge=0, le=_YEAR)
    quiet_time: float | None = Field(None, ge=0, le=_YEAR)
    message: Words | None = None
    notify: bool | None = None


class Zone(View):
    zone: str | None


class ZoneChange(Form):
    zone: Name
    chosen: bool = Field(False, description="By the person. A browser's does not replace that.")


@reads
def show(ctx: Context, tx: Transaction) -> Choices:
    """Show the preferences for all conversations."""
    return _everywhere(ctx, tx)


@writes
def change(ctx: Context, tx: Transaction, asked: ChoiceChange) -> Choices:
    """Change the preferences for all conversations."""
    preferences.choose_everywhere(ctx, tx, asked.model_dump(exclude_unset=True))
    return _everywhere(ctx, tx)


@reads_room
def show_here(room: Room) -> Choices:
    """Show the preferences in force in a conversation."""
    return _here(room)


@writes_room
def change_here(room: Room, asked: ChoiceChange) -> Choices:
    """Change a conversation's preferences."""
    preferences.choose_here(room, asked.model_dump(exclude_unset=True))
    return _here(room)


@reads
def show_zone(_: Context, tx: Transaction) -> Zone:
    """Show the owner's time zone."""
    return Zone(zone=people.zone_of(tx, people.OWNER_ID))


@writes
def set_zone(_: Context, tx: Transaction, asked: ZoneChange) -> Zone:
    """Set the owner's time zone."""
    zone, person = require_zone(asked.zone), owner(tx)
    if asked.chosen or not person.zone_chosen:
        person.zone, person.zone_chosen = zone, asked.chosen
    return Zone(zone=person.zone)


def _everywhere(ctx: Context, tx: Transaction) -> Choices:
    in_force = preferences.in_force(ctx, tx, None)
    return Choices(preferences=in_force, chosen=list(preferences.global_choices(tx)))


def _here(room: Room) -> Choices:
    in_force = preferences.in_force(room.ctx, room.tx, room.conversation)
    return Choices(preferences=in_force, chosen=list(room.conversation.preferences))
