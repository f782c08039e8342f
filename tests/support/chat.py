"""What the four chat stand-ins share, so that one test runs on all of them.

A stand-in is a loopback server that speaks a service's wire protocol and keeps its limits.
`tests/support/<platform>.py` defines it as `StandIn`, a subclass of `ChatService`.
"""

import asyncio
import importlib
import random
from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto

from aiohttp import web

from tests.support.waiting import until

PLATFORMS = ("slack", "telegram", "discord", "google_chat")
GROUP = "group"  # in `Shown.pinged`: @everyone, @here, a role, or any other crowd


class Fault(Enum):
    RATE_LIMIT = auto()  # the service's own 429; nothing is stored
    UNAVAILABLE = auto()  # 503; nothing is stored
    LOST_REPLY = auto()  # the message is stored, then the connection is cut


@dataclass(frozen=True)
class Person:
    id: str  # as in `Sender.id`
    name: str
    zone: str = "UTC"
    is_bot: bool = False


@dataclass(eq=False)
class Room:
    """A thread, a topic or a direct chat, as people see it."""

    channel: str  # the service's id of the channel, group or space; `locate` takes it
    thread: str | None = None
    direct: bool = False
    closed: bool = False  # a test sets it: posts are refused, as if it were locked
    gone: bool = False  # it has been deleted


@dataclass(frozen=True)
class File:
    name: str
    media_type: str
    content: bytes


@dataclass(eq=False)
class Shown:
    """A message from the bot as people read it, after any edits."""

    id: str
    room: Room | None  # None: outside every room, such as in the channel around a thread
    text: str  # markup resolved, code as it is, a mention as @Name
    pinged: list[str] = field(default_factory=list)  # ids mentioned when posted; edits ping nobody
    buttons: list[str] = field(default_factory=list)  # their labels
    private: bool = False  # for one person: an ephemeral message, or the toast after a press
    deleted: bool = False
    edits: int = 0
    silent: bool = False  # it was sent so as to make no sound
    files: list[File] = field(default_factory=list)
    raw: dict = field(default_factory=dict)  # as the service holds it


