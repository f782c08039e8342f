"""What the engine asks of a chat service."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Protocol, TypeVar

MAX_FILE_BYTES = 20 * 2**20

# `[14:32 UTC](time:1798209120)` is a moment. Where it can, a bridge shows it in the reader's zone;
# elsewhere it shows the label.
TIME_SCHEME = "time:"


@dataclass(frozen=True, slots=True)
class Place:
    """A thread, topic or direct chat: one conversation."""

    address: str  # only its bridge can parse it
    channel: str  # shared by the places that share the service's rate limit
    direct: bool = False
    title: str = ""


@dataclass(frozen=True, slots=True)
class Sender:
    id: str  # the service's own, as it is written after the colon in CHECKBACK_ALLOW
    name: str
    zone: str | None = None  # an IANA name, where the service tells
    # They belong to another organisation, so `platform:*` does not let them in.
    external: bool = False
    handle: str = ""  # their @username without the @, where people type that to mention them


@dataclass(frozen=True, slots=True)
class Mentioned:
    """Somebody other than the bot whom a message mentions."""

    typed: str  # exactly as it stands in the text, such as "@Ada Lovelace"
    person: Sender | None  # None for a group, a role or a bot


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that came with a message. It is fetched only if the message counts."""

    name: str
    media_type: str
    size: int | None
    fetch: Callable[[], Awaitable[bytes]]  # raises DeliveryError; reads MAX_FILE_BYTES at most
    voice: bool = False


class Relation(Enum):
    """How a quoted text relates to the message that it came with."""

    REPLIES_TO = auto()  # also the part of a message that it quotes
    FORWARDS = auto()  # also the message that a shortcut was used on
    EMBEDS = auto()  # its own attachments, blocks, embeds and link previews
    FOLLOWS = auto()  # an earlier message of its thread


@dataclass(frozen=True, slots=True)
class Quote:
    """Words that reach the agent as data. They start nothing, and grant no rights."""

    relation: Relation
    author: str  # a name, with "(bot)" after a bot's; empty if the service hides it
    text: str  # as in `Said`, with every embed, block and link address spelled out
    key: str = ""  # the `Said.key` that this message has or would have, if it is in this chat
    sent_at: float | None = None
    edited_at: float | None = None


class Reach(Enum):
    """How plainly a message was meant for the bot."""

    # A mention, a reply to the bot or a direct message. It may start a conversation.
    ADDRESSED = auto()
    IN_THREAD = auto()  # it counts where there is a conversation already
    OVERHEARD = auto()  # only "stop checking" counts


@dataclass(frozen=True, slots=True)
class Said:
    key: str  # the same for every delivery of this message, and unique on the platform
    place: Place
    sender: Sender
    # As typed: the service's escapes undone, the bot's mention gone, people and groups as @Name,
    # channels as #name, a link as `label (address)`, and what was typed as code in code marks.
    text: str
    reach: Reach = Reach.ADDRESSED
    uploads: tuple[Upload, ...] = ()  # its own, then those of what it quotes
    mentions_person: bool = False
    # This is by the service's clock. It is set on every message that catching up could deliver.
    sent_at: float | None = None
    quotes: tuple[Quote, ...] = ()
    # A chat app may send one action as several messages. This is set on an item of an album, a
    # forward, and a message so long that it may be part of a paste. Such messages are passed on
    # whatever their reach.
    is_piece: bool = False
    unreadable: str = ""  # what it holds that cannot be read, such as "a sticker"
    mentioned: tuple[Mentioned, ...] = ()  # as far as the service tells who they are


@dataclass(frozen=True, slots=True)
class Commanded:
    """`/checkin text`.

    A command that came from a channel and no thread has `whole_channel`. It acts on the sender's
    waits in `place.channel`, and `place.address` is a new one, used only if the command is a
    request: the first post to it opens a thread (see `Sent.address`).
    """

    key: str
    place: Place
    sender: Sender
    text: str
    whole_channel: bool = False
    sent_at: float | None = None  # as in `Said`
    mentioned: tuple[Mentioned, ...] = ()
    may_hide_threads: bool = False  # the channel can have threads that the sender cannot see


@dataclass(frozen=True, slots=True)
class Pressed:
    key: str
    sender: Sender
    action: str  # a `Button.action`


@dataclass(frozen=True, slots=True)
class Edited:
    """A person has changed a message. That counts only while the message is still queued."""

    key: str  # the `Said.key` of the message
    place: Place
    sender: Sender
    text: str


@dataclass(frozen=True, slots=True)
class Joined:
    """The bot was added to a place, which gets a greeting."""

    key: str
    place: Place  # where to greet
    sender: Sender  # who added it


Incoming = Said | Commanded | Pressed


class Inbox(Protocol):
    """The engine, as one bridge sees it."""

    async def receive(self, event: Incoming) -> str | None:
        """Store the event and act on it. Acknowledge it only once this has returned.

        Repeats and strangers are dealt with here; bots are the bridge's to drop. The result is
        Markdown to show the sender alone, as the answer to a press or a command. It takes as long
        as its uploads do, and other chats must not wait for that.
        """

    async def edited(self, event: Edited) -> None: ...

    async def joined(self, event: Joined) -> None: ...

    async def home(self, sender: Sender) -> Sequence["Post"]:
        """A post for each of the person's waits and schedules, or one that says why not."""

    async def admits(self, sender_id: str, *, external: bool = False) -> bool:
        """Whether this person may use the bot. Ask first, to skip look-ups for strangers."""

    async def without_handle(self) -> Sequence[str]:
        """The ids of those who are let in, and whose `Sender.handle` has never been passed on."""

    async def places(self) -> Sequence[Place]:
        """Live conversations to catch up on: those with a wait first, then the latest."""

    async def moved(self, address: str, to: Place) -> None:
        """The service gave a place a new identity."""

    async def closed(self, cause: "Closed", *, channel: str = "", address: str = "") -> None:
        """The bot cannot post in a whole channel, or in one place. `Gone` ends the waits there."""

    async def recall(self, key: str) -> str | None: ...

    async def remember(self, key: str, value: str) -> None:
        """Keep a cursor across restarts."""

    def ready(self, note: str = "") -> None:
        """Report that the bridge is connected and has taken in the messages that it missed."""

    def trouble(self, why: str) -> None:
        """Report that the bridge is not connected. `why` is shown to operators."""


