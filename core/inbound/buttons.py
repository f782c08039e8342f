"""Button presses. An action names a row, so it survives restarts and is safe to repeat."""

from collections.abc import Callable
from typing import Any

from core.actions import (
    admissions,
    allowances,
    answering,
    extensions,
    files,
    following,
    jobs,
    retrying,
    schedules,
    stopping,
    waits,
)
from core.actions.common import acted
from core.errors import NotFound, Refused
from core.model.actor import Actor
from core.model.context import Context
from core.model.conversation import Conversation, lock
from core.model.limits import KEEP_WAITING
from core.model.pings import GOT_IT
from storage.states import TurnStatus
from storage.tables import Allowance, Ask, ConversationRow, Job, Schedule, Turn, Wait
from storage.transaction import Transaction

_EXPIRED = "That button no longer does anything."

_Named = Allowance | Ask | ConversationRow | Job | Schedule | Turn | Wait
_Press = Callable[[Conversation, Actor, Any, str], str | None]


def press(ctx: Context, tx: Transaction, actor: Actor, action: str) -> str | None:
    """Act on a press, and return what to tell the presser alone. Raises `Refused`."""
    verb, _, rest = action.partition(":")
    key, _, detail = rest.partition(":")
    if verb not in _BUTTONS:
        raise NotFound(_EXPIRED)
    table, act = _BUTTONS[verb]
    row = tx.get(table, _number(key) if table is Turn else key)
    if row is None:
        raise NotFound(_EXPIRED)
    conversation_id = row.id if isinstance(row, ConversationRow) else row.conversation_id
    return act(lock(ctx, tx, conversation_id), actor, row, detail)


def _check_now(here: Conversation, actor: Actor, wait: Wait, _: str) -> str:
    waits.check_now(here, actor, wait)
    return "Checking now."


def _snooze(here: Conversation, actor: Actor, wait: Wait, due_at: str) -> str:
    if due_at != str(int(waits.require_open(wait).due_at)) and wait.finding is None:
        return "That card was out of date. It shows the new time now."
    return waits.snooze(here, actor, wait, quietly=True)


def _cancel(here: Conversation, actor: Actor, wait: Wait, _: str) -> None:
    stopping.cancel_wait(here, actor, wait)


def _answer(here: Conversation, actor: Actor, asked: Ask, option: str) -> None:
    if _number(option) >= len(asked.options):
        raise NotFound(_EXPIRED)
    answering.answer(here, actor, asked, asked.options[_number(option)])


def _stop_reply(here: Conversation, actor: Actor, turn: Turn, _: str) -> None:
    if turn.status not in (TurnStatus.RUNNING, TurnStatus.QUEUED):
        raise Refused("That reply has already ended.")
    stopping.stop_reply(here, actor)


def _retry(here: Conversation, actor: Actor, turn: Turn, _: str) -> None:
    retrying.retry(here, actor, turn)


def _unschedule(here: Conversation, actor: Actor, schedule: Schedule, _: str) -> None:
    schedules.cancel(here, actor, [schedule])


def _remind_again(here: Conversation, actor: Actor, schedule: Schedule, number: str) -> str:
    return schedules.snooze_reminder(here, actor, schedule, _number(number))


def _done(here: Conversation, actor: Actor, schedule: Schedule, number: str) -> None:
    schedules.dismiss_reminder(here, actor, schedule, _number(number))


def _keep_allowing(here: Conversation, actor: Actor, asked: Ask, _: str) -> None:
    allowances.keep_allowing(here, actor, asked)


def _disallow(here: Conversation, actor: Actor, allowance: Allowance, _: str) -> None:
    allowances.take_back(here, actor, [allowance])


def _keep_waiting(here: Conversation, actor: Actor, turn: Turn, _: str) -> None:
    extensions.keep_waiting(here, actor)


def _kill(here: Conversation, actor: Actor, job: Job, _: str) -> None:
    jobs.kill(here, actor, job)


def _follow_leftovers(here: Conversation, actor: Actor, job: Job, _: str) -> None:
    jobs.follow_leftovers(here, actor, job)


def _full_log(here: Conversation, actor: Actor, job: Job, _: str) -> str:
    return files.ask_for_log(here, actor, job)


def _follow(here: Conversation, actor: Actor, row: Wait | Schedule, _: str) -> str:
    said = following.follow(here, actor, [row])
    return f"{said} To undo that, say {here.hint('unfollow')}."


def _got_it(here: Conversation, actor: Actor, _row: ConversationRow, _: str) -> str:
    acted(here, actor)
    here.remove_buttons(lambda _, button: button == here.got_it_button)
    return "Nobody will be pinged again about this."


def _admit(here: Conversation, actor: Actor, _row: ConversationRow, person_id: str) -> str:
    return admissions.admit(here, actor, person_id)


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise NotFound(_EXPIRED)
    return int(text)


_BUTTONS: dict[str, tuple[type[_Named], _Press]] = {
    "now": (Wait, _check_now),
    "snooze": (Wait, _snooze),
    "cancel": (Wait, _cancel),
    "follow": (Wait, _follow),
    "follow_schedule": (Schedule, _follow),
    GOT_IT: (ConversationRow, _got_it),
    admissions.ADMIT: (ConversationRow, _admit),
    "answer": (Ask, _answer),
    "allow": (Ask, _keep_allowing),
    "disallow": (Allowance, _disallow),
    KEEP_WAITING: (Turn, _keep_waiting),
    "kill": (Job, _kill),
    "follow_job": (Job, _follow_leftovers),
    "log": (Job, _full_log),
    "halt": (Turn, _stop_reply),
    "retry": (Turn, _retry),
    "unschedule": (Schedule, _unschedule),
    "again": (Schedule, _remind_again),
    "done": (Schedule, _done),
}
