"""A person who has said, commanded or pressed something, and how to answer them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from core.actions.common import acted
from core.model import agents, followers, quoting, turn_queue
from core.model.actor import Actor, ActorKind
from core.model.context import Context
from core.model.conversation import Conversation
from core.model.recipients import Directory
from core.ports.bridge import Button, Mentioned, Said
from storage.tables import Person, Schedule, Wait
from storage.transaction import Transaction


def actor_for(ctx: Context, tx: Transaction, person: Person) -> Actor:
    operator = ctx.access.role(tx, person.id) == "operator"
    return Actor(ActorKind.PERSON, person.id, person.name, operator)


@dataclass(slots=True)
class Caller:
    """A person in a conversation, or in a channel, where a command belongs to no thread."""

    ctx: Context
    tx: Transaction
    person: Person
    conversations: Sequence[Conversation]  # what a command acts on
    open_thread: Callable[[], Conversation] | None = None  # set for a channel
    # The platform and the channel, if the caller is in one and can see all of its threads.
    open_channel: tuple[str, str] | None = None
    message_number: int | None = None
    said: Said | None = None  # the platform's message, if there is one
    mentioned: Sequence[Mentioned] = ()
    author: Person | None = None  # who wrote the words, if they speak for the person
    key: str | None = None  # by which an API client knows its message
    typed_command: bool = False  # the platform lets a command have an answer that no other sees
    private: list[str] = field(default_factory=list)

    @classmethod
    def inside(cls, here: Conversation, person: Person) -> "Caller":
        caller = cls(here.ctx, here.tx, person, [])
        caller._enter(here)
        return caller

    @property
    def actor(self) -> Actor:
        return actor_for(self.ctx, self.tx, self.person)

    @property
    def quoted(self) -> str:
        return quoting.pointed_to(self.said.quotes) if self.said else ""

    @property
    def directory(self) -> Directory:
        row = None if self.in_channel else self.here.row
        return Directory(self.ctx, self.tx, self.person.id, row, self.mentioned)

    @property
    def in_channel(self) -> bool:
        return self.open_thread is not None

    @property
    def has_model(self) -> bool:
        """Whether a model would read what the caller says."""
        if self.in_channel:
            return self.ctx.default_agent is not self.ctx.built_in
        return agents.has_model(self.here, agents.lead(self.here))

    @property
    def here(self) -> Conversation:
        """The conversation. In a channel, asking for it opens a thread."""
        if self.open_thread:
            self._enter(self.open_thread())
            self.message_number = self.conversations[0].row.last_message
        return self.conversations[0]

    def enter_likeliest(self) -> bool:
        """From a channel, go into the thread where the caller's turn runs, or their only one."""
        turns = [(here, turn_queue.running(here)) for here in self.conversations]
        busy = [here for here, turn in turns if turn and turn.requester_id == self.person.id]
        if len(likely := busy or self.conversations) == 1:
            self._enter(likely[0])
        return not self.in_channel

    def reaches(self, requester_id: str) -> bool:
        """Whether a command acts on this person's work. From a channel, only one's own counts."""
        return not self.in_channel or requester_id == self.person.id

    def lists(self, row: Wait | Schedule) -> bool:
        """Whether to list the row. From a channel, that is what the caller owns or follows."""
        return self.reaches(row.requester_id) or self.person.id in followers.of(row)

    def tell(self, text: str, buttons: Sequence[Button] = ()) -> None:
        if self.in_channel:
            self.private.append(text)
        else:
            self.here.notice(text, buttons=buttons)

    def tell_privately(self, text: str) -> None:
        if self.typed_command:
            self.private.append(text)
        else:
            self.here.notice(text)

    def relay(self, confirmation: str) -> None:
        """Repeat a confirmation privately to a caller who is not in the thread that got it."""
        if self.in_channel:
            self.private.append(confirmation)

    def _enter(self, here: Conversation) -> None:
        self.conversations, self.open_thread, self.open_channel = [here], None, None
        acted(here, self.actor)
