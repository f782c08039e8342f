"""The live card that shows a wait in its thread."""

from typing import Any

from core import wording
from core.model import agents
from core.model.conversation import Room
from core.ports.bridge import Button
from storage.tables import CheckIn

_BAR_CELLS = 10
# A longer reply may arrive in several parts, and then every change to the card would move it.
LONGEST_CARRIER = 1000


def subject(check_in: CheckIn) -> str:
    return wording.escape(wording.shorten(check_in.waiting_on, 200))


def describe(room: Room, check_in: CheckIn) -> str:
    """What, the next look, why then, and the evidence so far."""
    verb = "👁 Watching for" if check_in.probe else "⏳ Waiting on"
    facts = [f"{verb} {subject(check_in)}", _next_look(room, check_in)]
    if check_in.backup:
        facts.append("**backup**")
    if name := agents.byline(room, check_in.agent_id)["author_name"]:
        facts.append(wording.escape(name))
    line = " · ".join(facts)
    if check_in.reason:
        line += f" ({wording.escape(wording.shorten(check_in.reason, 250))})"
    evidence = wording.escape(wording.shorten(check_in.evidence, 200))
    progress = " · ".join(filter(None, [_bar(check_in.fraction), evidence]))
    return f"{line}  \n{progress}" if progress else line


def buttons(check_in: CheckIn) -> list[Button]:
    return [
        Button("Check now", f"now:{check_in.id}"),
        Button("Snooze", f"snooze:{check_in.id}:{int(check_in.due_at)}"),
        Button("Cancel", f"cancel:{check_in.id}"),
    ]


def post(room: Room, check_in: CheckIn, text: str = "", **columns: Any) -> None:
    """Show the card under a new message, which takes it over from any earlier one."""
    retire(room, check_in)
    message = {"kind": "card", **agents.byline(room, check_in.agent_id), **columns}
    check_in.card_number = room.post(
        text=text,
        card=describe(room, check_in),
        buttons=buttons(check_in),
        subject_id=check_in.id,
        **message,
    ).number


def refresh(room: Room, check_in: CheckIn) -> None:
    if check_in.card_number:
        room.edit(check_in.card_number, card=describe(room, check_in), buttons=buttons(check_in))


def retire(room: Room, check_in: CheckIn) -> None:
    if message := room.message(check_in.card_number):
        room.edit(message.number, card="", buttons=(), deleted=not message.text)
    check_in.card_number = None


def _next_look(room: Room, check_in: CheckIn) -> str:
    match check_in.status:
        case "put_off":
            return "put off until the question is answered"
        case "held":
            return "held until someone writes"
        case "queued":
            return "due, and waiting for its turn"
        case "looking":
            return "looking now"
    when = room.moment(check_in.due_at, check_in.requester_id)
    return f"until {when}" if check_in.probe else f"next look {when}"


def _bar(fraction: float | None) -> str:
    if fraction is None:
        return ""
    filled = round(fraction * _BAR_CELLS)
    return f"{'▰' * filled}{'▱' * (_BAR_CELLS - filled)} {fraction:.0%}"
