"""What the drivers' errors mean to us."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import exc
from sqlalchemy.orm.exc import StaleDataError

# Serialization failure, deadlock, unique violation and lock not available.
_RACES = ("40001", "40P01", "23505", "55P03")
_LIMIT_EXCEEDED = "54"


class StorageError(Exception):
    """The database cannot be used just now. The message names the cause."""


class NoDatabase(StorageError):
    """Checkback has never stored anything there."""


def unavailable(error: BaseException) -> StorageError:
    cause = error.orig if isinstance(error, exc.DBAPIError) else error
    first_line = str(cause).partition("\n")[0]
    return StorageError(f"The database is unavailable: {first_line}")


def lost_race(error: Exception) -> bool:
    """Whether another node was in the way, so that the same work can succeed if run again."""
    return isinstance(error, StaleDataError) or _state(error) in _RACES


def is_outage(error: Exception) -> bool:
    """Whether the database is at fault, and not the statement."""
    if not isinstance(error, exc.DBAPIError) or lost_race(error):
        return False
    if isinstance(error.orig, sqlite3.Error):
        code = getattr(error.orig, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
        damaged = type(error.orig) is sqlite3.DatabaseError
        return damaged or (isinstance(error, exc.OperationalError) and code != sqlite3.SQLITE_ERROR)
    away = isinstance(error, exc.OperationalError | exc.InternalError | exc.InterfaceError)
    return error.connection_invalidated or (away and not _state(error).startswith(_LIMIT_EXCEEDED))


@contextmanager
def explained() -> Iterator[None]:
    """For work on the database as a whole, where any failure is the operator's to deal with."""
    try:
        yield
    except (exc.DBAPIError, sqlite3.Error) as error:
        raise unavailable(error) from error
    except OSError as error:
        raise StorageError(
            f"Cannot use {error.filename or 'the disk'}: {error.strerror}"
        ) from error


def _state(error: Exception) -> str:
    return getattr(getattr(error, "orig", None), "sqlstate", None) or ""
