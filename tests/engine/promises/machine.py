"""All that people, the agent, the clock and outages can do to waits, as a state machine."""

import asyncio
import logging
import sys
from contextlib import suppress
from functools import partial, wraps

from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
)

from core.api.callbacks import Report, take_report
from core.errors import NotFound
from core.ports.bridge import Closed
from core.ports.probe import Verdict
from core.ports.runner import RunnerError
from tests.engine.promises import invariants
from tests.engine.promises.invariants import ENDED_BY_A_PERSON, ENDED_BY_A_RESTART, Snapshot, Step
from tests.support.cast import Use, check_in, done, job, waiting
from tests.support.world import ADA, BEN, CAL, THREAD, archive


def work(text, when):
    return Use("create_schedule", {"text": text, "when": when, "kind": "work"})


TOOLS = {
    "none": [],
    "check-in": [check_in(60, "the deploy")],
    "other check-in": [check_in(300, "the render")],
    "job": [job("make build")],
    "job and check-in": [job("make build"), check_in(120, "the build")],
    "watch": [Use("watch", {"kind": "file", "target": "out.txt", "deadline_seconds": 3000})],
    "callback": [Use("create_callback", {"waiting_on": "the export", "deadline_seconds": 500})],
    "heartbeat": [Use("create_callback", {"waiting_on": "the cron", "every_seconds": 200})],
    "reminder": [Use("create_schedule", {"text": "stretch", "when": "in 2 minutes"})],
    "work": [work("write the digest", "every 5 minutes")],
    "work that checks": [work("check on the deploy", "in 5 minutes")],
}
REPLIES = {
    "waiting": waiting("Still going."),
    "promise": "Still going. I'll check back.",
    "plain": "It is noon.",
    "silent": "NO_REPLY",
    "continuing": "More.\n\nState: continuing",
    "needs answer": "Which?\n\nState: needs answer",
    "blocked": "No access.\n\nState: blocked",
    "done": done("Finished."),
}
COMMANDS = (
    "/checkin watch file out.txt",
    "/checkin expect the upload",
    "remind me in 1 minute to stretch",
    "remind me every 5 minutes to drink",
    "/checkin snooze 5m",
    "/checkin now",
    "/checkin retry",
    "/checkin steer when is lunch?",
)
WISHES = ("follow", "follow", "unfollow", "take")
BUTTONS = ("Check now", "Snooze", "Retry", "This", "Approve")
QUESTION = Use("ask_questions", {"questions": [{"question": "Which one?", "options": ["This"]}]})
OVERLOADED = RunnerError("The model is overloaded.", retryable=True)
REFUSED = RunnerError("The key was refused.", retryable=False)
TROUBLES = (
    "model_outage",
    "model_error",
    "question",
    "turn_limit",
    "check_in_limit",
    "place_closed",
)

people = st.sampled_from([ADA, BEN])
tools = st.sampled_from(list(TOOLS))
replies = st.sampled_from(list(REPLIES))
picks = st.integers(0, 3)


def pick(among, number):
    return among[number % len(among)]


def only_if(holds):
    """Unlike a precondition, this keeps the engine's races out of what Hypothesis generates."""

    def guard(action):
        @wraps(action)
        def guarded(self, *args, **named):
            if holds(self):
                action(self, *args, **named)

        return guarded

    return guard


