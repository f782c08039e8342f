"""A conversation, locked for one transaction, and the one way to post in it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from sqlmodel import col, select

from core import wording
from core.errors import NotFound
from core.model import people
from core.model.context import Context
from core.model.views import MessageView
from core.ports.bridge import Button, Place
from storage.columns import new_id
from storage.tables import Conversation, Member, Message, MessageKind, Person
from storage.transaction import Transaction

T = TypeVar("T")


class Room:
    """Whatever is changed and posted through a room commits together, or not at all."""

    def __init__(self, ctx: Context, tx: Transaction, conversation: Conversation) -> None:
        self.ctx = ctx
        self.tx = tx
        self.conversation = conversation
        self.id = conversation.id
        self.now = ctx.clock.now()

    @property
    def bridged(self) -> bool:
        return self.conversation.platform != people.OWNER_PLATFORM

    def post(
        self,
        kind: MessageKind,
        text: str,
        *,
        ping: Iterable[str] = (),
        buttons: Sequence[Button] = (),
        deliver: bool = True,
        **columns: Any,
    ) -> Message:
        """Store a message and put it in the outbox. `ping` holds the ids of who should look.

        The result is a copy: change the message with `edit`.
        """
        number = self.conversation.last_message + 1
        self.tx.session.update(self.conversation, last_message=number, updated_at=self.now)
        message = Message(
            conversation_id=self.id,
            number=number,
            kind=kind,
            text=self.ctx.secrets.redact(text),
            buttons=self._stored(buttons),
            pings=[[who, people.name_of(self.tx, who)] for who in dict.fromkeys(ping)],
            created_at=self.now,
            **self.ctx.secrets.redact_json(columns),
        )
        if deliver and self.bridged and not self.conversation.gone:
            message.outbox = "send"
        self.tx.session.insert(message)
        self._announce("chat.message.created", message)
        return message

    def edit(
        self, number: int | None, *, buttons: Sequence[Button] | None = None, **columns: Any
    ) -> None:
        """Change a message here and on its platform. An edit pings nobody."""
        message = self.message(number)
        if message is None or message.deleted:
            return
        changes = self.ctx.secrets.redact_json(columns)
        if buttons is not None:
            changes["buttons"] = self._stored(buttons)
        if all(getattr(message, name) == value for name, value in changes.items()):
            return
        message.sqlmodel_update(changes)
        message.revision += 1
        if message.receipts and not self.conversation.gone:
            # A progress message holds the reply's text, so it must go before the reply comes.
            urgent = message.kind == "progress" and message.deleted
            message.outbox = "send" if urgent else message.outbox or "edit"
        self._announce("chat.message.updated", message)

    def message(self, number: int | None) -> Message | None:
        return self.tx.get(Message, (self.id, number)) if number else None

    def emit(self, kind: str, /, **payload: Any) -> None:
        self.tx.emit(kind, {"conversation_id": self.id, **payload}, self.now)

    def changed(self) -> None:
        self.emit("chat.conversation.changed")

    def members(self) -> Sequence[Person]:
        here = select(Member.person_id).where(Member.conversation_id == self.id)
        return self.tx.all(select(Person).where(col(Person.id).in_(here)).order_by(col(Person.id)))

    def join(self, person_id: str) -> None:
        if not self.tx.get(Member, (self.id, person_id)):
            self.tx.add(Member(conversation_id=self.id, person_id=person_id))

    def is_operator(self, person_id: str) -> bool:
        return self.ctx.access.role(self.tx, person_id) == "operator"

    def moment(self, at: float, reader_id: str) -> str:
        return wording.moment(at, people.zone_of(self.tx, reader_id), self.now)

    def late_label(self, due_at: float | None, reader_id: str) -> str:
        if due_at is None or self.now - due_at <= self.ctx.rules.late_after:
            return ""
        return f"Late: this was due at {self.moment(due_at, reader_id)}"

    def hint(self, words: str) -> str:
        """`words` as a person has to type them here to be heard."""
        bridge = self.ctx.bridges.get(self.conversation.platform)
        prefix = bridge.address_hint if bridge and not self.conversation.direct else ""
        return f"“{prefix} {words}”" if prefix else f"“{words}”"

    def _stored(self, buttons: Sequence[Button]) -> list[list[str]]:
        redact = self.ctx.secrets.redact
        return [[wording.shorten(redact(b.label), 75), b.action] for b in buttons]

    def _announce(self, event: str, message: Message) -> None:
        if message.outbox:
            self.tx.signal("outbox", f"{self.conversation.platform} {self.id}")
        if message.kind != "progress":  # the page shows the stream itself
            self.tx.emit(event, MessageView.of(message).model_dump(mode="json"), self.now)


def enter(ctx: Context, tx: Transaction, conversation_id: str) -> Room:
    conversation = tx.lock(conversation_id)
    if conversation is None:
        raise NotFound(f"There is no conversation {conversation_id}.")
    return Room(ctx, tx, conversation)


async def in_room(ctx: Context, conversation_id: str, work: Callable[[Room], T]) -> T:
    return await ctx.db.write(lambda tx: work(enter(ctx, tx, conversation_id)))


def find_room(ctx: Context, tx: Transaction, platform: str, address: str) -> Room | None:
    found = tx.first(
        select(Conversation.id).where(
            Conversation.platform == platform, Conversation.address == address
        )
    )
    return enter(ctx, tx, found) if found else None


def open_room(
    ctx: Context, tx: Transaction, platform: str, place: Place | None = None, *, listed: bool = True
) -> Room:
    """The conversation at this place, made if need be. With no place, a new one of our own."""
    if place and (room := find_room(ctx, tx, platform, place.address)):
        return room
    conversation_id = new_id("v")
    place = place or Place(conversation_id, conversation_id, direct=True)
    now = ctx.clock.now()
    tx.add(
        Conversation(
            id=conversation_id,
            platform=platform,
            address=place.address,
            channel=place.channel,
            direct=place.direct,
            title=place.title,
            listed=listed,
            created_at=now,
            updated_at=now,
        )
    )
    room = enter(ctx, tx, conversation_id)
    room.changed()
    return room


def place_of(conversation: Conversation) -> Place:
    return Place(
        conversation.address, conversation.channel, conversation.direct, conversation.title
    )
