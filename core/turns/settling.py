"""Carrying out the outcome of a reply: the wait, the post and the pings."""

from dataclasses import replace

from core.actions import allowances, cancelled_waits, check_ins, limit_notices, news, turn_endings
from core.jobs import reports
from core.model import agents, followers, turn_queue
from core.model.actor import Delegation
from core.model.conversation import Conversation, Trouble
from core.model.pings import PingReason
from core.parsing.names import addressed
from core.parsing.replies import Reply, State, join_steps
from core.parsing.statuses import says_nothing_new
from core.parsing.subjects import overlap
from core.schedules import words
from core.turns import facts, mentions
from core.turns.outcome import NEEDS_A_PERSON, Next, Outcome, decide
from core.waits import cards
from core.waits import lifecycle as waits
from storage.states import Cause, EndReason, MessageKind, PauseReason, TurnStatus, WaitStatus
from storage.tables import Job, Turn, Wait

_READS = {"job_status", "job_output", "list_check_ins", "cancel_check_in"}
_READS |= {"read_file", "read_attachment", "send_file", "read_usage", "read_audit"}
_END_REASONS = {
    State.DONE: EndReason.DONE,
    State.FAILED: EndReason.FAILED,
    State.BLOCKED: EndReason.BLOCKED,
}


def settle(here: Conversation, turn: Turn, last_step: str, *, was_allowed: bool) -> None:
    here.tx.turns.prefetch_wait(turn)
    reply = join_steps(turn.said, last_step)
    turn.reply, turn.said = "\n\n".join([*turn.said, last_step]).strip(), []
    turn_endings.close(here, turn, TurnStatus.DONE)
    turn_endings.model_works(here, turn)
    turn.routine = turn_endings.is_routine(here, turn)
    if turn.cause != Cause.ESTIMATE:
        reply = _true_to_its_news(here, turn, reply)
        outcome = decide(facts.gather(here, turn, reply, was_allowed=was_allowed))
        label = _see_to_wait(here, turn, reply, outcome.next)
        cancelled_waits.tell(here, turn, reply_pings=outcome.ping and not reply.silent)
        _post(here, turn, reply, outcome, label)
        _hand_off(here, turn, reply)
    allowances.turn_ended(here, turn)
    cards.post_missing(here)
    here.emit("message_complete", turn_id=turn.id, agent_id=turn.agent_id, state=reply.state)


def _true_to_its_news(here: Conversation, turn: Turn, reply: Reply) -> Reply:
    """Turn `done` into `failed` after bad news, unless the agent may have mended the fault.

    Models also say `done` when they have only finished reporting a failure.
    """
    if reply.state != State.DONE or not news.is_bad(here, turn):
        return reply
    may_have_mended_it = any(step.tool not in _READS for step in here.tx.steps.of_turn(turn.id))
    return reply if may_have_mended_it else replace(reply, state=State.FAILED)


def _chip(here: Conversation, turn: Turn, reply: Reply, outcome: Outcome) -> State | None:
    """The reply's state, unless showing it could mislead."""
    own = here.find(Wait, turn.wait_id)
    goes_on = own is not None and own.status != WaitStatus.ENDED and not turn.steered
    has_stopped = outcome.promise_void or outcome.next == Next.PAUSE_AT_LIMIT
    match reply.state:
        case _ if outcome.next == Next.PAUSE_FOR_APPROVAL:  # the card says how things stand
            return None
        case State.WAITING if has_stopped:
            return None
        case State.DONE if goes_on or news.is_bad(here, turn):
            return None
    return reply.state


def _see_to_wait(here: Conversation, turn: Turn, reply: Reply, step: Next) -> str:
    """Returns what the thread must be told beside the reply."""
    own = here.find(Wait, turn.wait_id)
    own = own if own and own.status != WaitStatus.ENDED else None
    match step:
        case Next.END if own:
            reason = _END_REASONS.get(reply.state or State.WAITING, EndReason.REPORTED)
            waits.end(here, own, reason, f"the agent said {reply.state or 'no more'}")
        case Next.HAND_OVER if own:
            return _hand_over(here, turn, own, reply)
        case Next.FALL_BACK:
            check_ins.fall_back(here, turn, own)
        case Next.PAUSE_FOR_ANSWER:
            check_ins.pause(here, turn, own, PauseReason.QUESTION)
        case Next.PAUSE_AT_LIMIT:
            check_ins.pause(here, turn, own, PauseReason.CHECK_IN_LIMIT)
        case Next.PAUSE_FOR_APPROVAL:
            check_ins.pause_for_approval(here, turn, own)
        case Next.CONTINUE:
            _continue(here, turn, own)
    return ""


def _hand_over(here: Conversation, turn: Turn, own: Wait, reply: Reply) -> str:
    if heir := facts.heir(here, turn, own, reply):
        check_ins.hand_over(here, own, heir)
        is_obvious = reply.silent or overlap(heir.waiting_on, own.waiting_on)
        return "" if is_obvious else f"No longer waiting on {cards.subject(own)}"
    if work := facts.scheduled_instead(here.tx.schedules.made_in(here.id, turn.id), own):
        waits.end(here, own, EndReason.REPLACED, f"it goes on as {work.id}")
        text = f"The wait on {cards.subject(own)} goes on as {words.describe(here, work)}"
        here.notice(text, buttons=[words.cancel_button(work, "Cancel")])
    return ""


