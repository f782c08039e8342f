"""An agent and a chat that play their side of the engine's ports from a script."""

import asyncio
from collections import deque
from dataclasses import dataclass, field, replace

from core.ports.bridge import Place, Post, Sent
from core.ports.runner import (
    Replied,
    SessionOpened,
    TextDelta,
    TokensUsed,
    ToolFinished,
    ToolResult,
    ToolStarted,
)


@dataclass
class Use:
    """A tool that the engine did not offer is the runner's own."""

    tool: str
    arguments: dict  # or a function of no arguments that gives them


@dataclass
class Say:
    """Text that is streamed before a tool call."""

    text: str


@dataclass
class Think:
    seconds: float


def check_in(delay, waiting_on="the build", **more):
    arguments = {"delay_seconds": delay, "waiting_on": waiting_on, "reason": "2 of 3 stages left"}
    return Use("schedule_check_in", arguments | more)


def job(command):
    return Use("start_job", {"command": command})


def spend(dollars):
    """A request to a model whose price is known."""
    return TokensUsed(1000, 50, cached=600, cache_written=100, model="priced", cost=dollars)


def waiting(text):
    return f"{text}\n\nState: waiting"


def done(text):
    return f"{text}\n\nState: done"


class ScriptedAgent:
    """Takes steps until one is a string, its reply. An exception is raised; an event is awaited."""

    def __init__(self, clock):
        self._clock = clock
        self.steps = deque()
        self.runs = []
        self.results = []
        self.steering = []

    def will(self, *steps):
        self.steps.extend(steps)

    async def run(self, run):
        self.runs.append(run)
        while True:
            match step := self.steps.popleft() if self.steps else "UNSCRIPTED":
                case str():
                    yield TextDelta(step)
                    yield TokensUsed(100, 10)
                    yield Replied(step)
                    return
                case TokensUsed() | SessionOpened():
                    yield step
                case Say(text):
                    yield TextDelta(text)
                case Think(seconds):
                    await self._clock.sleep(seconds)
                case asyncio.Event():
                    await step.wait()
                case Exception():
                    raise step
                case Use(name, arguments):
                    arguments = arguments() if callable(arguments) else arguments
                    tool = next((tool for tool in run.tools if tool.name == name), None)
                    call_id = f"call-{len(self.results)}"
                    yield ToolStarted(call_id, name, arguments)
                    self.results.append(await tool.call(arguments) if tool else ToolResult("ok"))
                    yield ToolFinished(call_id, self.results[-1])
                    self.steering += await run.take_steering()


@dataclass(eq=False)
class Shown:
    """A post as it stands after its edits."""

    address: str
    key: str
    post: Post
    pinged: list[str]  # by the send: an edit pings nobody
    at: float
    deleted: bool = False

    @property
    def text(self):
        return "\n".join(filter(None, [self.post.text, self.post.footer]))

    @property
    def buttons(self):
        return {button.label: button.action for button in self.post.buttons}


@dataclass
class RecordingChat:
    """A service that can find a post by its key. A form feed splits a post into parts."""

    clock: object
    address_hint: str = ""
    limits: tuple = ()
    connects: bool = True
    shown: list[Shown] = field(default_factory=list)
    before_send: deque = field(default_factory=deque)  # errors to raise with nothing stored
    after_send: deque = field(default_factory=deque)  # errors to raise, or events to hang on
    before_edit: deque = field(default_factory=deque)  # errors to raise
    edits: list = field(default_factory=list)  # the time and the new part of each
    thread: list = field(default_factory=list)  # quotes, or None, or the error of reading them
    deletion_leaves_a_mark: bool = False
    can_write_first: bool = True
    backlog: deque = field(default_factory=deque)  # what the next `listen` catches up on
    failing: dict = field(default_factory=dict)  # address: the error for every call there

    def windows(self, place):
        return self.limits

    async def history(self, place, after, most):
        if isinstance(self.thread, Exception):
            raise self.thread
        return self.thread and [q for q in self.thread if (q.edited_at or q.sent_at) > (after or 0)]

    async def locate(self, target):
        return Place(target, target, direct=True)

    async def listen(self, inbox):
        while self.backlog:
            await inbox.receive(self.backlog[0])
            self.backlog.popleft()
        if self.connects:
            inbox.ready()
        await asyncio.Future()

    def render(self, post):
        *first, last = post.text.split("\f")
        words = [*map(Post, first), replace(post, text=last, files=())]
        return [*words, *(Post("", files=(file,)) for file in post.files)]

    async def send(self, place, part, key, unsure_since):
        if error := self.failing.get(place.address):
            raise error
        if self.before_send:
            raise self.before_send.popleft()
        keys = [shown.key for shown in self.shown]
        if unsure_since is not None and key in keys:
            return Sent(str(keys.index(key)))
        address = place.address.replace("new-", "opened-")
        self.shown.append(Shown(address, key, part, [p.id for p in part.pings], self.clock.now()))
        ref = str(len(self.shown) - 1)
        if self.after_send:
            if isinstance(trouble := self.after_send.popleft(), Exception):
                raise trouble
            await trouble.wait()
        return Sent(ref, address if address != place.address else None)

    async def edit(self, place, ref, part):
        if error := self.failing.get(place.address):
            raise error
        if self.before_edit:
            raise self.before_edit.popleft()
        self.shown[int(ref)].post = part
        self.edits.append((self.clock.now(), part))

    async def delete(self, place, ref):
        self.shown[int(ref)].deleted = True

    async def show_working(self, place):
        pass
