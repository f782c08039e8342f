"""Who gets in: `checkback pair`, `checkback people` and `checkback link`."""

import asyncio
import sys
from typing import Annotated, Literal

import typer
from yarl import URL

from checkback.cli.app import Json
from checkback.cli.screen import local_time, note, relative_time, say, table
from checkback.client import Client, route
from checkback.discovery import Mode
from checkback.settings import person_id, reachable_url
from core.api.responses import Devices, Link, Outcome, People, PersonView, Strangers
from core.errors import Refused
from core.wording import shorten


def pair(
    code: Annotated[list[str], typer.Argument(metavar="CODE", help="From the bot's answer.")],
    operator: Annotated[
        bool, typer.Option("--operator", help="They may also run and approve commands.")
    ] = False,
) -> None:
    """Let in the person whose direct message got this code. It needs no restart."""

    async def work() -> None:
        async with Client(Mode.API_ONLY) as client:
            await admit(client, "".join(code), operator)

    asyncio.run(work())


def people(
    action: Annotated[Literal["list", "remove"], typer.Argument()] = "list",
    who: Annotated[str | None, typer.Argument(help="Such as telegram:42.")] = None,
    as_json: Json = False,
) -> None:
    """List who is let in, or take back a pairing: checkback people remove telegram:42."""
    if (action == "remove") != (who is not None):
        raise typer.BadParameter("to remove somebody: checkback people remove PLATFORM:ID")
    try:
        named = who and person_id(who.strip())
    except ValueError as error:
        raise Refused(str(error)) from None
    asyncio.run(_remove(route("/api/people", named)) if named else _list_people(as_json))


def link(
    listing: Annotated[bool, typer.Option("--list", help="List the signed-in devices.")] = False,
    revoke: Annotated[str | None, typer.Option(metavar="ID", help="Sign a device out.")] = None,
    revoke_all: Annotated[
        bool, typer.Option("--revoke-all", help="Sign every device out, and void unused links.")
    ] = False,
    qr: Annotated[
        bool | None, typer.Option(help="Draw a QR code. The default in a terminal.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print a one-time link that signs a browser in as an operator, or manage the devices."""
    if listing + (revoke is not None) + revoke_all > 1:
        raise typer.BadParameter("give only one of --list, --revoke and --revoke-all")
    if listing:
        asyncio.run(_list_devices(as_json))
    elif revoke is not None or revoke_all:
        asyncio.run(_remove("/api/devices" if revoke is None else route("/api/devices", revoke)))
    else:
        asyncio.run(_link(sys.stdout.isatty() if qr is None else qr, as_json))


async def admit(client: Client, code: str, operator: bool) -> None:
    person = await client.post(PersonView, "/api/pairings", code=code, operator=operator)
    rights = "an operator" if person.role == "operator" else "a member"
    say(f"{shorten(person.name, 80) or 'Somebody'} ({person.id}) is in, as {rights}.")


async def _remove(path: str) -> None:
    async with Client(Mode.API_ONLY) as client:
        say((await client.delete(Outcome, path)).message)


async def _list_people(as_json: bool) -> None:
    async with Client(Mode.API_ONLY) as client:
        found = await client.get(People, "/api/people")
        strangers = await client.get(Strangers, "/api/pairings")
    if as_json:
        print(found.model_dump_json(indent=2))
        return
    rows = [(p.id, p.role, "pairing" if p.paired else "settings", p.name) for p in found.people]
    if rows:
        table(("ID", "ROLE", "LET IN BY", "NAME"), rows)
    else:
        say("Nobody is let in. A direct message to the bot gets a code for `checkback pair`.")
    for stranger in strangers.pending:
        note(f"{shorten(stranger.name, 80)} ({stranger.id}) holds a pairing code.")


async def _list_devices(as_json: bool) -> None:
    async with Client(Mode.API_ONLY) as client:
        found = await client.get(Devices, "/api/devices")
    if as_json:
        print(found.model_dump_json(indent=2))
    elif rows := [(d.id, relative_time(d.seen_at), d.name) for d in found.devices]:
        table(("ID", "LAST SEEN", "NAME"), rows)
    else:
        say("No device is signed in.")


async def _link(qr: bool, as_json: bool) -> None:
    async with Client(Mode.API_ONLY) as client:
        made, settings = await client.post(Link, "/api/links"), client.settings
        lasting = await client.is_lasting()
    if not (lasting or settings.public_url):  # it names a port that is gone with this command
        if not settings.port:
            raise Refused("CHECKBACK_PORT is 0, so only a running Checkback has an address.")
        root = reachable_url(settings.host, settings.port)
        made = made.model_copy(update={"url": f"{root}/#{URL(made.url).raw_fragment}"})
    if as_json:
        print(made.model_dump_json(indent=2))
        return
    if qr:
        import segno

        segno.make(made.url, error="l").terminal(compact=True, border=2)
    say(made.url)
    note(f"It signs one browser in, until {local_time(made.expires_at)}.")
    if qr and URL(made.url).host in ("127.0.0.1", "::1", "localhost"):
        note("Only this machine can open that address. For a phone, set CHECKBACK_PUBLIC_URL.")
    if not lasting:
        note("Checkback is not running. Start `checkback serve` before you open it.")
