"""`checkback list` and `checkback cancel`."""

import asyncio
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated

import typer

from checkback.cli.app import Json
from checkback.cli.screen import local_time, note, relative_time, say, table
from checkback.client import Client, route
from checkback.discovery import Mode
from core.api.responses import Outcome, Overview
from core.errors import NotFound, Refused
from core.model.views import JobView
from core.wording import counted, shorten

_WAITS = "/api/waits"
_MOST = 1000


def list_waits(as_json: Json = False) -> None:
    """List the check-ins, watches, schedules and running jobs of every conversation."""
    asyncio.run(_list(as_json))


def cancel(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="From `checkback list`.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every check-in, watch and schedule. Jobs run on.")
    ] = False,
) -> None:
    """Cancel check-ins, watches or schedules, or kill jobs."""
    if bool(ids) == everything:
        raise typer.BadParameter("give an ID from `checkback list`, or --all")
    asyncio.run(_cancel(ids) if ids else _cancel_all())


async def _list(as_json: bool) -> None:
    async with Client(Mode.API_ONLY) as client:
        waits = await client.get(Overview, _WAITS, limit=_MOST)
        running = await client.service()
    if as_json:
        print(waits.model_dump_json(indent=2))
    elif rows := list(_rows(waits)):
        table(("ID", "KIND", "WHEN", "WHERE", "WHAT"), rows)
    else:
        say("Nothing is being waited on.")
    if waits.more:
        note(f"These are the first {_MOST:,} of each kind.")
    if not running:
        note("Checkback is not running, so nothing fires, and jobs are shown as last seen.")


def _rows(waits: Overview) -> Iterator[Sequence[str]]:
    where = {place.id: f"{place.platform} {place.id}" for place in waits.conversations}
    for wait in waits.check_ins:
        kind = wait.kind.replace("_", "-")
        when = f"{local_time(wait.due_at)} ({relative_time(wait.due_at)})"
        if wait.status != "armed":
            when = wait.paused or wait.status
        elif wait.kind != "check_in":
            when = f"until {local_time(wait.due_at)}"
        what = " · ".join(filter(None, [shorten(wait.waiting_on, 100), wait.evidence]))
        yield wait.id, kind, when, where[wait.conversation_id], what
    for schedule in waits.schedules:
        kind = "reminder" if schedule.kind == "words" else "work"
        when = f"{local_time(schedule.due_at)} ({relative_time(schedule.due_at)})"
        what = shorten(schedule.text, 100) + (" · repeats" if schedule.rule else "")
        yield schedule.id, kind, when, where[schedule.conversation_id], what
    for job in waits.jobs:
        when = f"started {relative_time(job.started_at)}"
        yield (
            job.id,
            "job",
            when,
            where[job.conversation_id],
            shorten(job.command, 100) + (f" on {job.remote}" if job.remote else ""),
        )


async def _cancel(ids: Sequence[str]) -> None:
    from checkback.cli.markdown import drawn

    faults = []
    async with Client(Mode.API_ONLY) as client:
        for wait_id in ids:
            try:
                outcome = await client.delete(Outcome, route(_WAITS, wait_id))
            except Refused as refusal:
                faults.append(str(refusal))
                continue
            print(drawn(outcome.message, sys.stdout))
            if not await client.service():
                await _kill_if_a_job(client, wait_id.strip())
    if faults:
        raise Refused(" ".join(faults))


async def _kill_if_a_job(client: Client, wait_id: str) -> None:
    """The job is marked to be stopped, but no engine is running that would kill it."""
    from checkback.client.remote import connected
    from runners.jobs.host import LocalJobHost

    try:
        job = await client.get(JobView, route("/api/jobs", wait_id))
    except NotFound:
        return
    if job.remote is None:
        await LocalJobHost(client.settings.jobs_folder).stop(job.id)
        return
    try:
        async with connected(client, job.remote) as remote:
            await remote.stop(job.id)
    except Refused as refusal:
        say(f"{refusal} The job is stopped once `checkback serve` gets through.")


async def _cancel_all() -> None:
    cancelled = 0
    async with Client(Mode.API_ONLY) as client:
        while True:
            waits = await client.get(Overview, _WAITS, limit=_MOST)
            ids = [wait.id for wait in waits.check_ins] + [plan.id for plan in waits.schedules]
            for wait_id in ids:
                with suppress(NotFound):  # it has ended meanwhile
                    await client.delete(Outcome, route(_WAITS, wait_id))
                    cancelled += 1
            if not (ids and waits.more):
                break
    say(f"Stopped {counted(cancelled, 'wait')}." if cancelled else "There was nothing to cancel.")
    for job in waits.jobs:
        say(f"Still running: {shorten(job.command, 60)}. To kill it: checkback cancel {job.id}")
