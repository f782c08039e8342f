"""A heartbeat: a callback that comes again and again. It needs no turn, so no limit stops it."""

from core.parsing.durations import say_duration
from core.waits import cards, lifecycle
from core.waits.callback import MAY_BE_LOST, Callback, Report

_SHORTEST_GRACE, _LONGEST_GRACE = 60.0, 3600.0
_WHILE_DOWN = 86400.0  # an armed wait needs a time, although nothing more will be said


def grace_for(every: float, named: float | None) -> float:
    usual = min(max(every / 10, _SHORTEST_GRACE), _LONGEST_GRACE, every)
    return usual if named is None else named


class Heartbeat(Callback):
    name = "heartbeat"
    headline = "💓 Expecting"
    wakes_agent = False

    def come_due(self) -> None:
        here, wait, row = self.here, self.wait, self.row
        back_at = self._back_from_downtime()
        # Only one miss in a row is excused, or else regular restarts would hide a dead job.
        if back_at and not (wait.bad_news or row.overdue):
            row.overdue = True
            lifecycle.move_deadline(here, wait, back_at + self._period)
            return
        if not wait.bad_news:
            wait.bad_news = True
            silent = say_duration(here.now - (row.reported_at or wait.created_at))
            missed = f"{self._name} has not reported for {silent}, and is due {wait.reason}."
            if row.started_at:
                began = say_duration(here.now - row.started_at)
                missed = f"{self._name} started {began} ago, and has not reported its end."
            if back_at or self._was_away_after(row.reported_at or wait.created_at):
                missed += f" {MAY_BE_LOST}"
            self._tell(None, missed, ping=True)
        lifecycle.move_deadline(here, wait, here.now + max(_WHILE_DOWN, self._period))

    def snooze(self, seconds: float, why: str) -> str:
        if self.wait.bad_news:
            return f"I will say no more of {cards.subject(self.wait)} until it recovers."
        return super().snooze(seconds, why)

    def timing(self) -> str:
        if self.wait.bad_news:
            return "down until it reports a success"
        return f"next {super().timing()}"

    def _take_end(self, report: Report) -> None:
        here, wait, row, failed = self.here, self.wait, self.row, report.signal == "fail"
        self._keep_duration(report)
        if failed and not wait.bad_news:
            self._tell(report, self._result(report), ping=True)
        elif wait.bad_news and not failed:
            row.output = ""
            self._tell(report, f"{self._name} has recovered.", ping=False)
        wait.bad_news, row.started_at, row.output = failed, None, ""
        row.overdue = False
        wait.fraction, wait.evidence = None, ""
        lifecycle.move_deadline(here, wait, here.now + self._period)

    def _back_from_downtime(self) -> float | None:
        """When Checkback came back, if it was away between the report's time and its deadline."""
        here, wait, since = self.here, self.wait, self.here.ctx.listener.since
        was_asleep = here.now - wait.due_at > here.ctx.rules.late_after
        if since is None or was_asleep:
            return here.now
        return since if since > max(wait.due_at - self._grace, wait.armed_at) else None

    @property
    def _grace(self) -> float:
        return grace_for(self.row.every or 0, self.row.grace)

    @property
    def _period(self) -> float:
        return (self.row.every or 0) + self._grace
