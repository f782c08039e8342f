"""A callback: work elsewhere reports to a URL. The wait's own time is the deadline."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from core import wording
from core.errors import Refused
from core.model import curves, followers
from core.model.estimates import outlook_from
from core.model.pings import PingReason
from core.parsing.durations import say_duration
from core.parsing.progress import read_progress
from core.parsing.terminal import last_lines
from core.waits import cards, lifecycle
from core.waits.kind import Kind
from storage.states import WaitStatus
from storage.tables import CallbackRow

MAY_BE_LOST = "Checkback was away for part of that time, so a report may have been lost."

_KEPT_CHARS = 4000
_QUOTED_CHARS = 1400


@dataclass(frozen=True, slots=True)
class Report:
    signal: Literal["start", "log", "success", "fail"]
    output: str = ""
    exit_code: int | None = None

    @property
    def is_end(self) -> bool:
        return self.signal in ("success", "fail")


class Callback(Kind):
    name = "callback"
    headline = "📬 Expecting"

    @cached_property
    def row(self) -> CallbackRow:
        return self.here.tx.callbacks.of(self.wait)

    def come_due(self) -> None:
        here, wait = self.here, self.wait
        if wait.finding is not None:  # it was paused before that had been reported
            lifecycle.report(here, wait, wait.finding, bad_news=wait.bad_news)
            return
        waited = say_duration(here.now - wait.created_at)
        text = f"The deadline passed: {self._name} has not reported its end in {waited}."
        if self._was_away_after(wait.created_at):
            text += f" {MAY_BE_LOST}"
        self.row.overdue = True
        lifecycle.report(here, wait, self._with_output(text), bad_news=True)

    def check_now(self, why: str) -> None:
        at = self.row.reported_at
        last = f"last at {self.here.moment(at, self.wait.requester_id)}" if at else "not yet"
        self.here.notice(
            f"I cannot look at {cards.subject(self.wait)}: it reports by itself ({last}).",
            subject_id=self.wait.id,
        )

    def snooze(self, seconds: float, why: str) -> str:
        if self.wait.finding is not None:
            raise Refused(f"The wait for {self._name} is over, and its result is on its way.")
        lifecycle.arm(self.here, self.wait, self.wait.due_at + seconds, why)
        return f"I now expect {cards.subject(self.wait)} by {self._due_at()}."

    def timing(self) -> str:
        return f"by {self._due_at()}"

    def take(self, report: Report) -> None:
        here, row = self.here, self.row
        row.reported_at = here.now
        if report.signal == "start":
            row.started_at, row.output = here.now, ""
        self._add_output(report)
        if report.is_end:
            self._take_end(report)
            return
        self._show_progress()
        if report.signal == "start" and row.grace:
            lifecycle.move_deadline(here, self.wait, here.now + row.grace)

    def take_late(self, report: Report) -> None:
        """Take a report that came after the deadline, so that the thread learns the real result."""
        self._add_output(report)
        if not report.is_end:
            return
        self.row.overdue = False
        if self.wait.status == WaitStatus.QUEUED and self.wait.finding is not None:
            self._take_end(report)  # nobody has been told yet
        else:
            self._tell(report, f"After its deadline, {self._result(report)}", ping=True)

    def _was_away_after(self, moment: float) -> bool:
        since = self.here.ctx.listener.since
        return since is None or since > moment

    def _add_output(self, report: Report) -> None:
        output = "\n".join(filter(None, [self.row.output, report.output]))
        self.row.output = last_lines(self.here.ctx.secrets.redact(output), _KEPT_CHARS)

    def _take_end(self, report: Report) -> None:
        self._keep_duration(report)
        result = self._with_output(self._result(report))
        lifecycle.report(self.here, self.wait, result, bad_news=report.signal == "fail")

    def _show_progress(self) -> None:
        here, row = self.here, self.row
        progress = read_progress(row.output)
        started_at = row.started_at or self.wait.created_at
        outlook = outlook_from(
            here.now - started_at,
            progress.fraction if progress else None,
            here.tx.durations.of(self._series) if row.started_at else [],
        )
        curves.note(here, self.wait.id, self._series, started_at, outlook)
        left = outlook.seconds_left and f"about {say_duration(outlook.seconds_left)} left"
        last_line = wording.shorten(row.output.rpartition("\n")[2], 150) or "It has started"
        evidence = f"{last_line} ({left})" if left else last_line
        lifecycle.show_progress(here, self.wait, outlook.fraction, evidence)

    def _keep_duration(self, report: Report) -> None:
        if report.signal == "success" and self.row.started_at:
            self.here.tx.durations.keep(
                self._series, self.here.now - self.row.started_at, self.wait.id, self.here.now
            )

    def _result(self, report: Report) -> str:
        verdict = "failed" if report.signal == "fail" else "finished"
        code = "" if report.exit_code is None else f": exit {report.exit_code}"
        began = self.row.started_at
        took = f" after {say_duration(self.here.now - began)}" if began else ""
        return f"{self._name} {verdict}{code}{took}."

    def _tell(self, report: Report | None, text: str, *, ping: bool) -> None:
        is_good = report is not None and report.signal == "success"
        self.here.notice(
            f"{'✅' if is_good else '❌'} {wording.finding(self._with_output(text))}",
            ping=followers.to_ping(self.here, self.wait) if ping else [],
            reason=PingReason.GOOD_NEWS if is_good else PingReason.TROUBLE,
            subject_id=self.wait.id,
        )

    def _with_output(self, text: str) -> str:
        # Any other first word may be a name, such as `rsync`.
        sentence = text[0].upper() + text[1:] if text.startswith(("the ", "my ", "our ")) else text
        return "\n".join(filter(None, [sentence, last_lines(self.row.output, _QUOTED_CHARS)]))

    @property
    def _name(self) -> str:
        return cards.plain_subject(self.wait)

    @property
    def _series(self) -> str:
        return f"callback:{self.wait.requester_id}:{self._name.casefold()}"
