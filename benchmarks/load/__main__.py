"""Runs each trial in a process of its own, or those that are named, and prints one table."""

import asyncio
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

_TRIALS = ("silent_jobs", "watches", "chatty_job")


def run_one(name: str) -> None:
    with TemporaryDirectory() as folder:
        rows = asyncio.run(import_module(f"benchmarks.load.{name}").measure(Path(folder)))
    for row in rows:
        verdict = row.target and f"{row.target}: {'met' if row.met else '**missed**'}"
        print(f"| {row.work} | {row.figure} | {verdict} |", flush=True)


def main(names: list[str]) -> None:
    if unknown := set(names).difference(_TRIALS):
        sys.exit(f"There is no trial {', '.join(unknown)}. There are: {', '.join(_TRIALS)}.")
    if len(names) == 1:
        run_one(names[0])
        return
    print("| Under load | Measured | Target |\n| --- | ---: | --- |", flush=True)
    for name in names or _TRIALS:
        subprocess.run([sys.executable, "-m", "benchmarks.load", name], check=True)


main(sys.argv[1:])
