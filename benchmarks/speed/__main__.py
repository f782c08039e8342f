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
from benchmarks.speed.rows import GROUPS, NAMES, Results, Row, needed_for


def run(rows: Sequence[Row], rounds: int) -> Results:
    results = defaultdict(list)
    for round_number in range(rounds):
        for trial, contestant in needed_for(rows):
            if round_number and contestant == "dbos":
                continue  # its one round takes as long as everybody else's, and no target names it
            figures = measure(trial, contestant)
            for name, figure in figures.items():
                results[trial, contestant, name].append(figure)
            said = ", ".join(f"{name} {report.number(figure)}" for name, figure in figures.items())
            print(f"{trial}, {NAMES[contestant]}: {said}", file=sys.stderr)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed")
    parser.add_argument("--only", action="append", choices=GROUPS, help="may be repeated")
    parser.add_argument("--rounds", type=int, choices=range(1, 10), default=3)
    parser.add_argument("--chart", type=Path, help="the SVG file to draw")
    asked = parser.parse_args()
    rows = [
        row for name, group in GROUPS.items() if name in (asked.only or GROUPS) for row in group
    ]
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
