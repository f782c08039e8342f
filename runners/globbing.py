"""Finds the files that a glob matches, in a process of its own so that a slow search can be ended.

This also runs on other machines, so it keeps to the standard library of Python 3.8.
"""

from __future__ import annotations

import json
import signal
import subprocess
import sys

TIME_LIMIT = 30.0

_MOST_MATCHES = 5000
# The timer is the child's own, so it also ends if the service is killed meanwhile. Unlike
# `Path.glob`, `glob.glob` takes an absolute pattern and skips hidden files.
_SEARCH = """
import glob, json, os, signal, sys
pattern, folder, most, seconds = json.load(sys.stdin)
signal.setitimer(signal.ITIMER_REAL, seconds)
if os.path.isdir(folder):
    os.chdir(folder)
elif not os.path.isabs(pattern):
    pattern = ""
json.dump(sorted(filter(os.path.isfile, glob.glob(pattern, recursive=True)))[:most], sys.stdout)
"""


def find_files(pattern: str, folder: str, time_limit: float) -> list[str]:
    """The paths in order, relative to `folder` if the pattern is. Blocks, and raises `OSError`."""
    search = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _SEARCH],
        input=json.dumps([pattern, folder, _MOST_MATCHES, time_limit]).encode(),
        capture_output=True,
    )
    if search.returncode == -signal.SIGALRM:
        raise TimeoutError(f"it took over {time_limit:g} s")
    if search.returncode:
        cause = search.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise OSError(cause or "it was killed")
    return list(json.loads(search.stdout))
