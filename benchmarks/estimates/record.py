"""Adds a run to a recording: `python -m benchmarks.estimates.record NAME FOLDER COMMAND`."""

import json
import os
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

RECORDINGS = Path(__file__).with_name("recordings")


@dataclass(frozen=True)
class Run:
    command: str
    seconds: float
    writes: list[tuple[float, str]]


def load(recording: Path) -> list[Run]:
    return [Run(**json.loads(line)) for line in recording.read_text().splitlines()]


def record(command: str, folder: Path) -> Run:
    """Run it as a job runs, into a pipe. The folder's path is left out of what is kept."""
    started = time.monotonic()
    writes = []
    with subprocess.Popen(
        command, shell=True, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        assert process.stdout
        while data := os.read(process.stdout.fileno(), 1 << 16):
            text = data.decode(errors="replace").replace(str(folder), ".")
            writes.append((round(time.monotonic() - started, 3), text))
    if process.returncode:
        sys.exit(f"The command exited with {process.returncode}, so nothing was recorded.")
    return Run(command, round(time.monotonic() - started, 3), writes)


if __name__ == "__main__":
    name, folder, command = sys.argv[1:]
    run = record(command, Path(folder).resolve())
    with (RECORDINGS / f"{name}.jsonl").open("a") as file:
        print(json.dumps(asdict(run), separators=(",", ":")), file=file)