class Waits(RuleBasedStateMachine):
    """Each turn hangs until a rule moves it, so that anything can happen in the middle of one.

    A short random walk seldom finds a pause, or its end. So a run begins with a wait paused by
    `trouble` and ends with every trouble mended.
    """

    def __init__(self, world, trouble, caplog):
        super().__init__()
        self.loop, self.world, self.trouble, self.caplog = asyncio.Runner(), world, trouble, caplog
        self.untold = []  # what has ended, with the snapshot from before
        self.stopped_after = None  # the last turn there was at a stop, until somebody asks anew
        self.cancelled = []  # a subject, and the turns that were in flight when it was cancelled
        caplog.clear()

    def teardown(self):
        try:
            if self.world.ctx and not sys.exception():
                self._mend_everything()
        finally:
            self.loop.run(self.world.go_down())
            self.loop.close()

    def _mend_everything(self):
        if self.world.chat.failing:
            self.place_closes_or_reopens()
        self.job_ends(0, 0)
        self._write(ADA)

    def _snapshot(self):
        return self.loop.run(self.world.ctx.db.read(partial(Snapshot, now=self.world.clock.now())))

    def _do(self, action, **step):
        """Every change goes through here, and is held against the promises."""
        before, step = self.now, Step(**step)
        self.loop.run(action)
        self.now = now = self._snapshot()
        assert not [r.getMessage() for r in self.caplog.records if r.levelno >= logging.ERROR]
        invariants.every_wait_has_a_next_step(now)
        invariants.a_pause_ends_with_its_cause(before, step, now, self.world.ctx.rules)
        invariants.every_ending_has_its_reason(before, step, now)
        invariants.what_came_due_was_done(now)
        invariants.only_those_who_follow_are_pinged(before, now)
        self.untold += [(row, before) for row in invariants.newly_ended(before, now)]
        for ended, then in self.untold:
            assert invariants.is_told(ended, then, now), ended
            if not now.unfinished:
                invariants.an_ending_pings_each_follower_once(ended, now)
        self.untold = self.untold if now.unfinished else []
        if not (self.world.chat.failing or now.row.closed):
            invariants.the_chat_shows_what_is_stored(now, self.world.posts(place=THREAD))

    def _say(self, words, who=ADA, **step):
        self._do(self.world.say(words, who), mends=ENDED_BY_A_PERSON, **step)

    def _write(self, who):
        """If a turn is asking something, the words answer that and no earlier question."""
        is_asking = self.now.running and not self._agent_can_act()
        answered = set() if is_asking else {"question", "side_question"}
        self.stopped_after = None
        self._do(self.world.say("one more thing", who), mends=ENDED_BY_A_PERSON | answered)

    def _press(self, action, who=ADA, **step):
        self._do(self.world.press("", who, action), **step)

    def _agent_takes(self, *steps, **step):
        if steps:
            self.world.let_agent(*steps)
            self._do(self.world.settle(), **step)

    def _buttons(self):
        """The latest first."""
        shown = reversed(self.world.posts(place=THREAD))
        return [post.buttons[label] for post in shown for label in BUTTONS if label in post.buttons]

    def _agent_can_act(self):
        return self.world.gate.waiting

    def _everything(self):
        return {row.id for row in self.now.open_waits + self.now.open_schedules}

    @initialize(tool=tools)
    def begin(self, tool):
        start = self.world.start(
            agents=[self.world.model_agent("coder"), self.world.model_agent("reviewer")],
            approvals="auto",
            continuation_limit=2 if self.trouble == "turn_limit" else 6,
            check_in_max_chain=3 if self.trouble == "check_in_limit" else 6,
        )
        self.loop.run(start)
        self.loop.run(self.world.say("keep an eye on things"))
        self.now = self._snapshot()
        self._agent_takes(job("make build"), check_in(3600, "the build"), *TOOLS["check-in"])
        self.agent_replies(tool, "waiting")
        self.person_follows(CAL, "follow", 0)
        match self.trouble:
            case "model_outage" | "model_error":
                self.next_look_fails(outage=self.trouble == "model_outage")
            case "question":
                self.agent_is_left_alone(1, "none", "needs answer")
            case "turn_limit" | "check_in_limit":
                self.agent_is_left_alone(3, "check-in", "waiting")
            case "place_closed":
                self.place_closes_or_reopens()

    # The agent

    @rule(tool=tools, reply=replies)
    @only_if(_agent_can_act)
    def agent_replies(self, tool, reply):
        self._agent_takes(*TOOLS[tool])
        turn = self.now.running
        self._agent_takes(REPLIES[reply], may_end={reply: {turn.wait_id}})
        if reply in ("waiting", "promise") and turn.cause != "estimate":
            now = self.now
            pinged = any(message.pings for message in now.messages if message.turn_id == turn.id)
            goes_on = now.open_waits or now.unfinished or now.open_schedules
            assert goes_on or pinged or turn.stopped, "a promise is the last word"

    @rule(tool=tools)
    @only_if(_agent_can_act)
    def agent_uses(self, tool):
        self._agent_takes(*TOOLS[tool])

    @rule()
    @only_if(_agent_can_act)
    def agent_asks(self):
        self._agent_takes(QUESTION)

    @rule(number=picks)
    @only_if(lambda self: self._agent_can_act() and self.now.open_waits)
    def agent_cancels(self, number):
        wait = pick(self.now.open_waits, number)
        cancel = Use("cancel_check_in", {"id": wait.id})
        self._agent_takes(cancel, may_end={"cancelled_by_agent": {wait.id}})

    @rule(outage=st.booleans())
    @only_if(_agent_can_act)
    def model_fails(self, outage):
        self._agent_takes(*[OVERLOADED] * 5 if outage else [REFUSED])
        for seconds in (1, 2, 4, 8) if outage else ():
            self._do(self.world.skip(seconds))

    @rule(times=st.integers(1, 4), tool=tools, reply=replies)
    @only_if(lambda self: self.now.open_waits or self.now.open_schedules)
    def agent_is_left_alone(self, times, tool, reply):
        """Limits are met only after several turns in a row that no person started."""
        for _ in range(times):
            if not self.now.running:
                self.next_timer_fires()
            if self._agent_can_act():
                self.agent_replies(tool, reply)

    @rule(outage=st.booleans())
    @only_if(lambda self: self.now.open_waits and not self.now.running)
    def next_look_fails(self, outage):
        self.next_timer_fires()
        if self._agent_can_act():
            self.model_fails(outage)

    # People

    @rule(who=people, tool=tools, reply=replies)
    def person_asks(self, who, tool, reply):
        """A new request, a side question or an answer, by what the agent makes of it."""
        was_idle = not self.now.running
        self._write(who)
        if was_idle:
            self.agent_replies("none" if who is BEN and "job" in tool else tool, reply)

    @rule(who=people, words=st.sampled_from(COMMANDS))
    def person_commands(self, who, words):
        if any(asks_anew in words for asks_anew in ("watch", "expect", "retry", "steer")):
            self.stopped_after, self.cancelled = None, []
        self._say(words, who)

    @rule(who=st.sampled_from([ADA, BEN, CAL]), wish=st.sampled_from(WISHES), number=picks)
    @only_if(lambda self: self.now.open_waits)
    def person_follows(self, who, wish, number):
        was, person = pick(self.now.open_waits, number), f"chat:{who.id}"
        self._say(f"/checkin {wish} {was.id}", who)
        wait, earlier = self.now.waits[was.id], invariants.following(was)
        expected = earlier - {person} if wish == "unfollow" else earlier | {person}
        assert invariants.following(wait) == expected
        if "Only an operator can take" not in self.now.messages[-1].text:
            assert wait.requester_id == (person if wish == "take" else was.requester_id)
        assert wait.operator <= was.operator

    @rule(number=st.integers(0, 7))
    @only_if(_buttons)
    def person_presses(self, number):
        action = pick(self._buttons(), number)
        if action.startswith("retry:"):
            self.stopped_after, self.cancelled = None, []
        self._press(action)

    @rule(number=picks)
    @only_if(lambda self: self.now.open_waits or self.now.open_schedules)
    def person_cancels(self, number):
        row = pick(self.now.open_waits + self.now.open_schedules, number)
        is_wait = row.id in self.now.waits
        if is_wait:
            self.cancelled.append((row.waiting_on, set(self.now.waits), self.now.unfinished))
        action = f"{'cancel' if is_wait else 'unschedule'}:{row.id}"
        self._press(action, may_end={"stopped": {row.id}}, must_end={row.id})

    @rule(who=people, words=st.sampled_from(["stop checking", "stop"]))
    @only_if(lambda self: self._everything() or self.now.running)
    def person_stops(self, who, words):
        before = self.now
        checks = {each.id for each in before.open_schedules if "check" in each.text}
        work = {each.id for each in before.schedules.values() if each.kind == "work"}
        waits = {wait.id for wait in before.open_waits}
        self._say(words, who, may_end={"stopped": waits | work}, must_end=waits | checks)
        self.stopped_after = max(before.turns)
        assert any("stopped" in message.text.lower() for message in self.now.said_since(before))
        if words == "stop" and before.running:
            assert self.now.turns[before.running.id].status == "cancelled"

    @rule(change=st.sampled_from(["archive", "coder", "reviewer"]))
    @only_if(lambda self: self.now.open_waits)
    def person_rearranges(self, change):
        if change == "archive":
            ids = self._everything()
            self._do(self.world.write_in(archive), may_end={"archived": ids}, must_end=ids)
        else:
            theirs = {wait.id for wait in self.now.open_waits if wait.agent_id != change}
            self._say(f"/checkin agent {change}", may_end={"agent_left": theirs})

    # The rest of the world

    @rule(seconds=st.sampled_from([60, 600, 90_000]))
    def time_passes(self, seconds):
        self._do(self.world.skip(seconds))

    @rule()
    def next_timer_fires(self):
        moments = [row.due_at for row in self.now.open_waits + self.now.open_schedules]
        ahead = [moment - self.now.now for moment in moments if moment > self.now.now]
        self._do(self.world.skip(min(ahead, default=1)))

    @rule(number=picks, how=st.sampled_from([0, 1, "killed"]))
    @only_if(lambda self: self.now.running_jobs)
    def job_ends(self, number, how):
        ending = pick(self.now.running_jobs, number)
        on_it = {wait.id for wait in self.now.open_waits if wait.job_id == ending.id}
        if how == "killed":
            self._say(f"/checkin kill {ending.id}", must_end=on_it)
        else:
            self.world.jobs.end(ending.id, how)
            self._do(self.world.settle(), must_end=on_it)

    @rule(verdict=st.sampled_from([Verdict.MET, Verdict.FAILED, Verdict.BROKEN]))
    @only_if(lambda self: any(wait.probe_at for wait in self.now.open_waits))
    def probe_finds(self, verdict):
        self.world.prober.verdict = verdict
        soonest = min(wait.probe_at for wait in self.now.open_waits if wait.probe_at)
        self._do(self.world.skip(soonest - self.now.now))
        self.world.prober.verdict = Verdict.NOT_YET

    @rule(number=picks, signal=st.sampled_from(["start", "success", "fail"]))
    @only_if(lambda self: self.now.callbacks)
    def work_reports(self, number, signal):
        async def report():
            with suppress(NotFound):  # it has been cancelled
                await take_report(self.world.ctx, pick(self.now.callbacks, number), Report(signal))
            await self.world.settle()

        self._do(report())

    @rule()
    def place_closes_or_reopens(self):
        if self.world.chat.failing.pop(THREAD.address, None):
            self._do(self.world.skip(1800), mends={"place_closed"})
            assert not self.now.row.closed
        else:
            self.world.chat.failing[THREAD.address] = Closed("the topic is closed")
            self.person_commands(ADA, "/checkin list")  # whose answer finds it closed
            self.next_timer_fires()

    @rule(down_for=st.sampled_from([0, 900]))
    def crash(self, down_for):
        self._do(self.world.crash(down_for), mends=ENDED_BY_A_RESTART)

    @invariant()
    def stop_means_stop(self):
        now = self.now
        if self.stopped_after is not None:
            # Work that the stop said would go on may begin a wait of its own.
            later = [turn for turn in now.turns.values() if turn.id > self.stopped_after]
            if not any(turn.cause == "schedule" for turn in later):
                assert not now.open_waits
                assert not any("check" in each.text for each in now.open_schedules)
        for subject, known, in_flight in self.cancelled:
            again = [w for w in now.open_waits if w.waiting_on == subject and w.id not in known]
            assert not {wait.turn_id for wait in again} & {turn.id for turn in in_flight}
