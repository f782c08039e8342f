"""Runs a command, and ends it with all that it started once a pipe closes.

    python -I -m runners.native.watchdog STOP_PIPE COMMAND...

STOP_PIPE is the reading end of a pipe. The service holds the other end, which the kernel closes
however the service dies. Start this as the leader of a new session.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from runners.jobs.supervisor import adopt_orphans, signal_session

_GRACE = 1.0  # seconds in which a CLI can save its session


def main(stop_pipe: int, command: list[str]) -> int:
    adopt_orphans()
    child = subprocess.Popen(command)
    over = threading.Event()

    def end_after(wait: Callable[[], object]) -> None:
        wait()
        over.set()

    for wait in (child.wait, lambda: os.read(stop_pipe, 1)):
        threading.Thread(target=end_after, args=[wait], daemon=True).start()
    over.wait()

    deadline = time.monotonic() + _GRACE
    alive = _signal_all(signal.SIGTERM)
    while alive:
        time.sleep(0.02)
        alive = _signal_all(signal.SIGKILL if time.monotonic() > deadline else 0)
    return child.wait()


def _signal_all(number: int) -> bool:
    return signal_session(os.getpid(), number, spare=(os.getpid(),))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
