"""The end of a turn, however it ends. No wait that it was seeing to may go quiet."""

from core import wording
from core.actions import allowances, cancelled_waits, check_ins, jobs, news
from core.model import agents, asks, followers, turn_queue
from core.model.conversation import Conversation, Trouble
from core.parsing.durations import say_duration
from core.parsing.replies import join_steps
from core.ports.bridge import Button
from core.waits import cards
from core.waits import lifecycle as waits
from storage.states import Cause, EndReason, MessageKind, PauseReason, TurnStatus, WaitStatus
from storage.tables import Turn, Wait

FAILED = "failed"  # the `Message.state` of a failure's notice

_TOOLS_THAT_ACT = ("start_job", "stop_job", "ask_questions", "Edit", "Write", "apply_patch", "edit")
_RETRY_FOR = 86400.0
_LONGEST_RETRY_DELAY = 900.0
_PING_AT_FAILURE = 8  # about an hour in, with the default delays


def close(here: Conversation, turn: Turn, status: TurnStatus) -> None:
    turn_queue.close(here, turn, status)
    for asked in asks.open_asks(here):
        if asked.turn_id == turn.id:
            asks.lapse(here, asked, "This has lapsed: the turn has ended.")
    here.edit(turn.progress_number, delete=True, buttons=())
    clear_stuck(here, turn)
    jobs.leave_inline(here, turn, kill=status == TurnStatus.CANCELLED)
    check_ins.tie_to_jobs(here, turn)


def clear_stuck(here: Conversation, turn: Turn) -> None:
    if turn.stuck_number and here.row.possibly_stuck:
        here.edit(turn.stuck_number, buttons=())
        here.row.possibly_stuck = False
        here.changed()


def cancel(here: Conversation, turn: Turn) -> None:
    """End the turn as stopped. The caller has to end its wait and tell the thread."""
    step = _step_in_progress(here, turn) if turn.status == TurnStatus.RUNNING else ""
    close(here, turn, TurnStatus.CANCELLED)
    _post_partial_reply(here, turn, step, "Stopped before it was finished")
    here.emit("cancelled", turn_id=turn.id, agent_id=turn.agent_id)
    news.report(here, turn, ping=False)
    cancelled_waits.tell(here, turn)
    own = here.find(Wait, turn.wait_id)
    if own and own.end_reason == EndReason.CANCELLED_BY_AGENT and turn.cause != Cause.ESTIMATE:
        here.notice(f"Stopped checking on {cards.subject(own)}.")  # the reply was to say so
    allowances.turn_ended(here, turn)


def fail(here: Conversation, turn: Turn, why: str, *, outage: bool = False) -> None:
    """End the turn as failed. `outage` means that the same turn may well succeed later."""
    why = wording.shorten(why, 500)
    close(here, turn, TurnStatus.FAILED)
    turn_queue.withdraw(here, lambda waiting: waiting.cause == Cause.NUDGE)
    _post_partial_reply(here, turn, "", "Cut off by an error")
    here.emit("error", turn_id=turn.id, agent_id=turn.agent_id, error=why)
    cancelled_waits.tell(here, turn)
    allowances.turn_ended(here, turn)
    turn.routine = is_routine(here, turn)
    if turn.cause in (Cause.ESTIMATE, Cause.NUDGE):
        return  # the fallback stands, and nobody is waiting for this reply
    wait = here.find(Wait, turn.wait_id)
    if news.report(here, turn, ping=True):
        _offer_retry(here, turn, f"I could not say more about it: {wording.escape(why)}", ping=[])
    elif wait is None or wait.end_reason == EndReason.CANCELLED_BY_AGENT:
        automatic = turn.cause == Cause.SCHEDULE
        ping = followers.to_ping(here, turn)
        ping = here.ping_once(Trouble.MODEL, *ping) if automatic else ping
        doing = "do the scheduled work" if automatic else "answer"
        _offer_retry(here, turn, f"I could not {doing}: {wording.escape(why)}", ping=ping)
    elif wait.status != WaitStatus.ENDED:
        _fail_look(here, turn, wait, why, outage=outage)
    cards.post_missing(here)


def is_routine(here: Conversation, turn: Turn) -> bool:
    """Whether the turn only looked, so that later prompts need just a line about it."""
    if turn.cause not in (Cause.CHECK_IN, Cause.ESTIMATE, Cause.SCHEDULE) or turn.steered:
        return False
    return not turn.quoted and all(
        step.failed or step.tool not in _TOOLS_THAT_ACT for step in here.tx.steps.of_turn(turn.id)
    )


def model_works(here: Conversation, turn: Turn) -> None:
    """Note that the model has answered, which ends any outage and its Retry buttons."""
    here.trouble_is_over(Trouble.MODEL)
    if (wait := here.find(Wait, turn.wait_id)) and wait.failures:
        wait.failures, wait.failing_since = 0, None
        here.end_escalation(wait.id)
        here.remove_buttons(lambda note, _: note.subject_id == wait.id and note.state == FAILED)


def _fail_look(here: Conversation, turn: Turn, wait: Wait, why: str, *, outage: bool) -> None:
    wait.failures += 1
    wait.failing_since = wait.failing_since or here.now
    retries = outage and here.now - wait.failing_since < _RETRY_FOR
    if retries:  # an outage must not use up the turns that the wait needs afterwards
        here.row.automatic_turns = max(0, here.row.automatic_turns - 1)
    if wait.status != WaitStatus.LOOKING:  # the turn set the next look before it failed
        then = "I will look again as planned."
    elif retries:
        retry_at = here.now + _retry_delay(here, wait)
        waits.pause_and_retry(here, wait, PauseReason.MODEL_OUTAGE, retry_at, why)
        then = f"I keep trying, for {say_duration(_RETRY_FOR)} in all."
    else:
        waits.pause(here, wait, PauseReason.MODEL_ERROR, why)
        then = "The wait is paused."
    is_brief = retries and wait.failures < _PING_AT_FAILURE
    if not is_brief and (ping := here.ping_once(Trouble.MODEL, *followers.to_ask(here, turn))):
        text = f"I could not check on {cards.subject(wait)}: {wording.escape(why)} {then}"
        _offer_retry(here, turn, text, ping=ping, subject_id=wait.id)


def _retry_delay(here: Conversation, wait: Wait) -> float:
    shortest = here.ctx.rules.check_in_min_delay
    return min(shortest * 2.0 ** min(wait.failures - 1, 20), max(shortest, _LONGEST_RETRY_DELAY))


def _offer_retry(
    here: Conversation, turn: Turn, text: str, *, ping: list[str], subject_id: str | None = None
) -> None:
    here.post(
        MessageKind.NOTICE,
        f"⚠️ {text}\n\nPress Retry, or say {here.hint('checkin retry')}.",
        ping=ping,
        buttons=[Button("Retry", f"retry:{turn.id}")],
        turn_id=turn.id,
        subject_id=subject_id,
        state=FAILED,
    )


def _step_in_progress(here: Conversation, turn: Turn) -> str:
    text = ""
    for event in here.tx.events.streamed_by(turn):
        if event.type == "tool_start":
            text = ""  # what came before it is in `turn.said`
        elif event.type == "content_delta":
            text += event.payload["text"]
    return text


def _post_partial_reply(here: Conversation, turn: Turn, step: str, label: str) -> None:
    text, turn.said = join_steps([*turn.said, step], "NO_REPLY").text, []
    if text and turn.cause != Cause.ESTIMATE:
        turn.reply = text
        author = agents.author(here, turn.agent_id)
        here.post(MessageKind.REPLY, text, label=label, turn_id=turn.id, author=author)
