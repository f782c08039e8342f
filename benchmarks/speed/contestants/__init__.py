"""What is asked of every contestant. Each module here has an `enter` that yields one."""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

CONVERSATIONS = 100
CALLERS = 50
DURABILITY = ("PRAGMA journal_mode=WAL", "PRAGMA synchronous=FULL")

SERVE = ("-c", "from checkback.cli import main; main()", "serve")  # arguments of Python

Deliver = Callable[[str], None]  # takes a reminder's text, on any thread


@dataclass(frozen=True, slots=True)
class Reminder:
    conversation: int
    text: str
    due_at: float


class Contestant(Protocol):
    async def arm(self, reminder: Reminder) -> None:
        """Return once it is durable."""

    def multiply(self, times: int) -> None:
        """Copy every pending reminder, by SQL: arming a million would take some an hour."""


class Looker(Protocol):
    """Runs check-ins. A model ends the even ones, and gives the odd ones another look."""

    async def arm_check_ins(self, count: int) -> float:
        """Each is in a conversation of its own. Returns the moment, still to come, of them all."""


def news_of(number: int) -> str:
    """What a check-in posts."""
    return f"Deployment {number} {'is at step 31 of 40' if number % 2 else 'has finished'}."


def make_durable(connection: sqlite3.Connection, _: object = None) -> None:
    for pragma in DURABILITY:
        connection.execute(pragma)


def copy_schedules(database: Path, times: int) -> None:
    changes = {"id": "copy || '-' || id", "due_at": "due_at + copy"}
    copy_rows(database, "schedule", "status = 'armed'", times, changes)


def copy_rows(
    database: Path, table: str, where: str, times: int, changes: Mapping[str, str]
) -> None:
    """`changes` gives the SQL for each column that differs, in which `copy` counts from 1."""
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        columns = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
        values = ", ".join(changes.get(column, f'"{column}"') for column in columns)
        with connection:
            connection.execute(
                "WITH RECURSIVE copies(copy) AS "
                f"(SELECT 1 UNION ALL SELECT copy + 1 FROM copies WHERE copy < {times - 1}) "
                f"INSERT INTO {table} SELECT {values} FROM copies CROSS JOIN {table} WHERE {where}"
            )
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
