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

from tests.crashes import work
from tests.crashes.audit import Record
from tests.crashes.crowd import Crowd
from tests.crashes.restarts import RestartableService
from tests.crashes.traps import Moment, Trap
from tests.crashes.work import Kind
from tests.support.chat import PLATFORMS, Fault, stand_in
from tests.support.model import Reply, ScriptedModel
from tests.support.waiting import until

MIX = (*[Kind.REMINDER] * 4, Kind.CHECK_IN, Kind.JOB)
TEAM_SHARE = 0.1  # of the requests, as far as a thread is free for one
MOST_OPEN = 50
MOST_KILLS_MET = 9  # at the tenth, the engine takes a turn for their cause and gives it up
LONGEST_RANDOM_UPTIME = 4.0
MODEL_FAULT_RATE = 0.01
STEP_TIMEOUT = 120  # for any one step: longer than a rate limit's window
_STRAGGLERS = 0.1  # for calls that a dead process had sent to be read

# The kinds of work that are sure to bring each moment about.
_BAIT = {
    Moment.EVENT_STORED: MIX,
    Moment.TIMER_CLAIMED: (Kind.REMINDER, Kind.CHECK_IN),
    Moment.TURN_RUNNING: (Kind.CHECK_IN, Kind.JOB),
    Moment.TOOL_RAN: (Kind.CHECK_IN, Kind.JOB),
    Moment.JOB_SPAWNED: (Kind.JOB,),
    Moment.POST_SENT: MIX,
}


