"""Runs the trials in rounds, so that a busy moment falls on every contestant alike."""

import argparse
import os
import platform
import sqlite3
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed import report
from benchmarks.speed.processes import measure
from benchmarks.speed.rows import GROUPS, NAMES, Results, Row, needed_for, without
from tests.support.postgres import find_programs


def run(rows: Sequence[Row], rounds: int) -> Results:
    results = defaultdict(list)
    for _ in range(rounds):
        for trial, contestant in needed_for(rows):
            began, figures = time.monotonic(), measure(trial, contestant)
            for name, figure in figures.items():
                results[trial, contestant, name].append(figure)
            said = ", ".join(f"{name} {report.number(figure)}" for name, figure in figures.items())
            took = time.monotonic() - began
            print(f"{trial}, {NAMES[contestant]}: {said} ({took:.0f} s)", file=sys.stderr)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed")
    parser.add_argument("--only", action="append", choices=GROUPS, help="may be repeated")
    parser.add_argument("--rounds", type=int, choices=range(1, 10), default=1)
    parser.add_argument("--dbos", action="store_true", help="give DBOS the reminders too")
    parser.add_argument("--chart", type=Path, help="the SVG file to draw")
    asked = parser.parse_args()
    rows = [
        row for name, group in GROUPS.items() if name in (asked.only or GROUPS) for row in group
    ]
    rows = rows if asked.dbos else [without("dbos", row) for row in rows]
    if not find_programs():
        print("PostgreSQL is not installed, so its rows are left out.", file=sys.stderr)
        rows = [row for row in rows if row not in GROUPS["postgres"]]
    began, load = time.monotonic(), os.getloadavg()[0]
    results = run(rows, asked.rounds)
    print(report.table(rows, results))
    print(
        f"\nRounds: {asked.rounds}, in {time.monotonic() - began:.0f} s. {os.cpu_count()} cores, "
        f"load {load:.1f} before and {os.getloadavg()[0]:.1f} after. "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
        f"APScheduler {version('apscheduler')}, DBOS {version('dbos')}."
    )
    if asked.chart:
        asked.chart.write_text(report.chart(rows, results), encoding="utf-8")


main()
