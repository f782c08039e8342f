"""Button presses. An action names a row, so it survives restarts and is safe to repeat."""

from collections.abc import Callable
from typing import Any

from core.errors import NotAllowed, NotFound, Refused
from core.inbound.caller import Caller
from core.inbound.commands import turns
from core.model import asks
from core.model.context import Context
from core.model.conversation import enter
from core.parsing.durations import say_duration
from core.parsing.times import When
from core.schedules import timetable
from core.turns.queue import Mandate
from core.waits import cards, check_ins, stopping
from core.waits.check_ins import SNOOZE
from storage.tables import Ask, CheckIn, Person, Schedule, Turn
from storage.transaction import Transaction

_EXPIRED = "That button no longer does anything."


def press(ctx: Context, tx: Transaction, person: Person, action: str) -> str | None:
    """Returns what to tell the presser alone. Raises `Refused`."""
    verb, _, rest = action.partition(":")
    key, _, detail = rest.partition(":")
    if verb not in _ACTIONS:
        raise NotFound(_EXPIRED)
    table, act = _ACTIONS[verb]
    row = tx.get(table, _number(key) if table is Turn else key)
    if row is None:
        raise NotFound(_EXPIRED)
    room = enter(ctx, tx, row.conversation_id)
    tx.session.refresh(row)  # it was read before the lock was ours
    return act(Caller.inside(room, person), row, detail)


def _check_now(caller: Caller, wait: CheckIn, _: str) -> str:
    check_ins.look_now(caller.room, _live(wait), f"asked by {caller.person.name}")
    return "Checking now."


def _snooze(caller: Caller, wait: CheckIn, due_at: str) -> str:
    if _live(wait).status == "looking":
        return "The agent is looking just now."
    if due_at == str(int(wait.due_at)):  # else the card is out of date, as after a first press
        check_ins.snooze(caller.room, wait, SNOOZE, f"snoozed by {caller.person.name}")
    return f"The next look is in {say_duration(max(0, wait.due_at - caller.room.now))}."


def _cancel(caller: Caller, wait: CheckIn, _: str) -> None:
    caller.tell(stopping.stop_waits(caller.room, [_live(wait)], caller.person.name))


def _live(wait: CheckIn) -> CheckIn:
    if wait.status == "ended":
        raise Refused(f"The wait on {cards.subject(wait)} has already ended.")
    return wait


def _answer(caller: Caller, asked: Ask, option: str) -> None:
    if asked.status != "open":
        raise Refused(asked.answer if asked.status == "lapsed" else "That has been answered.")
    if asked.expires_at <= caller.room.now:
        raise Refused("That has lapsed.")
    if asked.kind == "approval" and not caller.operator:
        raise NotAllowed("Only an operator can approve or reject a command.")
    if _number(option) >= len(asked.options):
        raise NotFound(_EXPIRED)
    asks.answer(caller.room, asked, caller.person, asked.options[_number(option)])


def _halt(caller: Caller, turn: Turn, _: str) -> None:
    if turn.status not in ("running", "queued"):
        raise Refused("That reply has already ended.")
    caller.tell(stopping.halt(caller.room, caller.person.name))


def _retry(caller: Caller, turn: Turn, _: str) -> None:
    turns.retry_turn(caller, turn)


def _unschedule(caller: Caller, schedule: Schedule, _: str) -> None:
    if schedule.status not in timetable.OPEN:
        raise Refused("That is no longer scheduled.")
    _require_own(caller, schedule)
    caller.tell(timetable.cancel_all(caller.room, [schedule], caller.person.name))


def _remind_again(caller: Caller, schedule: Schedule, number: str) -> str:
    room = caller.room
    when = When(room.now + SNOOZE, None, schedule.zone, assumed_nine=False)
    again = room.moment(when.due_at, schedule.requester_id)
    _dismiss(caller, schedule, number, f"Snoozed until {again}")
    timetable.add(room, Mandate.of(schedule), "words", schedule.text, when)
    return f"Snoozed for {say_duration(SNOOZE)}."


def _done(caller: Caller, schedule: Schedule, number: str) -> None:
    _dismiss(caller, schedule, number, "✅ Done")


def _dismiss(caller: Caller, schedule: Schedule, number: str, label: str) -> None:
    _require_own(caller, schedule)
    reminder = caller.room.message(_number(number))
    if reminder is None or reminder.subject_id != schedule.id or not reminder.buttons:
        raise Refused("That reminder has been dealt with.")
    caller.room.edit(reminder.number, buttons=(), label=label)


def _require_own(caller: Caller, schedule: Schedule) -> None:
    if not (caller.operator or schedule.requester_id == caller.person.id):
        raise NotAllowed("Only an operator, or whoever asked for it, can change that.")


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise NotFound(_EXPIRED)
    return int(text)


_ACTIONS: dict[
    str, tuple[type[CheckIn | Ask | Turn | Schedule], Callable[[Caller, Any, str], str | None]]
] = {
    "now": (CheckIn, _check_now),
    "snooze": (CheckIn, _snooze),
    "cancel": (CheckIn, _cancel),
    "answer": (Ask, _answer),
    "halt": (Turn, _halt),
    "retry": (Turn, _retry),
    "unschedule": (Schedule, _unschedule),
    "again": (Schedule, _remind_again),
    "done": (Schedule, _done),
}