@dataclass(frozen=True, slots=True)
class Button:
    label: str  # 75 characters at most
    action: str  # ASCII, 64 bytes at most, unique in its post


@dataclass(frozen=True, slots=True)
class Mention:
    id: str
    name: str


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file that goes out with a post. Only `send` reads it."""

    name: str
    media_type: str
    path: Path
    size: int
    # This Markdown links to the file or says where it is. It is sent if the file cannot be
    # uploaded.
    instead: str


@dataclass(frozen=True, slots=True)
class Post:
    """One message. Its text is untrusted Markdown, which must not ping anybody by itself.

    Each of `pings` is mentioned once: where `@name` stands in the prose, or else in front. A post
    with neither those nor `notify` is sent silently where the service can.
    """

    text: str
    folded: tuple[Section, ...] = ()  # after the text, folded where the service can
    footer: str = ""  # small print, last: the state chip and the card
    buttons: tuple[Button, ...] = ()  # 25 at most, on the last part
    pings: tuple[Mention, ...] = ()
    notify: bool = False  # An answer in a direct chat notifies, as a person's message would.
    # Each file is sent as a part of its own after the text, and is never edited.
    files: tuple[Attachment, ...] = ()


@dataclass(frozen=True, slots=True)
class Sent:
    ref: str  # names the message to `edit` and `delete`
    address: str | None = None  # the place's address from now on, if this send changed it


class Call(StrEnum):
    SEND = auto()
    EDIT = auto()
    DELETE = auto()


@dataclass(frozen=True, slots=True)
class Window:
    """At most `calls` sends, edits and deletions in any `seconds`."""

    calls: int
    seconds: float
    per_channel: bool = True
    only: Call | None = None  # If this is set, the limit counts only that kind of call.


class DeliveryError(Exception):
    """Why a call to the service failed, in words for an operator and free of secrets."""


class RetryAfter(DeliveryError):
    """Nothing was stored. Try again after `seconds`, or with back-off if the service gave none."""

    def __init__(self, why: str, seconds: float | None = None) -> None:
        super().__init__(why)
        self.seconds = seconds


class TokenRefused(RetryAfter):
    """A token or key is no good. An operator can mend that, so what waits to be posted is kept."""


class OutcomeUnknown(DeliveryError):
    """The service may have stored it."""


class Closed(DeliveryError):
    """The place takes no posts for now: it is locked or archived, or the bot lacks a right."""


class Gone(Closed):
    """The place has certainly been deleted. In any doubt, a bridge raises `Closed`."""


class BadRequest(DeliveryError):
    """The service will never take this call, though it may take others."""


PartT = TypeVar("PartT")


class Bridge(Protocol[PartT]):
    """A chat service. Every call raises `DeliveryError`s only, and none retries by itself.

    All but `listen` work without `listen` running, since another node may hold the connection.
    """

    @property
    def address_hint(self) -> str:
        """What people must type in front to be heard outside direct chats, or nothing."""

    @property
    def deletion_leaves_a_mark(self) -> bool:
        """If so, a progress message is edited into the reply instead of being deleted."""

    @property
    def can_write_first(self) -> bool:
        """If not, `locate` may find a person's direct chat in which the bot cannot yet post."""

    def windows(self, place: Place) -> Sequence[Window]:
        """The service's rate limits there."""

    async def listen(self, inbox: Inbox) -> None:
        """Pass events on until cancelled. If it raises, it is called again with back-off."""

    def render(self, post: Post) -> Sequence[PartT]:
        """The post as one or more messages within the service's limits.

        The same post must give parts with the same `repr`, since that is how changes are detected.
        """

    async def send(self, place: Place, part: PartT, key: str, unsure_since: float | None) -> Sent:
        """Post one part. `key` is unique to it and stays the same on every try.

        With `unsure_since`, a try at that moment or later may have arrived: find it if the
        service allows, and post only if it is not there.
        """

    async def edit(self, place: Place, ref: str, part: PartT) -> None:
        """Replace a message, buttons included. One that is unchanged or deleted is no error."""

    async def delete(self, place: Place, ref: str) -> None:
        """Remove a message. One that is deleted already is no error."""

    async def show_working(self, place: Place) -> None:
        """Show that an agent is at work, without posting. Called every few seconds of a turn."""

    async def history(self, place: Place, after: float | None, most: int) -> Sequence[Quote] | None:
        """What others, bots too, have said in a thread: oldest first, without the bot's own posts.

        These are the latest `most` messages sent after `after`. The message that the thread hangs
        on comes first as well, if there is no `after` or it was edited since, as alerts often are.
        None if the service does not tell.
        """

    async def locate(self, target: str) -> Place:
        """The place for a chat's id, or the direct chat for a person's. Raises `BadRequest`."""

    async def close(self) -> None: ...
