"""Who is pinged about a wait, a job, a schedule or a turn. At first that is whoever asked."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from core import wording
from core.model import people
from core.ports.bridge import Button
from storage.tables import Job, Schedule, Turn, Wait

if TYPE_CHECKING:  # a conversation makes views, and views name followers
    from core.model.conversation import Conversation

Followed = Wait | Job | Schedule | Turn

MOST = 20


def of(row: Followed) -> list[str]:
    return [row.requester_id] if row.followers is None else row.followers


def replace(row: Followed, person_ids: Iterable[str]) -> None:
    distinct = list(dict.fromkeys(person_ids))
    row.followers = None if distinct == [row.requester_id] else distinct


def pass_on(source: Followed, heir: Followed) -> None:
    """Add the followers of `source` to `heir`, which carries on the same work."""
    replace(heir, [*of(heir), *of(source)])


def to_ping(here: "Conversation", row: Followed) -> list[str]:
    """The followers who are still let in."""
    return [who for who in of(row) if not here.was_removed(who)]


def to_ask(here: "Conversation", turn: Turn) -> list[str]:
    """Whom a question pings: the followers, or the requester if nobody follows any more."""
    return to_ping(here, turn) or [turn.requester_id]


def names(here: "Conversation", person_ids: Iterable[str]) -> str:
    return ", ".join(wording.escape(people.name_of(here.tx, who)) for who in person_ids)


def describe(here: "Conversation", row: Followed) -> str:
    """The card's words for who is pinged. They are empty if that is only whoever asked."""
    return "" if row.followers is None else f"pings {names(here, row.followers) or 'nobody'}"


def buttons(here: "Conversation", row: Wait | Schedule) -> list[Button]:
    """The Ping me too button, except in a direct chat, where nobody else could press it."""
    verb = "follow" if isinstance(row, Wait) else "follow_schedule"
    return [] if here.row.direct else [Button("Ping me too", f"{verb}:{row.id}")]
