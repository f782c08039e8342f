"""The real engine on a real database, with an injected clock and a scripted cast."""

import asyncio
import copy
import itertools
import os
from concurrent.futures import ThreadPoolExecutor

from sqlmodel import select

from checkback.agents_file import backend_for, why_impossible
from core.actions import conversations
from core.api.operations import owner
from core.errors import Refused
from core.model.context import Context
from core.model.conversation import write_in
from core.model.people import Access
from core.ports.bridge import Commanded, Place, Pressed, Reach, Said, Sender
from core.ports.runner import BUILT_IN, Agent
from core.rules import Rules
from core.runtime.engine import Engine
from core.secrets import Secrets
from runners.builtin import BuiltInRunner
from runners.disk import LocalDisk
from runners.folders.local import LocalFolders
from runners.jobs.host import LocalJobHost
from runners.mcp_client.clients import McpClientPool
from runners.probes.prober import Probes
from runners.ssh.remote import SshRemote
from storage.database import Database
from storage.schema import migrate
from storage.tables import ConversationRow, Wait
from tests.support.cast import RecordingChat, ScriptedAgent
from tests.support.clock import FakeClock
from tests.support.postgres import ask
from tests.support.waiting import until

ADA = Sender("ada", "Ada", "America/Los_Angeles")  # an operator
BEN = Sender("ben", "Ben", "Europe/Berlin")  # a member
CAL = Sender("cal", "Cal")  # a member whose zone is not known
EVE = Sender("eve", "Eve")  # a stranger
THREAD = Place("thread", "channel")
OTHER_THREAD = Place("other", "channel")
SECRET = "xoxb-not-a-real-token-0123456789"

_DIALECTS, _COMPILED = {}, {}


class CountingDatabase(Database):
    """Knows whether it is in use, which tells a test that the engine has come to rest."""

    busy = 0
    calls = 0

    def __init__(self, url):
        super().__init__(url)
        # Compiling each statement anew for every database would take half of the tests' time.
        for role, engine in enumerate((self.engine, self._read_engine)):
            engine.dialect = _DIALECTS.setdefault((engine.name, role), engine.dialect)
            engine.update_execution_options(compiled_cache=_COMPILED)

    def write(self, work, locks=None):
        self._begin()
        written = super().write(work, locks)
        written.add_done_callback(self._end)
        return written

    async def read(self, work):
        self._begin()
        try:
            return await super().read(work)
        finally:
            self._end()

    def _begin(self):
        self.busy += 1
        self.calls += 1

    def _end(self, _=None):
        self.busy -= 1


class CountingThreads(ThreadPoolExecutor):
    """The same for what the engine hands to a thread, such as a long post to render."""

    def __init__(self):
        super().__init__()
        self._futures = []

    @property
    def busy(self):
        self._futures = [future for future in self._futures if not future.done()]
        return bool(self._futures)

    def submit(self, work, /, *args):
        self._futures.append(super().submit(work, *args))
        return self._futures[-1]