def _continue(here: Conversation, turn: Turn, own: Wait | None) -> None:
    if own and own.status == WaitStatus.LOOKING:
        waits.wake(here, own, Cause.CONTINUING, "the agent is continuing").stopped = turn.stopped
        return
    follow_up = turn_queue.enqueue(
        here,
        Cause.CONTINUING,
        Delegation.of(turn),
        text=turn.text,
        wait_id=own.id if own else None,
        job_id=turn.job_id if turn.cause != Cause.PERSON and not turn.reported else None,
        stopped=turn.stopped,
    )
    allowances.pass_on(here, here.tx.allowances.for_turn(turn), follow_up)


def _post(here: Conversation, turn: Turn, reply: Reply, outcome: Outcome, label: str) -> None:
    following = followers.to_ask(here, turn)
    at_limit = turn.met_limit or outcome.next == Next.PAUSE_AT_LIMIT
    knows_of_limit = all(here.was_told(Trouble.LIMIT, who) for who in following)
    ping = followers.to_ping(here, turn) if outcome.ping else []
    # At a limit the agent asks whether to go on, which pings only as the limit does.
    if reply.state == State.NEEDS_ANSWER:
        ping = here.ping_once(Trouble.LIMIT, *following) if at_limit else ping
    reason = _ping_reason(here, turn, reply) if outcome.ping else PingReason.OTHER
    is_over = reply.state in (State.DONE, State.FAILED)
    reply = replace(reply, state=_chip(here, turn, reply, outcome))
    if reply.state == State.NEEDS_ANSWER:
        here.row.awaiting_answer, here.row.asked_at = True, here.now
    if outcome.ping and not (reply.state or is_over or label or turn.reported):
        label = news.headline(here, turn)  # the agent may not have said it
    if outcome.promise_void:
        label = "No check-in is set: I was told to stop checking"
    if not reply.text.strip() and news.report(here, turn, ping=bool(ping)):
        pass  # an exit or a finding is posted whatever the agent makes of it
    elif not reply.silent:
        _post_reply(here, turn, reply, ping, reason, label)
    elif outcome.ping and (own := here.find(Wait, turn.wait_id)):
        here.notice(f"The wait on {cards.subject(own)} is over.", ping=ping, reason=reason)
    elif turn.cause == Cause.PERSON and not turn.reply:
        here.post(MessageKind.NOTICE, "The agent ended its turn without a word.", turn_id=turn.id)
    turn.routine &= not ping
    if at_limit and not knows_of_limit and not is_over:
        limit_notices.tell(here, turn, has_pinged=bool(ping))


def _ping_reason(here: Conversation, turn: Turn, reply: Reply) -> PingReason:
    """Why the reply pings. By default, quiet hours hold back only news that is plainly good."""
    if reply.state in NEEDS_A_PERSON or news.is_bad(here, turn):
        return PingReason.TROUBLE
    is_good = reply.state == State.DONE or news.is_news(turn)
    return PingReason.GOOD_NEWS if is_good else PingReason.OTHER


def _post_reply(
    here: Conversation, turn: Turn, reply: Reply, ping: list[str], reason: PingReason, label: str
) -> None:
    ping = [*ping, *mentions.pinged_by(here, turn, reply.text)]
    armed = next((w for w in waits.upcoming(here, turn.agent_id) if w.turn_id == turn.id), None)
    if armed and not (ping or label) and _only_updates_card(here, turn, armed, reply):
        return
    carried = armed if len(reply.text) <= cards.LONGEST_CARRIER else None
    card, buttons = cards.take_off(here, armed) if armed else ("", ())
    late = here.late_label(turn.due_at, turn.requester_id)
    job = here.find(Job, turn.job_id) if turn.cause == Cause.JOB and not turn.reported else None
    is_routine = turn.cause == Cause.CHECK_IN and not ping and reason == PingReason.OTHER
    message = here.post(
        MessageKind.STATUS if is_routine else MessageKind.REPLY,
        reply.text,
        ping=ping,
        reason=reason,
        state=reply.state,
        label=" · ".join(filter(None, [late, label])),
        card=card if carried else "",
        buttons=[*(buttons if carried else ()), *(reports.log_buttons(job) if job else ())],
        turn_id=turn.id,
        subject_id=carried.id if carried else turn.wait_id or turn.job_id,
        author=agents.author(here, turn.agent_id),
    )
    here.put_in_place_of(turn.progress_number, message)
    if carried:
        carried.card_number = message.number


def _only_updates_card(here: Conversation, turn: Turn, wait: Wait, reply: Reply) -> bool:
    earlier, is_look = wait.last_status, turn.cause == Cause.CHECK_IN and not turn.steered
    fits = len(reply.text) <= cards.LONGEST_CARRIER
    if is_look and fits and wait.card_number and says_nothing_new(reply.text, earlier):
        waits.show_progress(here, wait, wait.fraction, reply.text.partition("\n")[0])
        return True
    wait.last_status = reply.text if fits else ""
    wait.evidence = wait.evidence if wait.job_id or wait.probe else ""
    return False


def _hand_off(here: Conversation, turn: Turn, reply: Reply) -> None:
    others = agents.others(here, turn.agent_id)
    for agent_id in addressed(reply.text, others) if others else ():
        if not agents.is_muted(here, agent_id):
            theirs = replace(Delegation.of(turn), agent_id=agent_id)
            text = f"{turn.agent_id} says: {reply.text}"
            turn_queue.enqueue(here, Cause.HANDOFF, theirs, text=text, stopped=turn.stopped)
