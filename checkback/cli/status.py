"""`checkback status` and `checkback reports`."""

import asyncio
import json

import typer

from checkback.cli.app import Json
from checkback.cli.screen import BOLD, GREEN, RED, YELLOW, indented, local_time, say
from checkback.client import Client
from checkback.discovery import Address, Mode
from checkback.settings import configured_platforms
from core.api.responses import Reports, Status
from core.parsing.durations import say_duration
from core.wording import counted, shorten

NOT_RUNNING = 3  # as for init scripts and systemctl
_SHOWN_FROM = 5.0  # seconds; a shorter wait in a queue is ordinary


def status(as_json: Json = False) -> None:
    """Show each bridge's health, faults, the queues, and the conversations that are gone.

    Exits with 3 if the service is not running.
    """
    service, found = asyncio.run(_status())
    if as_json:
        about = {"running": service is not None, "url": service and service.url}
        about["embedded"] = service is not None and not service.lasting
        print(json.dumps(about | found.model_dump(mode="json"), indent=2))
    else:
        _show_service(service, found)
        _show_deliveries(found)
    raise typer.Exit(0 if service else NOT_RUNNING)


def reports(as_json: Json = False) -> None:
    """Show the replies that were reported on the page."""
    found = asyncio.run(_reports())
    if as_json:
        print(found.model_dump_json(indent=2))
        return
    for report in found.reports:
        say(f"{report.id}  {report.reason}  (version {report.version})", BOLD)
        if report.note:
            say(indented(f"Note: {report.note}", 2))
        say(indented(report.reply, 4))
        say()
    say(f"{counted(len(found.reports), 'report')}.")


async def _status() -> tuple[Address | None, Status]:
    async with Client(Mode.API_ONLY) as client:
        return await client.service(), await client.get(Status, "/api/status")


async def _reports() -> Reports:
    async with Client(Mode.API_ONLY) as client:
        return await client.get(Reports, "/api/reports")


def _show_service(service: Address | None, found: Status) -> None:
    if service is None:
        say("Checkback is not running. Start it with `checkback serve`.", YELLOW)
        for name in configured_platforms():
            say(f"  {name:<12} set up, not connected")
        return
    how = f"running at {service.url}" if service.lasting else "running only inside another command"
    say(f"Checkback {found.version} is {how} (process {service.pid}).", BOLD)
    for bridge in found.bridges:
        state = "connected" if bridge.connected else "down"
        detail = f": {bridge.detail}" if bridge.detail else ""
        line = f"  {bridge.platform:<12} {state} since {local_time(bridge.since)}{detail}"
        say(line, GREEN if bridge.connected else RED)
    if not found.bridges:
        say("  No bridge is set up. `checkback setup` connects one.")
    for source, why in found.faults.items():
        say(f"  Fault in the {source}: {why}", RED)
    for queue in found.queues:
        if not queue.stuck and (queue.oldest_seconds or 0) >= _SHOWN_FROM:
            oldest = say_duration(queue.oldest_seconds or 0)
            say(f"  Behind in the {queue.name}: {queue.depth:,} waiting, up to {oldest}", YELLOW)


def _show_deliveries(found: Status) -> None:
    outbox = found.outbox
    oldest = (
        f", the oldest for {say_duration(outbox.oldest_seconds)}" if outbox.oldest_seconds else ""
    )
    waiting = f"{counted(outbox.depth, 'post')} waiting{oldest}" if outbox.depth else "empty"
    say(f"Outbox: {waiting}")
    if found.gone:
        say("Conversations that take no posts:")
    for place in found.gone:
        why = f"{place.gone} ({'paused, and tried again' if place.closed else 'deleted'})"
        say(f"  {place.platform} {place.id} “{shorten(place.title, 40)}”: {why}", YELLOW)
