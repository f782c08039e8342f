"""A conversation as it is shown in a terminal: posts, streamed text, tool calls and buttons."""

import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from checkback.cli.markdown import drawn, finished_blocks
from checkback.cli.screen import BOLD, DIM, YELLOW, local_time, styled
from core.api.responses import EventView
from core.errors import Refused
from core.model.views import MessageView
from core.outbox.posts import CHIPS
from core.wording import shorten


@dataclass(frozen=True, slots=True)
class _Choice:
    number: int
    label: str
    action: str


class Transcript:
    """With `live`, for a person at a terminal: replies stream, and a ping rings the bell."""

    def __init__(self, show: Callable[[str], None], *, live: bool) -> None:
        self._show = show
        self._live = live
        self._last_id = 0
        self._shown: dict[int, MessageView] = {}  # those that may still change
        self._typed: list[str] = []
        # A number is never used twice, or one meant for a card might approve a newer command.
        self._numbers: dict[tuple[object, str], int] = defaultdict(count(1).__next__)
        self._choices: dict[int, list[_Choice]] = {}
        self._streaming_turn: int | None = None
        self._streamed = self._streamed_and_shown = ""

    def typed(self, text: str) -> None:
        """The terminal shows this already, so its echo from the service is left out."""
        if self._live:
            self._typed.append(text)

    def action_for(self, typed: str) -> str | None:
        """The button that these words press: by its label, or else by its number."""
        words = typed.strip(" []").casefold()
        offered = [choice for choices in self._choices.values() for choice in choices]
        named = [choice for choice in offered if choice.label.casefold() == words]
        if len(named) > 1:
            numbers = " or ".join(str(choice.number) for choice in named)
            raise Refused(f"Several buttons read “{named[0].label}”. Type {numbers}.")
        named = named or [choice for choice in offered if str(choice.number) == words]
        return named[0].action if named else None

    def take(self, event: EventView) -> None:
        told = event.payload
        if event.type in ("chat.message.created", "chat.message.updated"):
            self.message(MessageView.model_validate(told), ring=self._live)
        elif event.type == "message_start":
            streams = self._live and told["cause"] == "person"
            self._streaming_turn = told["turn_id"] if streams else None
            self._streamed = self._streamed_and_shown = ""
        elif event.type == "content_delta" and told["turn_id"] == self._streaming_turn:
            self._streamed += told["text"]
            if "\n" in self._streamed[-len(told["text"]) - 1 :]:
                self._stream_up_to(finished_blocks(self._streamed))
        elif event.type == "tool_start" and told["turn_id"] == self._streaming_turn:
            self._stream_up_to(self._streamed)
            self._streamed = self._streamed_and_shown = ""
            arguments = " ".join(str(value) for value in told["input"].values() if value)
            self._show(styled(shorten(f"· {told['name']} {arguments}", 78), DIM))

    def message(self, message: MessageView, *, ring: bool = False) -> None:
        if message.id > self._last_id:
            self._last_id = message.id
            self._offer(message)
            self._first_sight(message, "\a" if ring and message.pings else "")
        elif earlier := self._shown.pop(message.id, None):
            self._offer(message)
            self._change(earlier, message)
        else:
            return
        if message.card or message.buttons:
            self._shown[message.id] = message

    def _first_sight(self, message: MessageView, bell: str) -> None:
        if message.kind == "person" and message.text in self._typed:
            self._typed.remove(message.text)
            return
        text, started = message.text, False
        if message.turn_id == self._streaming_turn and (shown := self._streamed_and_shown.strip()):
            started = text.strip().startswith(shown)
            text = text.strip().removeprefix(shown)
        name = message.author_name or "Checkback"
        head = styled(name, BOLD) + " " + styled(local_time(message.created_at), DIM)
        small_print = " · ".join(filter(None, [CHIPS.get(message.state), message.label]))
        body = styled(text) if message.kind == "person" else _drawn(text)
        self._show_block(
            bell + ("" if started else head),
            body,
            *(styled(f"📎 {file.name}") for file in message.files),
            _drawn(small_print),
            _drawn(message.card),
            self._buttons(message),
        )

    def _change(self, earlier: MessageView, message: MessageView) -> None:
        """Show only what has changed. A terminal cannot edit, and a whole card would bury it."""
        if message.deleted:
            return
        label = message.label if message.label != earlier.label else ""
        progress = _progress(message) if _progress(message) != _progress(earlier) else ""
        relabelled = [b.label for b in message.buttons] != [b.label for b in earlier.buttons]
        buttons = self._buttons(message) if relabelled else ""
        self._show_block(_drawn(label), _drawn(progress), buttons)

    def _offer(self, message: MessageView) -> None:
        self._choices.pop(message.id, None)
        if message.buttons and not message.deleted:
            owner = message.subject_id if message.card else message.id  # a card moves on
            self._choices[message.id] = [
                _Choice(self._numbers[owner, button.label], button.label, button.action)
                for button in message.buttons
            ]

    def _buttons(self, message: MessageView) -> str:
        choices = self._choices.get(message.id, [])
        return "  ".join(styled(f"[{c.number}] {c.label}", YELLOW) for c in choices)

    def _stream_up_to(self, text: str) -> None:
        fresh = text[len(self._streamed_and_shown) :]
        if fresh.strip():
            self._streamed_and_shown = text
            self._show_block(_drawn(fresh))

    def _show_block(self, *lines: str) -> None:
        if text := "\n".join(filter(None, lines)):
            self._show(text + "\n")


def _drawn(text: str) -> str:
    return drawn(text, sys.stdout) if text.strip() else ""


def _progress(message: MessageView) -> str:
    return message.card.partition("\n")[2]
