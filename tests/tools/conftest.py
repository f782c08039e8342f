import json
import sys

import pytest

from checkback.agents_file import load_agents
from storage.tables import Turn
from tests.support import tracker
from tests.support.waiting import until

TRACKER = f"command = {json.dumps(sys.executable)}\nargs = {json.dumps(['-S', tracker.__file__])}"


class Team:
    """The engine, with agents that are read from an agents.toml."""

    def __init__(self, world):
        self.world = world
        self.folder = world.folder.resolve() / "work"
        self.folder.mkdir(exist_ok=True)

    def load(self, text, model="openai:x"):
        path = self.world.folder / "agents.toml"
        path.write_text(f"[agents.ops]\n{text.replace('TRACKER', TRACKER)}")
        return load_agents(path, model=model, workdir=self.folder)[:-1]

    async def start(self, text="", *steps, **rules):
        await self.world.start(*steps, agents=self.load(text), **rules)

    async def turn(self, *steps, text="go on", **how):
        """Plays a whole turn, and gives its run."""
        self.world.agent.will(*steps, *["Done."] * (not steps or not isinstance(steps[-1], str)))
        await self.world.say(text, **how)
        await self.rest()
        return self.world.agent.runs[-1]

    async def rest(self):
        async def none_left():
            return not await self.world.rows(Turn, Turn.status.in_(["queued", "running"]))

        await until(none_left)
        await self.world.settle()

    def write(self, name, content=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    @property
    def calls(self):
        record = self.folder / "calls"
        return record.read_text().splitlines() if record.exists() else []


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


@pytest.fixture
def team(world):
    return Team(world)
