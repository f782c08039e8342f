"""`checkback backup`, `restore` and `why`. They go straight to the database."""

import time
from pathlib import Path
from typing import Annotated

import typer
from sqlmodel import Session

from checkback.cli.screen import BOLD, exact_time, note, say, table
from checkback.wiring import configure
from core.api.transitions import explain
from core.errors import Refused
from storage import backup as backups
from storage import schema
from storage.engines import connected
from storage.errors import NoDatabase, StorageError
from storage.transaction import Transaction


def backup(
    path: Annotated[
        str | None, typer.Argument(help="A new file, or a folder. By default, backups/ at home.")
    ] = None,
) -> None:
    """Copy the database into one file, and print its path. The service can be running."""
    settings = configure().settings
    place = Path(path).expanduser() if path else settings.backups
    is_folder = not path or path.endswith("/") or place.is_dir()
    destination = backups.dated(place, "checkback") if is_folder else place
    backups.back_up(settings.database, destination)
    say(str(destination))


def restore(
    path: Annotated[Path, typer.Argument(help="A file that `checkback backup` wrote.")],
    force: Annotated[
        bool, typer.Option("--force", help="Go on even if the database cannot be saved first.")
    ] = False,
) -> None:
    """Replace the database with a backup, saving it first. Stop the service before."""
    settings = configure().settings

    def save_first() -> None:
        saved = backups.dated(settings.backups, "before-restore")
        try:
            backups.back_up(settings.database, saved)
        except NoDatabase:
            return
        except StorageError as error:
            if not force:
                raise Refused(f"{error} (to replace it without a copy, add --force)") from None
        else:
            note(f"What it held until now is in {saved}")

    backups.restore(settings.database, path.expanduser(), save_first)
    say(f"Restored {path}")


def why(subject_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Print the history of a check-in, a job or a schedule. The service need not be running."""
    config = configure()
    redact = config.secrets.redact
    with connected(config.settings.database, writer=False) as connection:
        if schema.require_revision(connection) != schema.revisions()[-1]:
            raise Refused("The database is from an older version. `checkback serve` migrates it.")
        found = explain(Transaction(Session(connection)), subject_id.strip().lower(), time.time())
    say(redact(found.what), BOLD)
    say(f"For  {found.whose}")
    say(f"Now  {redact(found.state)}")
    if found.started:
        say(f"By   {found.started}")
    if found.cost:
        say(f"Used {found.cost}")
    say()
    if found.steps:
        rows = [(exact_time(step.at), step.status, redact(step.why)) for step in found.steps]
        table(("When", "State", "Why"), rows)
    else:
        note("Its steps were older than CHECKBACK_RETENTION_DAYS, and have been removed.")
