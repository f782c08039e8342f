"""Letting waits go on past the limits: one more round, or until a time."""

from collections.abc import Sequence

from core.actions.common import acted, confirm, resume, subjects
from core.model import audit, limits
from core.model.actor import Actor
from core.model.conversation import Conversation
from core.model.views import iso
from core.parsing.durations import say_duration
from storage.states import QUESTIONS
from storage.tables import Schedule, Wait


def keep_waiting(here: Conversation, actor: Actor) -> str:
    """Let the waits go on. As with anything that a person does, this resets the limits."""
    _carry_on(here, actor)
    return confirm(here, actor, "I will keep waiting.")


def keep_checking_until(
    here: Conversation, actor: Actor, waits: Sequence[Wait], work: Sequence[Schedule], until: float
) -> str:
    _carry_on(here, actor)
    capped = limits.capped_extension(here.now, until)
    rows: list[Wait | Schedule] = [*waits, *work]
    for row in rows:
        row.extended_until = capped
        subject = row.waiting_on if isinstance(row, Wait) else row.text
        audit.record(here, actor, "extend", f"{subject}, until {iso(capped)}", row.id)
    names = subjects(waits, work)
    said = f"I will keep checking on {names} until {here.moment(capped, actor.person_id)}"
    if capped < until:
        said += f", since {say_duration(limits.LONGEST_EXTENSION)} is the most at a time"
    return confirm(here, actor, f"{said}, with up to {limits.MOST_EXTRA_TURNS} looks.")


def _carry_on(here: Conversation, actor: Actor) -> None:
    acted(here, actor)
    here.row.awaiting_answer = False  # at a limit, the agent's question is whether to go on
    resume(here, f"{actor.name} said to keep waiting", *QUESTIONS)
