"""`checkback audit`."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Annotated

import typer

from checkback.cli.app import Json
from checkback.cli.screen import exact_time, note, say, table
from checkback.client import Client
from checkback.discovery import Mode
from core.model.cost_views import AuditEntryView, AuditTrail
from core.model.views import iso
from core.parsing.durations import read_duration

_PAGE = 1000
_DAYS_BACK = {"today": 0, "yesterday": 1}
_WHEN = "Such as 2h, yesterday, 2030-01-31 or 2030-01-31T09:00."


def audit(
    person: Annotated[
        str | None, typer.Option(help="Who acted or approved: a name, or an id such as slack:U1.")
    ] = None,
    action: Annotated[
        list[str] | None, typer.Option(help="Such as run, approve or kill. It can be repeated.")
    ] = None,
    conversation: Annotated[str | None, typer.Option(metavar="ID")] = None,
    subject: Annotated[
        str | None, typer.Option(metavar="ID", help="A job, wait, schedule, person or device.")
    ] = None,
    grep: Annotated[str | None, typer.Option(help="Text in the command or the detail.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help=_WHEN)] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help=_WHEN)] = None,
    limit: Annotated[int, typer.Option(min=0, help="The latest so many. 0 is all.")] = 100,
    as_json: Json = False,
) -> None:
    """Show who ran, approved, allowed, killed, paired or changed what, where and when."""
    named = {
        "person_id": person,
        "action": ",".join(action or ()),
        "conversation_id": conversation,
        "subject_id": subject,
        "q": grep,
        "since": since and _instant(since, "--since"),
        "until": until and _instant(until, "--until"),
    }
    query = {name: value.strip() for name, value in named.items() if value}
    trail = asyncio.run(_fetch(query, limit))
    if as_json:
        print(trail.model_dump_json(indent=2))
    elif trail.entries:
        heads = "WHEN", "WHO", "ACTION", "WHERE", "ID", "APPROVAL", "WHAT"
        table(heads, [_row(entry) for entry in reversed(trail.entries)])
    else:
        say("No entry matches." if query else "The audit trail is empty.")
    if trail.next_before:
        note(f"These are the latest {limit:,}. --limit 0 shows all.")


async def _fetch(query: dict[str, str], limit: int) -> AuditTrail:
    entries: list[AuditEntryView] = []
    before: int | str = ""
    async with Client(Mode.API_ONLY) as client:
        while True:
            size = min(limit - len(entries), _PAGE) if limit else _PAGE
            page = await client.get(AuditTrail, "/api/audit", limit=size, before=before, **query)
            entries += page.entries
            if page.next_before is None or len(entries) == limit:
                return AuditTrail(entries=entries, next_before=page.next_before)
            before = page.next_before


def _row(entry: AuditEntryView) -> Sequence[str]:
    where = f"{entry.place} {entry.conversation_id}" if entry.conversation_id else "-"
    doing = exact_time(entry.at), entry.who, entry.action, where
    return *doing, entry.subject_id or "-", entry.approval or "-", entry.detail


def _instant(words: str, option: str) -> str:
    """A time with no offset is the terminal's."""
    words = words.strip().casefold()
    with suppress(ValueError, OverflowError, OSError):
        if words in _DAYS_BACK:
            midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)  # noqa: DTZ005
            return iso((midnight - timedelta(days=_DAYS_BACK[words])).timestamp())
        if (seconds := read_duration(words.removesuffix(" ago"))) is not None:
            return iso(time.time() - seconds)
        return iso(datetime.fromisoformat(words.upper()).timestamp())
    raise typer.BadParameter(f"“{words}” is no time. {_WHEN}", param_hint=option)
