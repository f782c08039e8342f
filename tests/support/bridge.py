"""A real bridge, wired to a stand-in on one side and to a recording inbox on the other."""

import asyncio
import importlib
import os
import uuid
from contextlib import suppress
from unittest import mock

from aiohttp import web

from core.clock import Clock
from core.ports.bridge import Pressed, Said
from storage.errors import StorageError
from tests.support.chat import serve
from tests.support.waiting import until


class RecordingInbox:
    """An `Inbox` that keeps what it is given and, like the engine, drops repeats."""

    def __init__(self):
        self.events = []  # one for each key
        self.deliveries = []  # with repeats, and with those that failed
        self.answer = None  # what `receive` returns
        self.failures = 0  # this many calls of `receive` raise, as with a full disk
        self.unstorable = set()  # `receive` raises for a message with one of these texts
        self.slow = set()  # `receive` waits while the text is among these, as for a download
        self.strangers = set()
        self.unmet = []  # what `without_handle` returns
        self.live = []  # what `places` returns: each place heard from, unless a test changes it
        self.memory = {}
        self.edits = []
        self.joins = []
        self.home_posts = []
        self.moves = []  # (channel, to)
        self.closures = []  # (kind, why, channel, address)
        self.notes = []  # one for each `ready`
        self.troubles = []
        self.is_ready = False

    async def receive(self, event):
        self.deliveries.append(event)
        await until(lambda: getattr(event, "text", None) not in self.slow, None)
        if self.failures:
            self.failures -= 1
            raise StorageError("the event could not be stored")
        if getattr(event, "text", None) in self.unstorable:
            raise OSError("the event could not be stored")
        if any(event.key == earlier.key for earlier in self.events):
            return None
        self.events.append(event)
        if isinstance(event, Said) and event.place.address not in {p.address for p in self.live}:
            self.live.append(event.place)
        return self.answer

    async def edited(self, event):
        self.edits.append(event)

    async def joined(self, event):
        self.joins.append(event)

    async def home(self, sender):
        return list(self.home_posts)

    async def admits(self, sender_id, *, external=False):
        return sender_id not in self.strangers

    async def without_handle(self):
        return self.unmet

    async def places(self):
        return list(self.live)

    async def moved(self, channel, to):
        self.moves.append((channel, to))

    async def closed(self, cause, *, channel="", address=""):
        self.closures.append((type(cause), str(cause), channel, address))

    async def recall(self, key):
        return self.memory.get(key)

    async def remember(self, key, value):
        self.memory[key] = value

    def ready(self, note=""):
        self.notes.append(note)
        self.is_ready = True

    def trouble(self, why):
        self.troubles.append(why)
        self.is_ready = False

    @property
    def texts(self):
        return [event.text for event in self.events if not isinstance(event, Pressed)]

    async def event(self, number=1):
        """The event with this number, counting from one, once it has come."""
        await until(lambda: len(self.events) >= number)
        return self.events[number - 1]


def settings_from(platform, env):
    """The platform's settings, read from `env` alone."""
    with mock.patch.dict(os.environ, env, clear=True):
        return platform.settings()


class Bot:
    """`async with Bot(chat) as bot` has a listening `bot.bridge` and its `bot.inbox`.

    `env` is laid over the stand-in's variables. With `listening=False`, call `listen` yourself.
    """

    def __init__(self, chat, env=None, clock=None, listening=True):
        self.chat = chat
        self.platform = importlib.import_module(f"bridges.{chat.name}").PLATFORM
        self.inbox = RecordingInbox()
        self.clock = clock or Clock()
        self.crashes = []  # what `listen` raised
        self._env = env or {}
        self._listens_at_once = listening
        self._listener = None

    async def __aenter__(self):
        app = web.Application()
        if self.platform.webhook_path:
            app.router.add_post(self.platform.webhook_path, self._webhook)
        self._server, self.url = await serve(app)
        self.settings = settings_from(self.platform, self.chat.env(self.url) | self._env)
        self.bridge = self.platform.bridge(self.settings, self.clock)
        if self._listens_at_once:
            await self.listen()
        return self

    async def __aexit__(self, *_):
        await self.stop()
        await self._server.cleanup()

    async def listen(self, until_ready=True):
        self.inbox.is_ready = False
        self._listener = asyncio.create_task(self._keep_listening())
        if until_ready:
            await until(lambda: self.inbox.is_ready)
            await self.chat.connected()

    async def stop_listening(self):
        if self._listener:
            self._listener.cancel()
            with suppress(asyncio.CancelledError):
                await self._listener
            self._listener = None

    async def stop(self):
        await self.stop_listening()
        await self.bridge.close()

    async def start_again(self):
        """After `stop`: a new bridge that knows only what the inbox has kept."""
        self.bridge = self.platform.bridge(self.settings, self.clock)
        await self.listen()

    async def place_of(self, room, person):
        """Have `person` greet the bot in `room`, and return the place that the bridge names."""
        number = len(self.inbox.events) + 1
        await self.chat.say(room, person, "hello")
        return (await self.inbox.event(number)).place

    async def post(self, place, post):
        """Send every part of `post`, and return a `Sent` for each."""
        parts = self.bridge.render(post)
        return [await self.bridge.send(place, part, uuid.uuid4().hex, None) for part in parts]

    async def _webhook(self, request):
        return await self.bridge.webhook(request)

    async def _keep_listening(self):
        while True:
            try:
                await self.bridge.listen(self.inbox)
            except Exception as error:  # the engine calls it again too
                self.crashes.append(error)
            await asyncio.sleep(0.05)
