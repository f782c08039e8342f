"""One piece of work for one contestant, in a process of its own. Prints its figures as JSON."""

import asyncio
import importlib
import json
import os
import random
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from benchmarks.speed.contestants import (
    CALLERS,
    CONVERSATIONS,
    Contestant,
    Looker,
    Reminder,
    news_of,
)

Figures = dict[str, float]

_BURST = 2000
_CHECK_INS = 1000
_ARMED = 2000
_TIMED, _TIMED_OVER = 500, 5.0
_TURNS = 30
_TOMORROW = 86400
_TIMEOUT = 300


class Overtaken(Exception):
    """Arming ran into the first due time, as the machine had become busier."""


@dataclass(slots=True)
class Arrivals:
    seen: list[tuple[str, float]] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.seen.append((text, time.time()))

    async def take(self, count: int) -> dict[str, float]:
        """When each text came. A lost or repeated one spoils the trial."""
        async with asyncio.timeout(_TIMEOUT):
            while len(self.seen) < count:
                await asyncio.sleep(0.1)
        arrived, self.seen = dict(self.seen), []
        if len(arrived) != count:
            raise RuntimeError(f"{count} different posts were expected, and {len(arrived)} came")
        return arrived


async def burst(contestant: Contestant, arrivals: Arrivals) -> Figures:
    pace = await _warm_up(contestant, arrivals)
    lateness = await _fire(contestant, arrivals, pace, [0.0] * _BURST)
    return {"rate": _BURST / max(lateness)}


async def check_ins(contestant: Looker, arrivals: Arrivals) -> Figures:
    due_at = await contestant.arm_check_ins(_CHECK_INS)
    if time.time() > due_at:
        raise Overtaken
    arrivals.seen.clear()  # what was posted while they were being armed
    arrived = await arrivals.take(_CHECK_INS)
    return {"rate": _CHECK_INS / (max(arrived[news_of(n)] for n in range(_CHECK_INS)) - due_at)}


async def punctuality(pending: int, contestant: Contestant, arrivals: Arrivals) -> Figures:
    pace = await _warm_up(contestant, arrivals)
    await asyncio.to_thread(contestant.multiply, pending // CONVERSATIONS)
    chance = random.Random(1)
    offsets = [chance.uniform(0, _TIMED_OVER) for _ in range(_TIMED)]
    lateness = await _fire(contestant, arrivals, pace, offsets)
    return {
        "p50": median(lateness) * 1000,
        "p99": quantiles(lateness, n=100)[98] * 1000,
        "memory": psutil.Process().memory_info().rss / 1e6,
    }


async def arming(contestant: Contestant, arrivals: Arrivals) -> Figures:
    await _warm_up(contestant, arrivals)
    tomorrow = time.time() + _TOMORROW
    return {"rate": _ARMED / await _arm(contestant, [tomorrow + n for n in range(_ARMED)])}


async def turns(messages: int, checkback: Any, arrivals: Arrivals) -> Figures:
    """From a person's message reaching the inbox to the reply reaching the bridge."""
    await checkback.give_past(messages)
    took = []
    for number in range(_TURNS):
        said_at = time.time()
        await checkback.say(f"And how is part {number} going?")
        (replied_at,) = (await arrivals.take(1)).values()
        took.append(replied_at - said_at)
    return {"turn": median(took) * 1000}


TRIALS: dict[str, Callable[[Any, Arrivals], Awaitable[Figures]]] = {
    "burst": burst,
    "10,000 pending": partial(punctuality, 10_000),
    "/ws/events": partial(punctuality, 10_000),
    "SQLite": check_ins,
    "PostgreSQL": check_ins,
    "two nodes": check_ins,
    "1,000,000 pending": partial(punctuality, 1_000_000),
    "arming": arming,
    "100 messages": partial(turns, 100),
    "10,000 messages": partial(turns, 10_000),
}
# The trials for which Checkback is set up in another way: a module, and what it is given.
_SETUPS: dict[str, tuple[str, dict[str, int]]] = {
    "/ws/events": ("served", {}),
    "PostgreSQL": ("postgres", {}),
    "two nodes": ("postgres", {"nodes": 2}),
}


async def _warm_up(contestant: Contestant, arrivals: Arrivals) -> float:
    """Fire one reminder in each conversation and leave one pending. Gives seconds to arm one."""
    await _arm(contestant, [time.time() + 1.5] * CONVERSATIONS)
    await arrivals.take(CONVERSATIONS)
    await asyncio.sleep(0.5)  # for the last of them to be recorded
    return await _arm(contestant, [time.time() + _TOMORROW] * CONVERSATIONS) / CONVERSATIONS


async def _fire(
    contestant: Contestant, arrivals: Arrivals, pace: float, offsets: Sequence[float]
) -> list[float]:
    """How late each came. None is due until all have been armed."""
    start = time.time() + 2.5 * pace * len(offsets) + 1.5
    moments = [start + offset for offset in offsets]
    await _arm(contestant, moments)
    if time.time() > start:
        raise Overtaken
    arrived = await arrivals.take(len(moments))
    return [arrived[_text(number)] - moment for number, moment in enumerate(moments)]


async def _arm(contestant: Contestant, moments: Sequence[float]) -> float:
    """Seconds taken by callers that each wait for one reminder before they arm the next."""
    reminders = iter([Reminder(n % CONVERSATIONS, _text(n), at) for n, at in enumerate(moments)])

    async def caller() -> None:
        for reminder in reminders:
            await contestant.arm(reminder)

    began = time.perf_counter()
    await asyncio.gather(*(caller() for _ in range(CALLERS)))
    return time.perf_counter() - began


def _text(number: int) -> str:
    return f"look at deployment {number}"


async def run(trial: str, name: str, folder: Path) -> Figures:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(CALLERS))
    name, options = _SETUPS.get(trial, (name, {}))
    module, arrivals = importlib.import_module(f"{__package__}.contestants.{name}"), Arrivals()
    async with module.enter(folder, arrivals.note, **options) as contestant:
        return await TRIALS[trial](contestant, arrivals)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        try:
            print(json.dumps(asyncio.run(run(sys.argv[1], sys.argv[2], Path(scratch)))))
        except Overtaken:
            sys.exit(os.EX_TEMPFAIL)