@dataclass(frozen=True)
class Plan:
    kills: list[tuple[Moment, str]]  # each with the platform on which it is brought about
    pieces: int  # of work
    rooms_each: int
    fault_rate: float
    seed: int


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

    async def run(self, within):
        """Gives the record, also of a run that got stuck or took over `within` seconds."""
        async with AsyncExitStack() as stack:
            await self._set_up(stack)
            try:
                async with asyncio.timeout(within):
                    await self._play()
            except TimeoutError:
                self.record.troubles.append(f"stuck: {self.progress()}")
        self._collect()
        return self.record

    def progress(self):
        kills, sent = self.record.kills.total(), len(self.record.requests)
        return f"{kills} kills, {sent} requests"

    async def _set_up(self, stack):
        self._trap.clear()
        logging.getLogger("aiohttp.server").addFilter(_is_news)
        stack.callback(logging.getLogger("aiohttp.server").removeFilter, _is_news)
        model = await stack.enter_async_context(ScriptedModel())
        model.otherwise, model.prompts = self._answer, deque(maxlen=0)
        self._chats = [await stack.enter_async_context(stand_in(name)) for name in PLATFORMS]
        self._crowd = Crowd(self._chats, random.Random(self._plan.seed))
        await self._crowd.gather(self._plan.rooms_each)
        self.record.requests = self._crowd.requests
        seats = self._crowd.seats
        operators = ",".join(f"{seat.chat.name}:{seat.person.id}" for seat in seats)
        members = ",".join(
            f"{seat.chat.name}:{seat.teammate.id}" for seat in seats if seat.teammate
        )
        self._service = RestartableService(
            self._folder,
            model,
            self._trap,
            CHECKBACK_OPERATORS=operators,
            CHECKBACK_ALLOW=members,
            CHECKBACK_APPROVALS="auto",
        )
        for number, chat in enumerate(self._chats):
            self._service.env |= chat.env(self._service.url)
            chat.fail_at_random(self._plan.fault_rate, self._plan.seed + number)
            chat.next_fault = partial(self._before_a_post, chat, chat.next_fault)
        await stack.enter_async_context(self._service)
        stack.callback(asyncio.create_task(self._crowd.join_in()).cancel)

    async def _play(self):
        plan, crowd = self._plan, self._crowd
        await self._service.start()
        # Discord cannot be asked for a direct chat that the bot has never heard in.
        await until(self._is_connected, STEP_TIMEOUT)
        for seat in crowd.seats:
            await crowd.ask(seat, Kind.REMINDER, crowd.name(Kind.REMINDER))
        await until(lambda: not crowd.unreported(), STEP_TIMEOUT)
        share = (plan.pieces - len(crowd.seats)) / len(plan.kills)
        for number, (moment, platform) in enumerate(plan.kills, 1):
            await self._run_until_killed(moment, platform, len(crowd.seats) + round(share * number))
            await self._service.start()
        await self._feed(plan.pieces)
        await until(lambda: not crowd.unreported(), STEP_TIMEOUT)
        await until(self._is_idle, STEP_TIMEOUT)

    async def _run_until_killed(self, moment, platform, pieces):
        """Send work until there are that many `pieces`, the last of which brings the kill."""
        service = self._service
        await until(lambda: self._crowd.most_kills_met() < MOST_KILLS_MET, STEP_TIMEOUT)
        if moment == Moment.RANDOM:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._dice.uniform(0, LONGEST_RANDOM_UPTIME)):
                    await self._feed(pieces)
                    await asyncio.Future()
            service.kill()
        else:
            await self._feed(pieces - 1)
            await self._bait(moment, platform)
        status = await asyncio.wait_for(asyncio.shield(service.ended), STEP_TIMEOUT)
        if status == -signal.SIGKILL and not self._trap.is_set:
            self.record.kills[moment] += 1
        else:
            self.record.troubles.append(f"died: by itself, with status {status}")
            self._trap.clear()
        await asyncio.sleep(_STRAGGLERS)
        self._crowd.note_kill()

    async def _feed(self, pieces):
        crowd = self._crowd
        while len(crowd.requests) < pieces:
            seat = await until(
                lambda: crowd.unreported() < MOST_OPEN and crowd.free_seat(), STEP_TIMEOUT
            )
            kind = self._dice.choice(MIX)
            if self._dice.random() < TEAM_SHARE and (thread := crowd.free_seat(kind=Kind.TEAM)):
                seat, kind = thread, Kind.TEAM
            await crowd.ask(seat, kind, crowd.name(kind))
            await asyncio.sleep(0.02)

    async def _bait(self, moment, platform):
        crowd, kind = self._crowd, self._dice.choice(_BAIT[moment])
        seat = await until(lambda: crowd.free_seat(platform), STEP_TIMEOUT)
        name = crowd.name(kind)
        subjects = {Moment.EVENT_STORED: name, Moment.POST_SENT: platform}
        self._trap.set(moment, subjects.get(moment, ""))
        await crowd.ask(seat, kind, name)

    # What the service meets outside

    def _answer(self, prompt):
        if self._trap.springs(Moment.TOOL_RAN if prompt.results else Moment.TURN_RUNNING):
            self._service.kill()
        elif self._dice.random() < MODEL_FAULT_RATE:
            self.record.faults["model unavailable"] += 1
            return Reply("Overloaded", status=503)
        return work.answer(prompt)

    def _before_a_post(self, chat, next_fault):
        fault = next_fault()
        if fault:
            self.record.faults[fault.name.lower().replace("_", " ")] += 1
        if fault is Fault.LOST_REPLY:
            self._crowd.note_lost_reply(chat)
        if fault is None and self._trap.springs(Moment.POST_SENT, chat.name):
            self._service.kill()  # the stand-in goes on to store the post
        return fault

    # What it says of itself

    async def _is_connected(self):
        assert not self._service.ended.done(), f"it did not start:\n{self._service.log.read_text()}"
        with suppress(aiohttp.ClientError):
            status = await self._service.api.get("/api/status")
            return all(bridge["connected"] for bridge in status["bridges"])

    async def _is_idle(self):
        """Nothing is left that could still repeat a post, and no wait is left open."""
        if not await self._is_connected():
            return False
        waits = await self._service.api.get("/api/waits")
        outbox = (await self._service.api.get("/api/status"))["outbox"]
        return not (waits["check_ins"] or waits["schedules"] or waits["jobs"] or outbox["depth"])

    def _collect(self):
        record, runs = self.record, self._service.work / work.RUNS
        record.posts = self._crowd.posts()
        record.runs = runs.read_text().split() if runs.exists() else []
        for chat in self._chats:
            for why in chat.violations:
                if why.endswith("Too Many Requests"):  # a restart cannot know the last one's pace
                    record.faults["over a real limit"] += 1
                else:
                    record.troubles.append(f"refused by {chat.name}: {why}")
        for line in re.findall(r"^(.*)\nTraceback", self._service.log.read_text(), re.MULTILINE):
            record.troubles.append(f"logged a traceback: {line}")
