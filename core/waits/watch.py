"""A watch: a probe looks without the model, and the wait's own time is the deadline."""

from dataclasses import asdict

from core import wording
from core.errors import Refused
from core.model import curves, followers
from core.model.actor import Delegation
from core.model.conversation import Conversation
from core.model.estimates import outlook_from
from core.model.pings import PingReason
from core.parsing.durations import say_duration
from core.ports.probe import UNSETTLED, Probe, Reading, Verdict
from core.waits import cards, lifecycle
from core.waits.kind import Kind
from storage.tables import Wait

_DEADLINE = 86400.0
_LONGEST_DEADLINE = 30 * 86400.0
_SHORTEST_INTERVAL = {True: 1.0, False: 10.0}  # by whether an operator asks
_FIRST_INTERVAL, _LONGEST_INTERVAL = 5.0, 300.0
_STEP = 0.25  # looks come due on multiples of this, so that many share their statements
_FOR_THE_LAST_LOOK = 60.0
_WAS_UP_ALREADY = (
    f" {UNSETTLED} It was up already, so nothing is being watched. What should I wait for? Say "
    "“watch this until it changes”, or “watch this until it contains SUCCESS or FAILURE”."
)
_TOLD = "told"  # in the probe's memory: what the thread has heard since the first break
_RESUME = "resume"  # in the memory of a watch that has its finding


def begin(
    here: Conversation,
    delegation: Delegation,
    probe: Probe,
    every: float | None,
    give_up_after: float | None,
) -> Wait:
    subject = here.ctx.prober.describe(probe, operator=delegation.operator)
    shortest = _SHORTEST_INTERVAL[delegation.operator]
    if every is not None and every < shortest:
        raise Refused(f"A watch of yours can look every {say_duration(shortest)} at the most.")
    if give_up_after is not None and give_up_after > _LONGEST_DEADLINE:
        raise Refused(f"A watch can last {say_duration(_LONGEST_DEADLINE)} at the most.")
    pace = f"every {say_duration(every)}" if every else "less often as time goes on"
    deadline = here.now + (give_up_after or _DEADLINE)
    wait = lifecycle.begin(here, Watch.name, delegation, subject, pace, deadline)
    wait.probe, wait.probe_every = asdict(probe), every
    wait.probe_host = _host_for(here, probe)
    Watch(here, wait).probe_at(here.now)
    return wait


def go_on_from(earlier: Wait, wait: Wait) -> None:
    """Have the same watch, set again, notice what happened while the agent was answering."""
    if earlier.probe == wait.probe:
        wait.probe_memory = earlier.probe_memory.get(_RESUME, {})


def _host_for(here: Conversation, probe: Probe) -> str | None:
    """The machine that has to run the probe, or None if any node can.

    A file, a process or a command is on this machine, unless the probe names a remote.
    """
    return None if probe.kind == "url" or probe.remote else here.ctx.host


