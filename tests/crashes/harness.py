"""Kills the real service again and again while people use it, and records what they saw."""

import asyncio
import itertools
import logging
import random
import re
import signal
from collections import deque
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from functools import partial

import aiohttp

from tests.crashes import agent, mishaps
from tests.crashes.audit import Record
from tests.crashes.cluster import Cluster
from tests.crashes.crowd import Crowd
from tests.crashes.follow_ups import FollowUps
from tests.crashes.traps import Moment, Trap
from tests.crashes.work import RUNS, Kind, Mishap
from tests.support.chat import PLATFORMS, Fault, stand_in
from tests.support.model import Reply, ScriptedModel
from tests.support.waiting import until

MIX = (*[Kind.REMINDER] * 3, Kind.CHECK_IN, *Kind)
MOST_OPEN = 50
MOST_KILLS_MET = 9  # at the tenth, the engine takes a turn for their cause and gives it up
LONGEST_RANDOM_UPTIME = 4.0
MODEL_FAULT_RATE = 0.01
STEP_TIMEOUT = 120  # for any one step: longer than a rate limit's window
_STRAGGLERS = 0.1  # for calls that a dead process had sent to be read

# The kinds of work that are sure to bring each moment about.
# Other work that is open may bring it about first.
_BAIT = {
    Moment.EVENT_STORED: (Kind.REMINDER, Kind.REMINDER, Kind.CHECK_IN, Kind.JOB),
    Moment.TIMER_CLAIMED: (Kind.REMINDER, Kind.CHECK_IN),
    Moment.TURN_RUNNING: (Kind.CHECK_IN, Kind.JOB),
    Moment.TOOL_RAN: (Kind.CHECK_IN, Kind.JOB, Kind.SCHEDULED),
    Moment.JOB_SPAWNED: (Kind.JOB,),
    Moment.POST_SENT: (Kind.REMINDER, Kind.REMINDER, Kind.CHECK_IN, Kind.JOB),
}


@dataclass(frozen=True)
class Plan:
    kills: list[tuple[Moment, str]]  # each with the platform on which it is brought about
    pieces: int  # of work
    rooms_each: int
    fault_rate: float
    seed: int
    mishaps_before: range = range(0)  # the numbers of the kills that an outage and closures precede
    database_url: str | None = None  # SQLite, if there is none
    nodes: int = 1


