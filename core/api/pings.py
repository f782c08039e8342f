"""Who is pinged about a wait, and the owner's quiet hours."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from core.actions import following, ping_settings
from core.actions.common import confirm
from core.api.forms import Form, ForPerson, Name
from core.api.operations import owner, owner_row, program, reads, writes, writes_in
from core.api.responses import Outcome
from core.errors import NotFound, Refused
from core.model import people
from core.model.context import Context
from core.model.conversation import Conversation
from core.model.views import View
from core.parsing.following import Wish
from core.parsing.ping_settings import QuietRange
from storage.tables import Person
from storage.transaction import Transaction

_TimeOfDay = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")]


class FollowingChange(ForPerson):
    action: Wish
    id: Name = Field(description="Of a check-in, a job or a schedule.")


class QuietHoursChange(Form):
    start: _TimeOfDay
    end: _TimeOfDay
    everything: bool = Field(False, description="Also hold failures, questions and reminders.")


class QuietHoursView(View):
    start: str | None = None
    end: str | None = None
    everything: bool = False


@writes_in
def change_following(here: Conversation, asked: FollowingChange) -> Outcome:
    """Follow or unfollow a check-in, a job or a schedule, or take a check-in over."""
    actor = program(here, asked.person_id) if asked.person_id else owner(here.tx)
    actor = replace(actor, operator=here.is_operator(actor.person_id))
    if not (rows := [row for row in following.find(here, actor, asked.id) if row.id == asked.id]):
        raise NotFound("That is no longer open in this conversation.")
    return Outcome(message=confirm(here, actor, following.ACTIONS[asked.action](here, actor, rows)))


@reads
def show_quiet_hours(_: Context, tx: Transaction) -> QuietHoursView:
    """Show the owner's quiet hours."""
    return _view(tx.people.get(people.OWNER_ID))


@writes
def set_quiet_hours(ctx: Context, tx: Transaction, asked: QuietHoursChange) -> QuietHoursView:
    """Set the owner's quiet hours, in the owner's time zone."""
    if asked.start == asked.end:
        raise Refused("Quiet hours cannot end when they start.")
    ping_settings.set_quiet_hours(ctx, tx, owner(tx), QuietRange(**asked.model_dump()))
    return _view(owner_row(tx))


@writes
def clear_quiet_hours(ctx: Context, tx: Transaction) -> QuietHoursView:
    """Turn the owner's quiet hours off."""
    ping_settings.set_quiet_hours(ctx, tx, owner(tx), None)
    return QuietHoursView()


def _view(person: Person | None) -> QuietHoursView:
    return QuietHoursView.model_validate((person and person.quiet_hours) or {})