class Watch(Kind):
    name = "watch"
    headline = "👁 Watching for"

    def come_due(self) -> None:
        wait = self.wait
        if wait.finding is not None:  # it was paused before that had been reported
            lifecycle.report(self.here, wait, wait.finding, bad_news=wait.bad_news)
        elif wait.probe_at is not None and (wait.probe_claimed or wait.probe_at <= self.here.now):
            # A look is under way or overdue, as after a restart, and it may find the work done.
            wait.probe_is_last = True
            lifecycle.move_deadline(self.here, wait, self.here.now + _FOR_THE_LAST_LOOK)
        else:
            self._give_up()

    def check_now(self, why: str) -> None:
        if self.wait.finding is None:
            self.probe_at(self.here.now)

    def snooze(self, seconds: float, why: str) -> str:
        wait, subject = self.wait, cards.subject(self.wait)
        if wait.finding is not None:
            raise Refused(
                f"The watch for {cards.plain_subject(wait)} is over, and its result is on its way."
            )
        lifecycle.arm(self.here, wait, wait.due_at + seconds, why)
        return (
            f"I keep watching for {subject}, and will now give up {say_duration(seconds)} later, "
            f"at {self._due_at()}."
        )

    def timing(self) -> str:
        return "waiting for a last look" if self.wait.probe_is_last else f"until {self._due_at()}"

    def probe_at(self, moment: float) -> None:
        self.wait.probe_at = moment
        self.here.tx.signal("probes")

    def claim_probe(self, until: float) -> None:
        wait = self.wait
        wait.probe_at, wait.probe_claimed = until, True
        # An earlier release stored no host, and with SQLite the one host may have a new name.
        wait.probe_host = _host_for(self.here, Probe(**wait.probe))

    def take_reading(self, reading: Reading) -> None:
        here, wait, summary = self.here, self.wait, reading.summary
        wait.probe_claimed = False
        started_at = reading.started_at or wait.created_at
        elapsed = here.now - started_at
        if reading.verdict not in (Verdict.NOT_YET, Verdict.BROKEN):
            if reading.verdict == Verdict.MET and reading.series and wait.probe_memory:
                here.tx.durations.keep(reading.series, elapsed, wait.id, here.now)
            if reading.verdict == Verdict.MET and self._may_mean_something_else(reading):
                summary += _WAS_UP_ALREADY
            wait.probe_memory = {_RESUME: dict(reading.resume)}
            lifecycle.report(here, wait, summary, bad_news=reading.verdict != Verdict.MET)
            return
        if wait.probe_is_last:
            wait.evidence = summary
            self._give_up()
            return
        told = self._tell_of_trouble(reading)
        earlier = here.tx.durations.of(reading.series) if reading.series else []
        outlook = outlook_from(elapsed, reading.fraction, earlier)
        if earlier:
            summary += f" ({outlook.reasoning})"
        if earlier or reading.fraction is not None:
            curves.note(here, wait.id, reading.series, started_at, outlook)
        lifecycle.show_progress(here, wait, reading.fraction, summary)
        wait.probe_memory = {**reading.memory, _TOLD: told} if told else dict(reading.memory)
        next_at = (here.now + self._interval()) // _STEP * _STEP
        self.probe_at(max(next_at, reading.not_before or 0))

    def _give_up(self) -> None:
        wait = self.wait
        waited = say_duration(self.here.now - wait.created_at)
        seen = f" Last seen: {wait.evidence}" if wait.evidence else ""
        text = f"The deadline passed after {waited} of watching for {wait.waiting_on}.{seen}"
        lifecycle.report(self.here, wait, text, bad_news=True)

    def _may_mean_something_else(self, reading: Reading) -> bool:
        """Whether a URL with no condition was up at the first look.

        The person then probably meant something that the page shows, such as a build.
        """
        probe, is_first_look = self.wait.probe, not self.wait.evidence
        is_finished_work = reading.fraction is not None  # such as a run on GitHub
        return is_first_look and probe["kind"] == "url" and not (probe["until"] or is_finished_work)

    def _tell_of_trouble(self, reading: Reading) -> str | None:
        """Tell the thread that the probe has broken or recovered, and return what it has heard.

        It hears of one break, one recovery and a second break, so a flaky probe cannot flood it.
        """
        wait, broken = self.wait, reading.verdict == Verdict.BROKEN
        told: str | None = wait.probe_memory.get(_TOLD)
        subject, summary = cards.subject(wait), wording.escape(reading.summary)
        if broken and not wait.probe_broken:
            wait.probe_broken = True
            text = f"⚠️ I cannot watch for {subject}: {summary} I will keep trying."
            self.here.notice(text, ping=followers.to_ping(self.here, wait), subject_id=wait.id)
        elif not broken and wait.probe_broken and told is None:
            text = f"I can watch for {subject} again. {summary}"
            self.here.notice(text, reason=PingReason.GOOD_NEWS, subject_id=wait.id)
            return "recovery"
        elif broken and told == "recovery":
            text = (
                f"⚠️ The watch for {subject} has broken again: {summary} I will keep trying, and "
                "its card shows how it stands."
            )
            self.here.notice(text, subject_id=wait.id)
            return "second break"
        return told

    def _interval(self) -> float:
        """The seconds until the next look.

        By default it is a tenth of the watch's age, so news is never late by more than that share.
        """
        shortest = max(_FIRST_INTERVAL, _SHORTEST_INTERVAL[self.wait.operator])
        tenth = (self.here.now - self.wait.created_at) / 10
        return self.wait.probe_every or min(max(tenth, shortest), _LONGEST_INTERVAL)
