"""What is compared, and the targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from benchmarks.history import COMMIT

NAMES = {
    "checkback": "Checkback",
    "earlier": f"Commit {COMMIT}",
    "apscheduler": "APScheduler",
    "dbos": "DBOS",
    "floor": "sqlite3 floor",
    "imports": "Imports only",
}
_SCHEDULERS = ("checkback", "apscheduler", "dbos", "floor")
_STARTERS = ("checkback", "imports")

Results = Mapping[tuple[str, str, str], Sequence[float]]  # by trial, contestant and figure


@dataclass(frozen=True, slots=True)
class Target:
    """Checkback's figure is `times` that of `contestant` in `trial`, or better."""

    times: float
    contestant: str = "checkback"
    trial: str | None = None  # by default, the row's own


@dataclass(frozen=True, slots=True)
class Row:
    title: str
    trial: str
    figure: str
    targets: Sequence[Target] = ()
    contestants: Sequence[str] = _SCHEDULERS
    charted: bool = False
    most: float | None = None  # a target that needs no other contestant

    @property
    def more_is_better(self) -> bool:
        return self.figure == "rate"


_FEW, _MANY = "10,000 pending", "1,000,000 pending"
_AS_WITH_FEW = [Target(1.5, trial=_FEW)]
_HALF_OF_SQLITE = [Target(0.5, trial="SQLite")]
_QUICK, _SMALL = [Target(1.5, "imports")], [Target(1.3, "imports")]
_OURS = ["checkback"]

GROUPS: Mapping[str, Sequence[Row]] = {
    "burst": [
        Row(
            "2,000 reminders due at once, posts/s",
            "burst",
            "rate",
            [Target(2, "apscheduler"), Target(0.5, "floor")],
            charted=True,
        )
    ],
    "lateness": [
        Row(f"{_FEW}, median lateness, ms", _FEW, "p50"),
        Row(f"{_FEW}, p99 lateness, ms", _FEW, "p99", charted=True),
        Row(
            f"{_FEW}, p99 lateness on `/ws/events`, ms",
            "/ws/events",
            "p99",
            [Target(1.5, "apscheduler", _FEW)],
            _OURS,
        ),
        Row(f"{_FEW}, memory, MB", _FEW, "memory"),
    ],
    "check-ins": [
        Row(
            "1,000 check-ins due at once, posts/s",
            "SQLite",
            "rate",
            [Target(3, "earlier"), Target(5, "dbos")],
            ["checkback", "earlier", "dbos"],
            charted=True,
        )
    ],
    "postgres": [
        Row("The same on PostgreSQL, posts/s", "PostgreSQL", "rate", _HALF_OF_SQLITE, _OURS),
        Row("The same with two nodes, posts/s", "two nodes", "rate", _HALF_OF_SQLITE, _OURS),
    ],
    "million": [
        Row(f"{_MANY}, p99 lateness, ms", _MANY, "p99", _AS_WITH_FEW, _OURS),
        Row(f"{_MANY}, memory, MB", _MANY, "memory", _AS_WITH_FEW, _OURS),
    ],
    "arming": [
        Row(
            "Arming from 50 callers, /s", "arming", "rate", [Target(3, "apscheduler")], charted=True
        )
    ],
    "turn": [
        Row("A turn after 100 messages, ms", "100 messages", "turn", (), _OURS),
        Row(
            "A turn after 10,000 messages, ms",
            "10,000 messages",
            "turn",
            [Target(1.5, trial="100 messages")],
            _OURS,
        ),
    ],
    "start": [
        Row("First start, ms", "start", "first ready", _QUICK, _STARTERS),
        Row("Later starts, ms", "start", "ready", _QUICK, _STARTERS),
        Row("Idle memory after the first start, MB", "start", "first memory", _SMALL, _STARTERS),
        Row("Idle memory after later starts, MB", "start", "memory", _SMALL, _STARTERS, most=85),
    ],
}


def without(contestant: str, row: Row) -> Row:
    """It stays where a target names it."""
    if any(target.contestant == contestant for target in row.targets):
        return row
    return replace(row, contestants=[name for name in row.contestants if name != contestant])


def needed_for(rows: Sequence[Row]) -> list[tuple[str, str]]:
    """Each trial and contestant that these rows show or are held against."""
    shown = [(row.trial, name) for row in rows for name in row.contestants]
    bases = [(t.trial or row.trial, t.contestant) for row in rows for t in row.targets]
    return list(dict.fromkeys([*shown, *bases]))
