"""The live card that shows a wait in its thread."""

from collections.abc import Iterable

from core import wording
from core.model import agents, followers, pauses
from core.model.conversation import Conversation
from core.ports.bridge import Button
from core.waits.kind import kind_of
from storage.states import MessageKind, PauseReason, WaitStatus
from storage.tables import Wait

_BAR_CELLS = 10
_RETRIED = (PauseReason.MODEL_OUTAGE, PauseReason.SIDE_QUESTION)
# A longer reply may arrive in several parts, and then every change to the card would move it.
LONGEST_CARRIER = 1000


def plain_subject(wait: Wait) -> str:
    """The subject for a refusal, which is plain text and is escaped where it is posted."""
    return wording.shorten(wait.waiting_on, 200)


def subject(wait: Wait) -> str:
    return wording.escape(plain_subject(wait))


def subjects(waits: Iterable[Wait]) -> str:
    return ", ".join(map(subject, waits))


def describe(here: Conversation, wait: Wait) -> str:
    """The card's text: the subject, the next look, the reason for its time, and the progress."""
    name = wording.escape(agents.author(here, wait.agent_id).name)
    facts = [f"{kind_of(here, wait).headline} {subject(wait)}", _next_look(here, wait), name]
    line = " · ".join(filter(None, facts))
    if wait.reason and wait.status != WaitStatus.PAUSED:
        line += f" ({wording.escape(wording.shorten(wait.reason, 250))})"
    line = " · ".join(filter(None, [line, followers.describe(here, wait)]))
    evidence = wording.escape(wording.shorten(wait.evidence, 200))
    progress = " · ".join(filter(None, [_bar(wait.fraction), evidence]))
    return f"{line}  \n{progress}" if progress else line


def cancel_button(wait: Wait, label: str = "Cancel") -> Button:
    return Button(label, f"cancel:{wait.id}")


def post(here: Conversation, wait: Wait, text: str = "") -> None:
    author = agents.author(here, wait.agent_id)
    card, offered = take_off(here, wait)
    wait.card_number = here.post(
        MessageKind.CARD, text, card=card, buttons=offered, subject_id=wait.id, author=author
    ).number


def post_missing(here: Conversation) -> None:
    for wait in here.tx.waits.open_in(here.id):
        if wait.card_number is None:
            post(here, wait)


def take_off(here: Conversation, wait: Wait) -> tuple[str, tuple[Button, ...]]:
    """Remove the card from its message, and return it to be put on a new one."""
    remove(here, wait)
    return describe(here, wait), _offered(here, wait)


def refresh(here: Conversation, wait: Wait) -> None:
    if wait.card_number:
        here.edit(wait.card_number, card=describe(here, wait), buttons=_offered(here, wait))


def remove(here: Conversation, wait: Wait) -> None:
    if message := here.message(wait.card_number):
        here.edit(message.number, card="", buttons=(), delete=not message.text)
    wait.card_number = None


def remove_with_buttons(here: Conversation, wait: Wait) -> None:
    """Remove the card, and also the buttons that notices and lists have for the wait."""
    remove(here, wait)
    here.remove_buttons(
        lambda message, button: (
            wait.id in button.action or (message.subject_id == wait.id and not message.card)
        )
    )


def buttons(wait: Wait) -> tuple[Button, ...]:
    return (
        Button("Check now", f"now:{wait.id}"),
        Button("Snooze", f"snooze:{wait.id}:{int(wait.due_at)}"),
        cancel_button(wait),
    )


def _offered(here: Conversation, wait: Wait) -> tuple[Button, ...]:
    return (*buttons(wait), *followers.buttons(here, wait))


def _next_look(here: Conversation, wait: Wait) -> str | None:
    match wait.status:
        case WaitStatus.PAUSED if wait.pause_reason in _RETRIED:
            retry_at = here.moment(wait.due_at, wait.requester_id)
            return f"{pauses.explain(wait.pause_reason)}, next try {retry_at}"
        case WaitStatus.PAUSED:
            return pauses.explain(wait.pause_reason)
        case WaitStatus.QUEUED:
            return "due, and waiting for its turn"
        case WaitStatus.LOOKING:
            return "looking now"
    return kind_of(here, wait).timing()


def _bar(fraction: float | None) -> str:
    if fraction is None:
        return ""
    filled = round(fraction * _BAR_CELLS)
    return f"{'▰' * filled}{'▱' * (_BAR_CELLS - filled)} {fraction:.0%}"