def every_kill():
    """Each boundary on each platform, and a random moment for every two of those."""
    moments = [*_BAIT, *[Moment.RANDOM] * (len(_BAIT) // 2)]
    return list(itertools.product(moments, PLATFORMS))


def _is_news(log_record):
    """A call that a kill cut short is not."""
    return not (log_record.exc_info and isinstance(log_record.exc_info[1], ConnectionError))


class Harness:
    def __init__(self, folder, plan):
        self.record = Record()
        self._folder = folder
        self._plan = plan
        self._dice = random.Random(plan.seed)
        self._trap = Trap(folder / "trap")
        self._mishaps = mishaps.Mishaps(self.record)
        self._next_kinds = [Kind.TEAM]  # first, while every thread is free

    async def run(self, within):
        """Gives the record, also of a run that got stuck or took over `within` seconds."""
        async with AsyncExitStack() as stack:
            await self._set_up(stack)
            try:
                async with asyncio.timeout(within), asyncio.TaskGroup() as self._tasks:
                    await self._play()
            except* TimeoutError:
                self.record.troubles.append(f"stuck: {self.progress()}")
        self._collect()
        return self.record

    def progress(self):
        kills, sent = self.record.kills.total(), len(self.record.requests)
        return f"{kills} kills, {sent} requests"

    async def _set_up(self, stack):
        logging.getLogger("aiohttp.server").addFilter(_is_news)
        stack.callback(logging.getLogger("aiohttp.server").removeFilter, _is_news)
        model = await stack.enter_async_context(ScriptedModel())
        model.otherwise, model.prompts = self._answer, deque(maxlen=0)
        self._chats = [await stack.enter_async_context(stand_in(name)) for name in PLATFORMS]
        self._crowd = Crowd(self._chats, random.Random(self._plan.seed))
        plan = self._plan
        await self._crowd.gather(plan.rooms_each, some_close=bool(plan.mishaps_before))
        self.record.requests = self._crowd.requests
        seats = self._crowd.all_seats
        operators = ",".join(f"{seat.chat.name}:{seat.person.id}" for seat in seats)
        members = ",".join(
            f"{seat.chat.name}:{seat.teammate.id}" for seat in seats if seat.teammate
        )
        env = {"CHECKBACK_OPERATORS": operators, "CHECKBACK_ALLOW": members}
        if plan.database_url:
            env["CHECKBACK_DATABASE_URL"] = plan.database_url
        self._cluster = await stack.enter_async_context(
            Cluster(self._folder, plan.nodes, model, self._trap, CHECKBACK_APPROVALS="auto")
        )
        self._follow_ups = FollowUps(self.record, self._cluster.work)
        for number, chat in enumerate(self._chats):
            env |= chat.env(self._cluster.url)
            chat.fail_at_random(plan.fault_rate, plan.seed + number)
            chat.next_fault = partial(self._before_a_post, chat, chat.next_fault)
        await self._cluster.start(env)

    async def _play(self):
        plan, crowd = self._plan, self._crowd
        # Discord cannot be asked for a direct chat that the bot has never heard in.
        await until(self._is_connected, STEP_TIMEOUT)
        for seat in crowd.all_seats:
            await self._send(crowd.new_work(seat, Kind.REMINDER))
        await until(lambda: not crowd.unreported(), STEP_TIMEOUT)
        greetings = len(crowd.requests)
        share = (plan.pieces - greetings) / len(plan.kills)
        for number, (moment, platform) in enumerate(plan.kills, 1):
            pieces = greetings + round(share * number)
            await until(lambda: crowd.most_kills_met() < MOST_KILLS_MET, STEP_TIMEOUT)
            if number in plan.mishaps_before:
                await self._run_into_mishaps(pieces)
            await self._run_into_kill(moment, platform, pieces)
            await self._restart(moment)
        await self._feed(plan.pieces)
        await until(lambda: not crowd.unreported(), STEP_TIMEOUT)
        await until(self._is_idle, STEP_TIMEOUT)

    async def _run_into_mishaps(self, pieces):
        """It ends with waits paused and places closed, for the next kill to find."""
        crowd = self._crowd
        for kind in mishaps.IN_AN_OUTAGE:
            seat = await until(partial(crowd.free_seat, kind, Mishap.OUTAGE), STEP_TIMEOUT)
            await self._send(crowd.new_work(seat, kind, Mishap.OUTAGE))
        await self._feed(pieces - len(crowd.closing_seats) - 1)
        await until(lambda: not self._mishaps.outage_is_unfelt, STEP_TIMEOUT)
        for seat in crowd.closing_seats:
            if not seat.unreported:
                is_thread = seat.direct_chat is not None
                kinds = mishaps.IN_A_CLOSED_THREAD if is_thread else mishaps.IN_A_CLOSED_DIRECT_CHAT
                await self._send(crowd.new_work(seat, self._dice.choice(kinds), Mishap.CLOSURE))

    async def _run_into_kill(self, moment, platform, pieces):
        """Send work until there are that many `pieces`, the last of which brings the kill."""
        if moment == Moment.RANDOM:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._dice.uniform(0, LONGEST_RANDOM_UPTIME)):
                    await self._feed(pieces)
                    await asyncio.Future()
            self._dice.choice(self._cluster.nodes).kill()
        else:
            await self._feed(pieces - 1)
            await self._bait(moment, platform)

    async def _restart(self, moment):
        node = await asyncio.wait_for(self._cluster.next_death(), STEP_TIMEOUT)
        status = node.ended.result()
        if status == -signal.SIGKILL and not self._trap.is_set:
            self.record.kills[moment] += 1
            self.record.kills_by_node[f"node {self._cluster.nodes.index(node) + 1}"] += 1
        else:
            self.record.troubles.append(f"died: by itself, with status {status}")
            self._trap.clear()
        its_platforms = [name for name in PLATFORMS if node.pid in self._trap.senders(name)]
        if self._plan.nodes > 1:  # another node may post again before the stragglers are in
            self._crowd.note_sender_died(its_platforms)
        await asyncio.sleep(_STRAGGLERS)
        self._crowd.note_sender_died(its_platforms)
        self._crowd.note_kill()
        self._mishaps.note_kill()
        await node.start()

    async def _feed(self, pieces):
        while len(self._crowd.requests) < pieces:
            await self._send(await until(self._next_work, STEP_TIMEOUT))
            await asyncio.sleep(0.02)

    def _next_work(self):
        """The kinds come in shuffled rounds, so that even a short run has them all."""
        crowd, kinds = self._crowd, self._next_kinds
        if set(kinds) <= {Kind.TEAM}:  # which may have to wait long for a free thread
            kinds[1:] = self._dice.sample(MIX, len(MIX))
        for kind in kinds if crowd.unreported() < MOST_OPEN else ():
            if seat := crowd.free_seat(kind):
                kinds.remove(kind)
                return crowd.new_work(seat, kind)
        return None

    async def _bait(self, moment, platform):
        crowd, kind = self._crowd, self._dice.choice(_BAIT[moment])
        seat = await until(lambda: crowd.free_seat(kind, platform=platform), STEP_TIMEOUT)
        work = crowd.new_work(seat, kind)
        subjects = {Moment.EVENT_STORED: work.request.name, Moment.POST_SENT: platform}
        self._trap.set(moment, subjects.get(moment, ""))
        await self._send(work)

    async def _send(self, work):
        self._mishaps.prepare(work)
        self._tasks.create_task(self._follow_ups.see_through(work))
        self._tasks.create_task(self._mishaps.see_through(work))
        await work.send()

    # What the service meets outside

    def _answer(self, prompt):
        if error := self._mishaps.strike(*agent.read_prompt(prompt)):
            return error
        if self._trap.springs(Moment.TOOL_RAN if prompt.results else Moment.TURN_RUNNING):
            self._cluster.caller(prompt).kill()
        elif self._dice.random() < MODEL_FAULT_RATE:
            self.record.faults["model unavailable"] += 1
            return Reply("Overloaded", status=503)
        return agent.answer(prompt)

    def _before_a_post(self, chat, next_fault):
        fault = next_fault()
        if fault:
            self.record.faults[fault.name.lower().replace("_", " ")] += 1
        if fault is Fault.LOST_REPLY:
            self._crowd.note_lost_reply(chat)
        sender = self._cluster.sender(chat.name)
        if fault is None and sender and self._trap.springs(Moment.POST_SENT, chat.name):
            sender.kill()  # the stand-in goes on to store the post
        return fault

    # What it says of itself

    async def _is_connected(self):
        for node in self._cluster.nodes:
            assert not node.ended.done(), f"it did not start:\n{node.log.read_text()}"
        with suppress(aiohttp.ClientError):
            statuses = [await node.api.get("/api/status") for node in self._cluster.nodes]
            return all(bridge["connected"] for status in statuses for bridge in status["bridges"])

    async def _is_idle(self):
        """Nothing is left that could still repeat a post, and no wait is left open."""
        if not await self._is_connected():
            return False
        api = self._cluster.nodes[0].api
        waits = await api.get("/api/waits")
        outbox = (await api.get("/api/status"))["outbox"]
        return not (waits["check_ins"] or waits["schedules"] or waits["jobs"] or outbox["depth"])

    def _collect(self):
        record, runs = self.record, self._cluster.work / RUNS
        record.posts = self._crowd.posts()
        record.runs = runs.read_text().split() if runs.exists() else []
        for chat in self._chats:
            record.troubles += [f"refused by {chat.name}: {why}" for why in chat.violations]
        log = "".join(node.log.read_text() for node in self._cluster.nodes)
        for line in re.findall(r"^(.*)\nTraceback", log, re.MULTILINE):
            record.troubles.append(f"logged a traceback: {line}")
