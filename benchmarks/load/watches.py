"""5,000 watches, of which 200 are on a host that hangs, timed by the sites that they ask."""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from sqlmodel import select

from benchmarks.load.common import Row, service, share_of_a_core
from core.api import waits
from core.model.context import Context
from core.model.conversation import open_conversation
from core.model.people import OWNER_PLATFORM
from storage.queries.waits import IS_OPEN
from storage.tables import Wait
from storage.transaction import Transaction

_WATCHES, _HANGING, _IN_A_CONVERSATION = 5000, 200, 10
_EVERY, _MEASURED_FOR = 20, 27
_SHORT_DEADLINES = 25  # of each sort; they pass at the very moment of the first look


def _make(ctx: Context, urls: Sequence[str], tx: Transaction) -> None:
    """Copies of one real watch, whose first looks are not due yet."""
    [first] = tx.all(select(Wait))
    fields = first.model_dump(exclude={"id", "conversation_id", "probe", "card_number"})
    chats = [
        open_conversation(ctx, tx, OWNER_PLATFORM).id
        for _ in range(len(urls) // _IN_A_CONVERSATION)
    ]
    for number, url in enumerate(urls):
        watch = Wait(**fields, id=f"c{number}", conversation_id=chats[number % len(chats)])
        watch.probe, watch.probe_at = {**first.probe, "target": url}, None
        tx.add(watch)
    first.probe_at = None


def _begin(first_looks: Sequence[float], tx: Transaction) -> None:
    for watch in tx.all(select(Wait).where(Wait.card_number.is_(None))):
        watch.probe_at = first_looks[number := int(watch.id[1:])]
        if _HANGING - _SHORT_DEADLINES <= number < _HANGING + _SHORT_DEADLINES:
            watch.due_at = watch.probe_at
    tx.signal("probes")
    tx.signal("timers")


async def _watch(ctx: Context, urls: Sequence[str]) -> tuple[list[float], float, dict[int, float]]:
    """When each first look was due, the share of a core, and when those that ended did."""
    chat = await ctx.db.write(lambda tx: open_conversation(ctx, tx, OWNER_PLATFORM).id)
    pattern = waits.NewWatch(target=f"{urls[-1]}-pattern", every_seconds=_EVERY)
    await waits.add_watch(ctx, chat, pattern)
    while not await ctx.db.read(lambda tx: tx.count(Wait, Wait.evidence != "")):
        await asyncio.sleep(0.05)
    await ctx.db.write(partial(_make, ctx, urls))
    # Those that hang all come due at once, and first. The others are spread over one interval.
    start = time.time() + 3
    spread = (start + _EVERY * n / (_WATCHES - _HANGING) for n in range(_WATCHES - _HANGING))
    first_looks = [start] * _HANGING + list(spread)
    await ctx.db.write(partial(_begin, first_looks))
    await asyncio.sleep(start - time.time())
    share = await share_of_a_core(_MEASURED_FOR)
    ended = await ctx.db.read(lambda tx: tx.all(select(Wait).where(~IS_OPEN)))
    return first_looks, share, {int(watch.id[1:]): watch.due_at for watch in ended}


def _lateness(first_look: float, asked: Sequence[float], until: float) -> Iterator[float]:
    """A look is due an interval after the one before. One that never came is late until the end."""
    yield (asked[0] if asked else until) - first_look
    yield from (later - earlier - _EVERY for earlier, later in pairwise(asked))
    if asked and asked[-1] + _EVERY < until:
        yield until - asked[-1] - _EVERY


async def measure(folder: Path) -> list[Row]:
    command, pipe = [sys.executable, "-m", "benchmarks.load.sites"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as sites:
        healthy, hanging = sites.stdout.readline().split()
        ports = [hanging] * _HANGING + [healthy] * (_WATCHES - _HANGING)
        urls = [f"http://127.0.0.1:{port}/{number}" for number, port in enumerate(ports)]
        async with service(folder) as ctx:
            first_looks, share, ended = await _watch(ctx, urls)
        asked: Mapping[str, list[float]] = json.loads(sites.communicate()[0])
    until = first_looks[0] + _MEASURED_FOR
    late = sorted(
        seconds
        for number in range(_HANGING, _WATCHES)
        for seconds in _lateness(
            first_looks[number], asked.get(f"/{number}", []), ended.get(number, until)
        )
    )
    blind = [n for n, at in ended.items() if min(asked.get(f"/{n}", [float("inf")])) > at]
    median, p99, worst = late[len(late) // 2], late[len(late) * 99 // 100], late[-1]
    return [
        Row(
            f"{_WATCHES:,} watches, {_HANGING} hanging: lateness of the rest, median / p99 / worst",
            f"{median:.2f} / {p99:.2f} / {worst:.2f} s",
            "within 1 s",
            worst <= 1,
        ),
        Row(
            "… verdicts without a look",
            f"{len(blind)} of {len(ended)}",
            "none",
            not blind and len(ended) == 2 * _SHORT_DEADLINES,
        ),
        Row(
            f"… share of a core, at {len(late) / _MEASURED_FOR:.0f} looks a second", f"{share:.0%}"
        ),
    ]
