"""Opening the database for a service."""

import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from storage.backup import back_up, dated
from storage.database import Database
from storage.engines import sole_user, sqlite_file
from storage.schema import migrate

log = logging.getLogger(__name__)


@asynccontextmanager
async def opened(url: str, backups: Path) -> AsyncIterator[Database]:
    """Migrated, and closed to other services if it is a file. Raises `StorageError`."""
    async with AsyncExitStack() as stack:
        if path := sqlite_file(url):
            stack.enter_context(sole_user(path))
        db = Database(url)
        stack.push_async_callback(db.close)
        migrate(db.engine, partial(_back_up, url, backups))
        yield db


def _back_up(url: str, backups: Path, revision: str) -> None:
    destination = dated(backups, f"schema-{revision}")
    back_up(url, destination)
    log.info("Migrating the database, after a backup to %s", destination)
