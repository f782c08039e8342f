"""Where a kill can land, and the file by which the harness asks for one there."""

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
        match self.path.read_text().splitlines():
            case [wanted, subject] if wanted == moment and subject in about:
                self.clear()
                return True
        return False

    def clear(self):
        self.path.write_text("")

    @property
    def is_set(self):
        return bool(self.path.read_text())
