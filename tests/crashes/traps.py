"""Where a kill can land, and the file by which the harness asks for one there."""

import os
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Moment(StrEnum):
    EVENT_STORED = "event stored"  # committed, not yet acknowledged
    TIMER_CLAIMED = "timer claimed"  # fired inside its transaction, not yet committed
    TURN_RUNNING = "turn running"  # the model has been asked
    TOOL_RAN = "tool ran"  # its effect is committed, and the model is being told
    JOB_SPAWNED = "job spawned"  # the process exists, and its row does not say so yet
    POST_SENT = "post sent"  # the platform has it, and the outbox does not know
    RANDOM = "random"  # any time, start-up included


@dataclass(frozen=True)
class Trap:
    """Set by the harness, and sprung by whichever process sees the moment come."""

    path: Path

    def set(self, moment, subject=""):
        """With a `subject`, only something that names it springs the trap."""
        self.path.write_text(f"{moment}\n{subject}\n")

    def springs(self, moment, about=""):
        with suppress(FileNotFoundError):
            match self.path.read_text().splitlines():
                case [wanted, subject] if wanted == moment and subject in about:
                    self.path.unlink()  # which only one of several nodes can do
                    return True
        return False

    def clear(self):
        self.path.unlink(missing_ok=True)

    @property
    def is_set(self):
        return self.path.exists()

    def note_sender(self, platform):
        """This process has taken the platform's outbox."""
        with self._senders_file(platform).open("a") as file:
            print(os.getpid(), file=file)

    def senders(self, platform):
        """The ids of the processes that have had its outbox. The last one has it now."""
        path = self._senders_file(platform)
        return [int(pid) for pid in path.read_text().split()] if path.exists() else []

    def _senders_file(self, platform):
        return self.path.with_name(f"senders-{platform}")
