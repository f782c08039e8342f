"""Running each measurement in a fresh process, with none of the user's settings."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.speed.contestants import SERVE
from benchmarks.speed.trials import Figures

_PYTHON = (sys.executable, "-I")
_IMPORTS = "import aiohttp, sqlmodel, typer, signal; print('running', flush=True); signal.pause()"
_IDLE = 2.0
_TRIES = 3


def measure(trial: str, contestant: str) -> Figures:
    if trial == "start":
        return _start(["-c", _IMPORTS] if contestant == "imports" else SERVE)
    command = [*_PYTHON, "-m", "benchmarks.speed.trials", trial, contestant]
    for _ in range(_TRIES):
        done = subprocess.run(command, env=_environment(), stdout=subprocess.PIPE, check=False)
        if done.returncode != os.EX_TEMPFAIL:
            break
        print("The machine became busy, and spoiled a trial.", file=sys.stderr)
    done.check_returncode()
    figures: Figures = json.loads(done.stdout)
    return figures


def _start(arguments: Sequence[str]) -> Figures:
    """The first start makes the database, and the second finds it."""
    with TemporaryDirectory() as home:
        first, again = (_start_in(Path(home), arguments) for _ in range(2))
    return {**again, **{f"first {name}": figure for name, figure in first.items()}}


def _start_in(home: Path, arguments: Sequence[str]) -> Figures:
    environment = _environment(CHECKBACK_HOME=str(home), CHECKBACK_PORT="0")
    began = time.perf_counter()
    with subprocess.Popen(
        [*_PYTHON, *arguments], cwd=home, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            if not any("running" in line for line in process.stdout or ()):
                raise RuntimeError("the process ended before it was ready")
            ready = time.perf_counter() - began
            time.sleep(_IDLE)
            memory = psutil.Process(process.pid).memory_info().rss
        finally:
            process.terminate()
    return {"ready": ready * 1000, "memory": memory / 1e6}


def _environment(**more: str) -> dict[str, str]:
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ}
    return kept | more
