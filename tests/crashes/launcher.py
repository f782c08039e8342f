"""Starts `checkback serve` for each line on standard input. Prints its id, then how it ended.

Importing the SDKs takes seconds, so that is done once and every start is a fork. This process
opens no database and no socket: the service inherits nothing but code.
"""

import gc
import importlib
import os
import signal
import sys
import threading
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))  # this tree, whichever one is installed

from checkback.cli import main
from checkback.platforms import PLATFORMS
from core.inbound.inbox import PlatformInbox
from core.outbox.worker import OutboxWorker
from core.runtime import timers
from runners.jobs.host import LocalJobHost
from tests.crashes.traps import Moment, Trap

SLOW_IMPORTS = (
    *(f"bridges.{name}.bridge" for name in PLATFORMS),
    "runners.api.turn",
    "pydantic_ai.models.anthropic",
    "pydantic_ai.providers.anthropic",
    "anthropic.resources",
)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def lay(trap):
    """Wrap the three functions whose moments cannot be seen from outside the process."""
    receive, fire_due, launch = PlatformInbox.receive, timers.fire_due, LocalJobHost.launch

    async def receive_and_die(inbox, event):
        answer = await receive(inbox, event)
        if trap.springs(Moment.EVENT_STORED, event.text):
            die()
        return answer

    def fire_and_die(*arguments):
        fired = fire_due(*arguments)
        if fired and trap.springs(Moment.TIMER_CLAIMED):
            die()
        return fired

    async def launch_and_die(host, job_id, command, *arguments):
        await launch(host, job_id, command, *arguments)
        if trap.springs(Moment.JOB_SPAWNED, command):
            die()

    PlatformInbox.receive = receive_and_die
    timers.fire_due = fire_and_die
    LocalJobHost.launch = launch_and_die


def note_senders(trap):
    """A platform cannot tell which node is posting, so each says when it takes an outbox."""
    run = OutboxWorker.run

    async def note_and_run(worker):
        trap.note_sender(worker._platform)
        await run(worker)

    OutboxWorker.run = note_and_run


def die_with_the_harness():
    os.read(sys.stdin.fileno(), 1)  # nothing is written while it runs, so this is its end
    die()


def serve():
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=die_with_the_harness, daemon=True).start()
    sys.argv = ["checkback", "serve"]
    main()  # ends the process


if __name__ == "__main__":
    for module in SLOW_IMPORTS:
        importlib.import_module(module)
    lay(Trap(Path(sys.argv[1])))
    note_senders(Trap(Path(sys.argv[1])))
    gc.freeze()  # or each fork's first collection would copy every page
    while sys.stdin.readline():
        if not (pid := os.fork()):
            serve()
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
