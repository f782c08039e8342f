"""A conversation, locked for one transaction, and the one way to post in it."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum, auto
from typing import NamedTuple, TypeVar

from core import wording
from core.errors import NotFound
from core.model import people, pings, to_view, unread
from core.model.context import Context
from core.model.pings import PingReason
from core.ports.bridge import Button, Place
from storage.columns import new_id
from storage.queries.messages import searched_text
from storage.states import MessageKind, PingKind
from storage.tables import ConversationRow, Job, Member, Message, Person, Schedule, StoredFile, Wait
from storage.transaction import Transaction

T = TypeVar("T")
OwnedT = TypeVar("OwnedT", Wait, Job, Schedule)

NO_SUCH_CONVERSATION = "That conversation has been deleted, or never existed."

_SEARCHED_FOR_BUTTONS = 500  # an older button stays, and says that it is over when it is pressed


class Author(NamedTuple):
    id: str | None = None
    name: str = ""


class Trouble(StrEnum):
    """Kinds of trouble. Each pings a person only once, until it is over or a person acts."""

    LIMIT = auto()
    MODEL = auto()
    CLOSED = auto()
    APPROVAL = auto()
    LIMIT_AHEAD = auto()
    LIMIT_BEFORE_EXIT = auto()
    BUDGET = auto()


_CHECKBACK = Author()


class Conversation:
    """Whatever is changed and posted through it commits together, or not at all.

    Secrets are removed here from all that people are shown: messages and events.
    """

    def __init__(self, ctx: Context, tx: Transaction, row: ConversationRow) -> None:
        self.ctx = ctx
        self.tx = tx
        self.row = row
        self.id = row.id
        self.now = ctx.clock.now()
        self.active_people: set[str] = set()  # who has acted through this object
        self._redact = ctx.secrets.redact

    @property
    def bridged(self) -> bool:
        return self.row.platform != people.OWNER_PLATFORM

    def post(
        self,
        kind: MessageKind,
        text: str,
        *,
        ping: Iterable[str] = (),
        reason: PingReason = PingReason.TROUBLE,
        buttons: Sequence[Button] = (),
        author: Author = _CHECKBACK,
        label: str = "",
        state: str | None = None,
        card: str = "",
        files: Sequence[StoredFile] = (),
        turn_id: int | None = None,
        subject_id: str | None = None,
        key: str | None = None,
        deliver: bool = True,
    ) -> Message:
        """Store a message and put it in the outbox. `ping` holds the ids of who should look."""
        self.row.last_message += 1
        self.row.updated_at = self.now
        message = Message(
            conversation_id=self.id,
            number=self.row.last_message,
            kind=kind,
            author_id=author.id,
            author_name=author.name,
            text=self._redact(text),
            label=self._redact(label),
            state=state,
            card=self._redact(card),
            buttons=self._stored(buttons),
            files=list(files),
            turn_id=turn_id,
            subject_id=subject_id,
            key=key,
            created_at=self.now,
            outbox="send" if deliver and self.bridged and not self.row.gone else None,
        )
        message.searched = searched_text(message)
        pinged = list(dict.fromkeys(ping))
        self._ping(message, pinged, reason)
        unread.note(self.ctx, self.tx, self.row, message, pinged)
        self._announce("chat.message.created", self.tx.add(message))
        return message

    def notice(
        self,
        text: str,
        *,
        ping: Iterable[str] = (),
        reason: PingReason = PingReason.TROUBLE,
        buttons: Sequence[Button] = (),
        subject_id: str | None = None,
    ) -> Message:
        """Post in Checkback's own voice."""
        return self.post(
            MessageKind.NOTICE,
            text,
            ping=ping,
            reason=reason,
            buttons=buttons,
            subject_id=subject_id,
        )

    def edit(
        self,
        number: int | None,
        *,
        text: str | None = None,
        label: str | None = None,
        card: str | None = None,
        buttons: Sequence[Button] | None = None,
        delete: bool = False,
    ) -> None:
        """Change a message here and on its platform. An edit pings nobody."""
        message = self.message(number)
        if message is None or message.deleted:
            return
        shown = (
            message.text if text is None else self._redact(text),
            message.label if label is None else self._redact(label),
            message.card if card is None else self._redact(card),
            message.buttons if buttons is None else self._stored(buttons),
        )
        if not delete and shown == (message.text, message.label, message.card, message.buttons):
            return
        message.text, message.label, message.card, message.buttons = shown
        message.deleted, message.searched = delete, searched_text(message)
        message.revision += 1
        if message.sent_parts and not self.row.gone:
            # A progress message holds the reply's text, so it must go before the reply comes.
            urgent = message.kind == MessageKind.PROGRESS and delete
            message.outbox = "send" if urgent else message.outbox or "edit"
        self._announce("chat.message.updated", message)

    def move_to_end(self, number: int | None) -> None:
        """Show a message below the latest one. Only the page does, as no platform can move one."""
        if message := self.message(number):
            message.heard_after = self.row.last_message
            message.revision += 1
            self._announce("chat.message.updated", message)

    def put_in_place_of(self, number: int | None, message: Message) -> None:
        """Reuse a deleted post for the next message, on a platform where deleting leaves a mark."""
        old, bridge = self.message(number), self.ctx.bridges.get(self.row.platform)
        is_next = old and old.deleted and old.number + 1 == message.number and not message.pings
        if old and is_next and old.sent_parts and bridge and bridge.deletion_leaves_a_mark:
            message.sent_parts, old.sent_parts, old.outbox = old.sent_parts, [], None

    def remove_buttons(self, is_dead: Callable[[Message, Button], bool]) -> None:
        after = self.row.last_message - _SEARCHED_FOR_BUTTONS
        for message in self.tx.messages.with_buttons(self.id, after):
            buttons = (Button(*stored) for stored in message.buttons)
            self.edit(message.number, buttons=[b for b in buttons if not is_dead(message, b)])

    def message(self, number: int | None) -> Message | None:
        return self.tx.get(Message, (self.id, number)) if number else None

    def find(self, table: type[OwnedT], key: str | None) -> OwnedT | None:
        found = self.tx.get(table, key) if key else None
        return found if found and found.conversation_id == self.id else None

    def emit(self, kind: str, snapshot_of: str | None = None, /, **payload: object) -> None:
        payload = {"conversation_id": self.id, **self.ctx.secrets.redact_json(payload)}
        self.tx.emit(kind, payload, self.now, snapshot_of)

    def changed(self) -> None:
        self.emit("chat.conversation.changed")

    def set_title(self, title: str, limit: int = 200) -> None:
        self.row.title = wording.shorten(self._redact(title), limit)
        self.changed()

    def members(self) -> Sequence[Person]:
        return self.tx.people.members_of(self.id)

    def join(self, person_id: str) -> None:
        if not self.tx.get(Member, (self.id, person_id)):
            self.tx.add(Member(conversation_id=self.id, person_id=person_id))

    def is_operator(self, person_id: str) -> bool:
        return self.ctx.access.role(self.tx, person_id) == "operator"

    def was_removed(self, person_id: str) -> bool:
        """Whether the person is no longer let in.

        It is False if this service has no bridge for their platform, because it may then also lack
        the settings that let them in.
        """
        is_set_up = people.platform_of(person_id) in self.ctx.bridges
        return is_set_up and not self.ctx.access.admits(self.tx, person_id)

    def is_blocked(self) -> bool:
        """Whether the place is closed and has a post waiting, whose retries show when it opens."""
        return bool(self.row.closed and self.tx.outbox.owed_in(self.id))

    def was_told(self, trouble: Trouble, person_id: str) -> bool:
        return [trouble, person_id] in self.row.told

    def ping_once(self, trouble: Trouble, *person_ids: str) -> list[str]:
        """Whom a post about this trouble pings."""
        untold = [who for who in dict.fromkeys(person_ids) if not self.was_told(trouble, who)]
        if untold:
            self.row.told = [*self.row.told, *([trouble, who] for who in untold)]
        return untold

    def end_escalation(self, subject_id: str | None = None) -> None:
        """That of one subject, or all that there are."""
        pending = [p for p in self.tx.pending_pings.of(self.id) if p.kind != PingKind.HELD]
        over = [ping for ping in pending if subject_id in (None, ping.subject_id)]
        self.tx.pending_pings.delete(over)
        if over:
            self.remove_buttons(
                lambda message, button: (
                    button == self.got_it_button and subject_id in (None, message.subject_id)
                )
            )

    @property
    def got_it_button(self) -> Button:
        return Button("Got it", f"{pings.GOT_IT}:{self.id}")

    def trouble_is_over(self, trouble: Trouble) -> None:
        self.row.told = [entry for entry in self.row.told if entry[0] != trouble]

    def moment(self, at: float, reader_id: str) -> str:
        return wording.moment(at, people.zone_of(self.tx, reader_id), self.now)

    def late_label(self, due_at: float | None, reader_id: str) -> str:
        if due_at is None or self.now - due_at <= self.ctx.rules.late_after:
            return ""
        return f"Late: this was due at {self.moment(due_at, reader_id)}"

    def hint(self, words: str) -> str:
        """`words` as a person has to type them here to be heard."""
        bridge = self.ctx.bridges.get(self.row.platform)
        prefix = bridge.address_hint if bridge and not self.row.direct else ""
        return f"“{prefix} {words}”" if prefix else f"“{words}”"

    def _ping(self, message: Message, person_ids: list[str], reason: PingReason) -> None:
        at_once = pings.hold_back(self.tx, message, person_ids, reason)
        message.pings = [[who, people.name_of(self.tx, who)] for who in at_once]
        if reason == PingReason.GOOD_NEWS and message.subject_id:
            self.end_escalation(message.subject_id)
        is_trouble = person_ids and reason == PingReason.TROUBLE
        if is_trouble and pings.escalate(self.ctx, self.tx, self.row, message, person_ids):
            message.buttons = [*message.buttons, *self._stored([self.got_it_button])]

    def _stored(self, buttons: Sequence[Button]) -> list[list[str]]:
        return [[wording.shorten(self._redact(b.label), 75), b.action] for b in buttons]

    def _announce(self, event: str, message: Message) -> None:
        if message.outbox:
            self.tx.signal("outbox", f"{self.row.platform} {self.id}")
        if message.kind != MessageKind.PROGRESS:  # the page shows the stream itself
            self.tx.emit(event, to_view.message(message).model_dump(mode="json"), self.now)


def lock(ctx: Context, tx: Transaction, conversation_id: str) -> Conversation:
    row = tx.lock(conversation_id)
    if row is None:
        raise NotFound(NO_SUCH_CONVERSATION)
    return Conversation(ctx, tx, row)


async def write_in(ctx: Context, conversation_id: str, work: Callable[[Conversation], T]) -> T:
    return await ctx.db.write(lambda tx: work(lock(ctx, tx, conversation_id)), conversation_id)


def open_conversation(
    ctx: Context, tx: Transaction, platform: str, place: Place | None = None, *, listed: bool = True
) -> Conversation:
    """The conversation at this place, made if need be. With no place, a new one on the page."""
    if place and (found := tx.conversations.at(platform, place.address)):
        return lock(ctx, tx, found)
    conversation_id = new_id("v")
    place = place or Place(conversation_id, conversation_id, direct=True)
    now = ctx.clock.now()
    tx.add(
        ConversationRow(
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
    here = lock(ctx, tx, conversation_id)
    here.changed()
    return here


def place_of(row: ConversationRow) -> Place:
    return Place(row.address, row.channel, row.direct, row.title)
