"""Preferences, and the owner's time zone."""

from pydantic import Field

from core.actions.preferences import choose_everywhere, choose_here
from core.api.forms import Form, Name, Words
from core.api.operations import owner, owner_row, reads, reads_in, writes, writes_in
from core.api.responses import Choices, Zone
from core.api.waits import require_zone
from core.model import people, preferences
from core.model.context import Context
from core.model.conversation import Conversation
from core.parsing.ping_settings import MOST_REPEATS
from storage.transaction import Transaction

_YEAR = 365 * 86400


class ChoiceChange(Form):
    """Null takes a choice back."""

    steer: bool | None = None
    long_turns: bool | None = None
    run_time: float | None = Field(None, ge=0, le=_YEAR)
    quiet_time: float | None = Field(None, ge=0, le=_YEAR)
    message: Words | None = None
    notify: bool | None = None
    escalate_after: float | None = Field(None, ge=0, le=86400)
    escalate_repeats: int | None = Field(None, ge=0, le=MOST_REPEATS)
    escalate_to: str | None = Field(None, max_length=200, description="A person's id.")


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
    choose_everywhere(ctx, tx, owner(tx), asked.model_dump(exclude_unset=True))
    return _everywhere(ctx, tx)


@reads_in
def show_here(here: Conversation) -> Choices:
    """Show the preferences in force in a conversation."""
    return _here(here)


@writes_in
def change_here(here: Conversation, asked: ChoiceChange) -> Choices:
    """Change a conversation's preferences."""
    choose_here(here, owner(here.tx), asked.model_dump(exclude_unset=True))
    return _here(here)


@reads
def show_zone(_: Context, tx: Transaction) -> Zone:
    """Show the owner's time zone."""
    return Zone(zone=people.zone_of(tx, people.OWNER_ID))


@writes
def set_zone(_: Context, tx: Transaction, asked: ZoneChange) -> Zone:
    """Set the owner's time zone."""
    zone, person = require_zone(asked.zone), owner_row(tx)
    if asked.chosen or not person.zone_chosen:
        person.zone, person.zone_chosen = zone, asked.chosen
    return Zone(zone=person.zone)


def _everywhere(ctx: Context, tx: Transaction) -> Choices:
    in_force = preferences.in_force(ctx, tx, None)
    return Choices(preferences=in_force, chosen=list(preferences.global_choices(tx)))


def _here(here: Conversation) -> Choices:
    in_force = preferences.in_force(here.ctx, here.tx, here.row)
    return Choices(preferences=in_force, chosen=list(here.row.preferences))
