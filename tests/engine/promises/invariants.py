"""Promises 1, 4 and 5, as checks of what is stored and shown once the engine has come to rest."""

from dataclasses import dataclass, field

from sqlmodel import select

from core.model.pauses import explain
from storage.tables import (
    CallbackRow,
    ConversationRow,
    Job,
    Message,
    Schedule,
    Transition,
    Turn,
    Wait,
)
from tests.support.world import THREAD

ENDED_BY_A_PERSON = {"turn_limit", "check_in_limit", "model_error", "model_outage"}
ENDED_BY_A_RESTART = {"model_error", "model_outage"}


class Snapshot:
    """The thread's rows at one moment."""

    def __init__(self, tx, now):
        def rows(table, order):
            return tx.all(select(table).where(table.conversation_id == self.row.id).order_by(order))

        self.now = now
        [self.row] = tx.all(select(ConversationRow).filter_by(address=THREAD.address))
        # Ids are random, so they cannot give the same order in every run.
        self.transitions = tx.all(select(Transition).order_by(Transition.id))
        order = list(dict.fromkeys(each.subject_id for each in self.transitions))
        self.waits, self.schedules, self.jobs = (
            {row.id: row for row in sorted(rows(table, None), key=lambda r: order.index(r.id))}
            for table in (Wait, Schedule, Job)
        )
        self.callbacks = [tx.get(CallbackRow, key) for key in self.waits]
        self.callbacks = [row.key for row in self.callbacks if row]
        self.turns = {turn.id: turn for turn in rows(Turn, Turn.id)}
        self.messages = rows(Message, Message.number)
        self.forwarded = tx.all(select(Message).where(Message.label.startswith("From ")))
        self.open_waits = [wait for wait in self.waits.values() if wait.status != "ended"]
        self.open_schedules = [
            s for s in self.schedules.values() if s.status in ("armed", "paused")
        ]
        self.running_jobs = [job for job in self.jobs.values() if job.status != "ended"]
        self.unfinished = [t for t in self.turns.values() if t.status in ("queued", "running")]
        self.running = next((turn for turn in self.unfinished if turn.status == "running"), None)

    def said_since(self, earlier):
        later = self.messages[len(earlier.messages) :]
        return [m for m in later if m.kind not in ("person", "progress") and not m.deleted]


@dataclass
class Step:
    """What was done between two snapshots, as whoever did it knows it."""

    may_end: dict = field(default_factory=dict)  # an end reason: the ids that it may be given to
    must_end: set = field(default_factory=set)
    mends: set = field(default_factory=set)  # the pause reasons whose cause it takes away


def every_wait_has_a_next_step(now):
    assert now.running or not now.unfinished, "turns are queued, and none runs"
    for wait in now.open_waits:
        turns = [turn.status for turn in now.unfinished if turn.wait_id == wait.id]
        if wait.status == "armed":
            assert wait.due_at > now.now, wait
            assert wait.kind != "watch" or now.now < wait.probe_at <= now.now + 300, wait
        elif wait.status == "paused":
            assert explain(wait.pause_reason) in now.messages[wait.card_number - 1].card, wait
        else:
            assert ("running" if wait.status == "looking" else "queued") in turns, wait
        assert wait.card_number or now.running, wait
        assert not wait.job_id or now.jobs[wait.job_id].status != "ended" or now.running, wait
    for schedule in now.open_schedules:
        assert schedule.status == "paused" or schedule.due_at > now.now, schedule


def a_pause_ends_with_its_cause(before, step, now, rules):
    moved = {each.subject_id for each in now.transitions[len(before.transitions) :]}
    for paused in (each for each in now.open_waits + now.open_schedules if each.pause_reason):
        assert paused.id in moved or paused.pause_reason not in step.mends, paused
        cause_stands = {
            "question": now.row.awaiting_answer,
            "side_question": now.row.awaiting_answer and paused.due_at > now.now,
            "turn_limit": now.row.automatic_turns >= rules.continuation_limit,
            "check_in_limit": now.row.check_ins_used >= rules.check_in_max_chain,
            "model_outage": paused.due_at > now.now,
            "model_error": any(turn.status == "failed" for turn in now.turns.values()),
            "place_closed": now.row.closed,
        }
        assert cause_stands[paused.pause_reason], paused


def newly_ended(before, now):
    was_over = {key for key, row in (before.waits | before.schedules).items() if row.end_reason}
    rows = now.waits | now.schedules
    assert all(rows[key].end_reason for key in was_over), "something that had ended is back"
    return [row for row in rows.values() if row.end_reason and row.id not in was_over]