class ChatService(ABC):
    """Use as `async with StandIn() as chat`. It outlives a bot that is killed and comes back."""

    name: str  # as in `Platform.name`
    finds_lost_posts = True  # a send whose reply was lost can be repeated without a second copy
    hears_unmentioned = True  # the bot gets the messages of a thread that do not mention it

    def __init__(self):
        self.url = ""
        self.posts: list[Shown] = []
        self.violations: list[str] = []  # calls that the service would refuse or does not have
        self.faults: deque[Fault] = deque()  # each call that creates a message uses one up
        self.down = False  # every API call gets 503
        self.refuses = set()  # "formatting", "buttons", "files": a message that has them is refused
        self.revoked = False  # the bot's token or key is refused
        self._fault_rate = 0.0
        self._fault_kinds = tuple(Fault)
        self._dice = random.Random(0)
        self._tasks = set()

    async def __aenter__(self):
        app = web.Application(client_max_size=32 * 2**20)
        self.add_routes(app)
        self._server, self.url = await serve(app)
        return self

    async def __aexit__(self, *_):
        await self.drop_connection()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._server.cleanup()

    # For tests

    def fail_at_random(self, rate, seed=0, kinds=tuple(Fault)):
        """From now on, this share of the calls that create a message meet a fault."""
        self._fault_rate, self._fault_kinds, self._dice = rate, tuple(kinds), random.Random(seed)

    def delete(self, room):
        room.gone = True

    def shown(self, room=None, containing=""):
        """The bot's messages that hold these words, in `room` or else anywhere, oldest first."""
        return [
            post
            for post in self.posts
            if room in (None, post.room) and not post.deleted and containing in post.text
        ]

    async def expect(self, room=None, containing="", within=30):
        """The first of `shown`, once there is one."""

        def found():
            # A slow turn's progress message quotes the reply before that is posted.
            return [post for post in self.shown(room, containing) if "Working…" not in post.text]

        try:
            return (await until(found, within))[0]
        except TimeoutError:
            seen = [post.text[:100] for post in self.posts]
            raise AssertionError(f"no {containing!r} in {seen}; {self.violations}") from None

    # For stand-ins

    def next_fault(self):
        """The fault, if any, that a call which creates a message must meet."""
        if self.faults:
            return self.faults.popleft()
        if self._dice.random() < self._fault_rate:
            return self._dice.choice(self._fault_kinds)
        return None

    def spawn(self, work):
        """Run a coroutine until it ends or the stand-in stops."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    # What each stand-in supplies. People's actions return without waiting for the bot.

    @abstractmethod
    def add_routes(self, app: web.Application) -> None: ...

    @abstractmethod
    def env(self, bot_url: str) -> dict[str, str]:
        """The variables that point a bot, whose own HTTP server is at `bot_url`, at this one."""

    @abstractmethod
    async def connected(self) -> None:
        """Wait until a bot can get events: at first, after a dropped connection, or a restart."""

    @abstractmethod
    def person(self, name: str, zone: str = "UTC", is_bot: bool = False) -> Person: ...

    @abstractmethod
    async def thread(self) -> Room:
        """A new thread or topic. All are in one channel."""

    @abstractmethod
    async def direct(self, person: Person) -> Room:
        """The person's direct chat with the bot, the same one each time."""

    @abstractmethod
    async def say(
        self, room: Room, person: Person, text: str, mention: bool = True, file: File | None = None
    ) -> object:
        """Type `text`, and return the message. In a group, `mention` puts the bot's name in front.

        A message that the bot misses or fails to acknowledge comes again in the service's own
        way (a retry, the next poll, or history), though sooner than it would there.
        """

    @abstractmethod
    async def slash(self, room: Room, person: Person, text: str) -> None:
        """Run `/checkin text`, in the room or as near to it as the service allows."""

    @abstractmethod
    async def press(self, post: Shown, label: str, person: Person) -> None:
        """Press the first button whose label holds `label`."""

    @abstractmethod
    async def redeliver(self) -> None:
        """Deliver the last message once more."""

    @abstractmethod
    async def drop_connection(self) -> None:
        """Cut the bot's socket or long poll without warning, if it has one."""

    # For the reading contract, as far as the service has them. A message is what `say` returns.

    async def thread_under(self, person: Person, text: str) -> Room:
        """A new thread that hangs on this message."""
        raise NotImplementedError

    async def alert(self, room: Room, bot: Person, title: str, url: str) -> object:
        """Another bot posts as CI does: `title` links to `url`, outside any plain text."""
        raise NotImplementedError

    async def quote(self, room: Room, person: Person, text: str, message: object) -> None:
        """Mention the bot in a reply to `message`."""
        raise NotImplementedError

    async def forward(self, room: Room, person: Person, author: Person, text: str) -> None:
        """Pass on what `author` wrote elsewhere, with no comment."""
        raise NotImplementedError

    async def say_formatted(
        self, room: Room, person: Person, label: str, url: str, code: str
    ) -> None:
        """Mention the bot with `label` as a link, a space, and `code` formatted as code."""
        raise NotImplementedError

    async def edit(self, message: object, text: str) -> None:
        """Change a message to a mention of the bot and `text`."""
        raise NotImplementedError

    async def send_sticker(self, room: Room, person: Person) -> None:
        raise NotImplementedError

    async def add_bot(self, person: Person) -> Room:
        """Add the bot somewhere, and return the room in which a greeting belongs."""
        raise NotImplementedError


def stand_in(name, **options):
    return importlib.import_module(f"tests.support.{name}").StandIn(**options)


async def serve(app):
    """Serve `app` on a free loopback port. Returns its runner, to clean up, and its URL."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    return runner, f"http://127.0.0.1:{runner.addresses[0][1]}"