class World:
    def __init__(self, folder, database_url, host="here"):
        self.host = host
        self.folder = folder
        self.database_url = database_url
        self.clock = FakeClock()
        self.agent = ScriptedAgent(self.clock)
        self.chat = RecordingChat(self.clock)
        self.ctx = None
        self.hosts = []
        self.access = Access(["chat:ben", "chat:cal"], ["chat:ada"])
        self._threads = CountingThreads()
        self._keys = itertools.count()

    async def start(self, *steps, agents=None, **rules):
        """With neither steps nor agents there is no model, and the built-in agent leads."""
        self.agent.will(*steps)
        agents = agents or ([self.model_agent("assistant")] if steps else [])
        self._agents = {a.id: a for a in [*agents, Agent("checkback", BUILT_IN, self.folder)]}
        self._rules = Rules(**rules)
        await self.come_back()

    def model_agent(self, name, **more):
        return Agent(name, "api", self.folder, "scripted", **more)

    async def another_node(self, host="there"):
        """On the same database, clock, chat and agent, with a home of its own."""
        other = copy.copy(self)
        other.host, other.folder = host, self.folder / host
        other.folder.mkdir(exist_ok=True)
        await other.come_back()
        return other

    async def come_back(self):
        self.prepare()
        await self.run()

    def prepare(self):
        db = CountingDatabase(self.database_url)
        asyncio.get_running_loop().set_default_executor(self._threads)
        migrate(db.engine)
        environment = {"PATH": os.environ["PATH"]}
        remotes = {h.name: SshRemote(h, self.folder / "jobs", environment) for h in self.hosts}
        secrets = Secrets(["SLACK_BOT_TOKEN"], [SECRET])
        self.ctx = Context(
            db=db,
            clock=self.clock,
            rules=self._rules,
            access=self.access,
            secrets=secrets,
            agents=self._agents,
            runners={BUILT_IN: BuiltInRunner(), "api": self.agent},
            backend_for=backend_for,
            why_impossible=why_impossible,
            bridges={"chat": self.chat},
            jobs=LocalJobHost(self.folder / "jobs"),
            remotes=remotes,
            job_environment=environment,
            prober=Probes(self.clock, environment, remotes=remotes),
            transcribe=_read_aloud,
            disk=LocalDisk([self.folder / "jobs"]),
            folders=LocalFolders(environment, secrets, [self.folder / "jobs"]),
            mcp=McpClientPool(self.clock, {**os.environ, "SLACK_BOT_TOKEN": SECRET}),
            uploads=self.folder,
            host=self.host,
            single_connection=["chat"],
        )
        self.ctx.listener.since = self.clock.now()
        self.engine = Engine(self.ctx)
        self.inbox = self.engine.inboxes["chat"]

    async def run(self):
        db = self.ctx.db
        self._running = asyncio.create_task(self.engine.run())
        if db.shared:
            await until(lambda: db.membership.living)
        await self.settle()

    async def go_down(self):
        """The engine stores nothing on its way out, so this leaves what a SIGKILL would."""
        if self.ctx:
            self._running.cancel()
            await asyncio.wait([self._running])
            await self.ctx.prober.close()
            await self.ctx.mcp.close()
            for remote in self.ctx.remotes.values():
                await remote.close()
            await self.ctx.db.close()
            if self.ctx.db.shared:
                await self._let_lease_run_out()
            self.ctx = None

    async def crash(self, down_for=0):
        await self.go_down()
        self.clock.advance(down_for)
        await self.come_back()

    async def settle(self):
        """Return once the engine waits only for the clock, a person or a process."""
        db, calm = self.ctx.db, 0
        while calm < 40:
            calls = db.calls
            await asyncio.sleep(0.001 if db.busy or self._threads.busy else 0)
            calm = 0 if db.busy or self._threads.busy or db.calls != calls else calm + 1

    async def skip(self, seconds):
        """Move the clock in one step."""
        self.clock.advance(seconds)
        await self.settle()

    async def live_through(self, seconds):
        """Move the clock from one alarm to the next, so that all happens on time."""
        while seconds > 1e-6:
            step = max(min(self.clock.next_alarm() or seconds, seconds), 1e-3)
            await self.skip(step)
            seconds -= step

    async def receive(self, event):
        answer = await self.inbox.receive(event)
        await self.settle()
        return answer

    async def say(self, text, who=ADA, place=THREAD, reach=Reach.ADDRESSED, **more):
        return await self.receive(Said(self._key(), place, who, text, reach, **more))

    async def slash(self, text, who=ADA, place=None, **more):
        """With no place it comes from the channel, as Slack's commands do."""
        key = self._key()
        where = place or Place(f"new-{key}", THREAD.channel)
        return await self.receive(
            Commanded(key, where, who, text, whole_channel=place is None, **more)
        )

    async def press(self, label, who=ADA, action=None):
        """Press the latest such button, or one whose action was noted earlier."""
        return await self.receive(Pressed(self._key(), who, action or self.action(label)))

    def action(self, label):
        return [post.buttons[label] for post in self.posts() if label in post.buttons][-1]

    def posts(self, containing="", place=None):
        return [
            shown
            for shown in self.chat.shown
            if not shown.deleted
            and containing.lower() in shown.text.lower()
            and (place is None or shown.address == place.address)
        ]

    @property
    def last(self):
        return self.posts()[-1]

    @property
    def pings(self):
        return [who for shown in self.chat.shown for who in shown.pinged]

    async def expect(self, containing):
        """For what follows from a real process or socket, and so takes real time."""
        await until(lambda: self.posts(containing))
        await self.settle()
        return self.posts(containing)[0]

    async def rows(self, table, *conditions):
        return await self.ctx.db.read(lambda tx: tx.all(select(table).where(*conditions)))

    async def open_check_ins(self):
        found = await self.rows(Wait, Wait.status.not_in(["ended", "looking"]))
        return sorted(found, key=lambda wait: wait.due_at)

    async def waited_on(self):
        return [wait.waiting_on for wait in await self.open_check_ins()]

    async def write_in(self, work, place=THREAD):
        [conversation] = await self.rows(ConversationRow, ConversationRow.address == place.address)
        result = await write_in(self.ctx, conversation.id, work)
        await self.settle()
        return result

    async def _let_lease_run_out(self):
        """It goes by the database's clock, which a test cannot move."""
        node = self.ctx.node
        sessions = "SELECT FROM pg_stat_activity WHERE application_name = %s"
        await until(lambda: not ask(self.database_url, sessions, f"checkback {node}"))
        ask(self.database_url, "UPDATE node SET lease_until = 0 WHERE id = %s", node)

    def _key(self):
        return str(next(self._keys))


def delete(here):
    conversations.delete(here, owner(here.tx))


def archive(here):
    conversations.archive(here, owner(here.tx))


async def _read_aloud(file):
    """A voice note in these tests holds its own words."""
    if words := file.path.read_text():
        return words
    raise Refused("No speech was heard.")