def every_ending_has_its_reason(before, step, now):
    ended = newly_ended(before, now)
    assert step.must_end <= {row.id for row in ended}
    for row in ended:
        match row.end_reason:
            case "reported":
                assert row.finding is not None, row
            case "job_ended":
                assert now.jobs[row.job_id].status == "ended", row
                assert row.fallback or "build" in row.waiting_on, row
            case "replaced":
                heirs = [*now.waits.values(), *now.open_schedules]
                by = before.running.id
                assert row.fallback or before.running.wait_id == row.id, row
                assert any(heir.turn_id == by and heir.id != row.id for heir in heirs), row
            case reason:
                assert row.id in step.may_end.get(reason, ()), row


def is_told(ended, before, now):
    """Whether the thread has heard of that ending, or the turn that will say so is under way."""
    if isinstance(ended, Schedule):
        return any(ended.text in message.text for message in now.said_since(before))
    if ended.end_reason == "replaced":
        return True  # its heir has a card
    if ended.end_reason == "cancelled_by_agent" and ended.fallback and not ended.looks:
        return True  # the agent had never meant to wait
    its_own = {ended.id, ended.job_id} - {None}
    turns = {turn.id for turn in now.turns.values() if its_own & {turn.wait_id, turn.job_id}}
    words = [ended.waiting_on.strip("“”"), "out.txt" if ended.finding else None]
    if ended.job_id:
        words.append(now.jobs[ended.job_id].command)
    return any(turn.id in turns for turn in now.unfinished) or any(
        message.turn_id in turns or any(word in message.text for word in filter(None, words))
        for message in now.said_since(before)
    )


def what_came_due_was_done(now):
    """A reminder has been posted. Work has had its turn, or the thread knows that it will not."""
    for schedule in now.schedules.values():
        if schedule.status == "fired" and schedule.kind == "words":
            assert any(m.subject_id == schedule.id and m.kind == "reminder" for m in now.messages)
        elif schedule.status == "fired":
            *_, turn = (turn for turn in now.turns.values() if turn.schedule_id == schedule.id)
            if turn.status == "cancelled" and not turn.claims:
                notices = [m for m in now.messages if m.created_at >= turn.ended_at]
                assert any(schedule.text in notice.text for notice in notices), schedule
    for job in now.jobs.values():
        turns = {turn.id for turn in now.turns.values() if turn.job_id == job.id}
        if job.status == "ended" and not turns & {turn.id for turn in now.unfinished}:
            assert any(m.subject_id == job.id or m.turn_id in turns for m in now.messages), job


def the_chat_shows_what_is_stored(now, posts):
    assert not any(message.outbox for message in now.messages)
    cards = {post.buttons["Check now"] for post in posts if "Check now" in post.buttons}
    assert cards == {f"now:{wait.id}" for wait in now.open_waits if wait.card_number}
    for wait in (wait for wait in now.open_waits if wait.pause_reason):
        [card] = [post for post in posts if post.buttons.get("Check now") == f"now:{wait.id}"]
        assert explain(wait.pause_reason) in card.text


def following(row):
    return {row.requester_id} if row.followers is None else set(row.followers)


def pinged(message):
    return [who for who, _ in message.pings]


def reached(message, now):
    """While the place is closed, a ping moves to the person's direct chat."""
    moved = [copy for copy in now.forwarded if copy.text == message.text]
    return {who for each in (message, *moved) for who in pinged(each)}


def only_those_who_follow_are_pinged(before, now):
    """By a new message that is no routine, and all of them by the same one."""
    for old, new in zip(before.messages, now.messages, strict=False):
        assert set(pinged(new)) <= set(pinged(old)), new
    rows = now.waits | now.jobs | now.schedules
    for message in (message for message in now.said_since(before) if message.pings):
        is_a_stop = "Stopped checking" in message.text and "the agent has" not in message.text
        assert message.kind not in ("status", "card") and not is_a_stop, message
        assert len(set(pinged(message))) == len(message.pings), message
        about = now.turns.get(message.turn_id) or rows.get(message.subject_id)
        if about and message.kind in ("reply", "reminder") and message.state != "needs_answer":
            assert set(pinged(message)) <= following(about) <= reached(message, now), message
        elif about and "May I run" not in message.text:
            assert set(pinged(message)) <= (following(about) or {about.requester_id}), message


def an_ending_pings_each_follower_once(ended, now):
    """For a wait on which the agent has given its verdict, or whose job has exited."""
    if ended.end_reason in ("done", "failed", "blocked"):
        looks = (t for t in now.turns.values() if t.wait_id == ended.id and t.status == "done")
        *_, look = looks
        [reply] = [m for m in now.messages if m.turn_id == look.id and m.kind == "reply"]
        assert set(pinged(reply)) <= following(ended) <= reached(reply, now), reply
    elif ended.end_reason == "job_ended":
        exits = {t.id for t in now.turns.values() if t.job_id == ended.job_id and t.cause == "job"}
        for reply in (m for m in now.messages if m.turn_id in exits and m.state == "done"):
            assert reached(reply, now) >= following(ended), reply
