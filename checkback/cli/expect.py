"""`checkback expect`. Only the URL goes to stdout, so that a script can keep it."""

import asyncio
import time
from typing import Annotated

import typer

from checkback.cli.screen import local_time, note
from checkback.client import CHATS, Client, NotRunning, route
from checkback.client.here import local_zone
from core.api.responses import CallbackView
from core.errors import Refused
from core.parsing.expectations import Expectation, read_expectation
from core.parsing.times import NeedsZone


def expect(
    what: Annotated[list[str], typer.Argument(metavar="WHAT...", help="What will report.")],
    to: Annotated[
        str | None, typer.Option(metavar="CHAT", help="Report there, as for `checkback run`.")
    ] = None,
    within: Annotated[
        str | None, typer.Option(metavar="TIME", help="The deadline, such as 3h. By default, 24h.")
    ] = None,
    every: Annotated[
        str | None, typer.Option(metavar="TIME", help="Make it a heartbeat, due so often.")
    ] = None,
    grace: Annotated[
        str | None, typer.Option(metavar="TIME", help="How late a heartbeat may be.")
    ] = None,
) -> None:
    """Print a URL for work elsewhere to report to: `./export.sh; curl $URL/$?`."""
    options = {"within": within, "every": every, "grace": grace}
    words = [*what, *(f"{name} {value}" for name, value in options.items() if value is not None)]
    try:
        asked = read_expectation(" ".join(words), time.time(), local_zone())
    except NeedsZone:
        raise Refused("That time needs a zone, and this machine names none. Set TZ.") from None
    asyncio.run(_expect(asked, to))


async def _expect(asked: Expectation, to: str | None) -> None:
    async with Client(None) as client:
        if not await client.is_lasting():
            raise NotRunning
        place = await client.locate(to, asked.subject[:200])
        made = await client.post(
            CallbackView,
            route(CHATS, place.conversation_id, "/callbacks"),
            waiting_on=asked.subject,
            person_id=place.person_id,
            deadline_seconds=asked.deadline,
            every_seconds=asked.every,
            grace_seconds=asked.grace,
        )
    print(made.url)
    note(f"Expecting {made.waiting_on} by {local_time(made.due_at)}, as {made.id}.")
    if made.warning:
        note(made.warning)
