"""A check-in: at its time the agent is woken, to look for itself."""

from core.errors import Refused
from core.waits import cards, lifecycle
from core.waits.kind import Kind
from storage.states import QUESTIONS, Cause, WaitStatus


class CheckIn(Kind):
    name = "check_in"
    headline = "⏳ Waiting on"

    def come_due(self) -> None:
        lifecycle.wake(self.here, self.wait, Cause.CHECK_IN, "came due")

    def check_now(self, why: str) -> None:
        if self.wait.status in (WaitStatus.ARMED, WaitStatus.PAUSED):
            self.here.row.awaiting_answer = False
            lifecycle.resume(self.here, why, *QUESTIONS)  # no answer will now do so
            lifecycle.arm(self.here, self.wait, self.here.now, why)

    def snooze(self, seconds: float, why: str) -> str:
        here, wait = self.here, self.wait
        if wait.status == WaitStatus.LOOKING:
            raise Refused(f"The agent is looking at {cards.plain_subject(wait)} just now.")
        lifecycle.arm(here, wait, max(here.now, wait.due_at) + seconds, why)
        return f"Snoozed {cards.subject(wait)} until {self._due_at()}."

    def timing(self) -> str:
        return f"next look {self._due_at()}"
