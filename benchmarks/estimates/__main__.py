"""Replays each recording through the tracker, against looking every five minutes."""

import asyncio
import math
import os
import re
import sys
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.estimates.record import RECORDINGS, Run, load
from benchmarks.speed.contestants import checkback as contestant
from core.model.estimates import Tracker, next_look
from core.parsing.terminal import last_lines, render
from core.ports.jobs import Outlook, Output

LENGTHS = {"20 min": 1200, "2 h": 7200}
POLL = 300
OBSERVE_EVERY = 5
DELAY_RANGE = (60, 86400)
EXITS_TIMED = 30


def replay(run: Run, length: float, earlier: Sequence[float]) -> Iterator[tuple[float, Outlook]]:
    """What the tracker says every few seconds, with the run stretched to last `length`."""
    times = [at * length / run.seconds for at, _ in run.writes]

    @cache
    def output(writes: int) -> Output:
        raw = "".join(text for _, text in run.writes[:writes]).encode()
        return Output(last_lines(render(raw), 4000), times[writes - 1] if writes else None)

    tracker = Tracker(0, earlier)
    for now in range(0, int(length), OBSERVE_EVERY):
        yield now, tracker.observe(now, output(bisect_right(times, now)))


def score(run: Run, length: float, earlier: Sequence[float]) -> tuple[int, float, bool]:
    """Wake-ups (the exit is one), the error in time left at half way, and any false stall."""
    outlooks = list(replay(run, length, earlier))
    wake_ups, due = 1, next_look(0, outlooks[0][1], DELAY_RANGE)
    for now, outlook in outlooks:
        if now >= due:
            wake_ups += 1
            due = now + next_look(now, outlook, DELAY_RANGE)
    now, half_way = outlooks[len(outlooks) // 2]
    left = half_way.seconds_left
    error = math.inf if left is None else abs(left / (length - now) - 1)
    return wake_ups, error, any(outlook.stalled_for for _, outlook in outlooks)


def percent(error: float) -> str:
    return "none" if math.isinf(error) else f"{error:.0%}"


def report(title: str, length: int) -> None:
    polls = length // POLL
    print(f"\nRuns of {title}; looking every 5 min takes {polls} wake-ups each\n")
    print("| program | wake-ups, first run | with an earlier run | error, first run | with one |")
    print("| --- | --- | --- | --- | --- |")
    rows, stalls = [], []
    for recording in sorted(RECORDINGS.glob("*.jsonl")):
        before, run = load(recording)[-2:]
        cold, cold_error, cold_stall = score(run, length, [])
        warm, warm_error, warm_stall = score(run, length, [before.seconds * length / run.seconds])
        rows.append((cold, warm, cold_error, warm_error))
        stalls += [recording.stem] * (cold_stall + warm_stall)
        cells = [recording.stem, str(cold), str(warm), percent(cold_error), percent(warm_error)]
        print(f"| {' | '.join(cells)} |")
    columns = list(zip(*rows, strict=True))
    shares = [percent(sum(column) / (polls * len(rows))) for column in columns[:2]]
    medians = [percent(median(column)) for column in columns[2:]]
    print(f"| share of polling; median | {' | '.join(shares + medians)} |")
    print(f"\nFalsely called stalled: {', '.join(stalls) or 'none'}")


async def exit_delays() -> list[float]:
    """Seconds from a real job's last act until the engine hands a bridge the ping."""
    command = f"sleep 0.5; exec '{sys.executable}' -ISc 'import time; print(time.time())'"
    delays: asyncio.Queue[float] = asyncio.Queue()

    def note(post: str) -> None:
        if finished := re.search(r"(?m)^\d+\.\d+$", post):
            delays.put_nowait(time.time() - float(finished[0]))

    os.environ["CHECKBACK_OPERATORS"] = "slack:*"
    with TemporaryDirectory() as folder:
        async with contestant.enter(Path(folder), note) as checkback:
            measured = []
            for _ in range(EXITS_TIMED):
                await checkback.say(f"/checkin run {command}")
                measured.append(await delays.get())
            return measured


if __name__ == "__main__":
    for title, length in LENGTHS.items():
        report(title, length)
    delays = asyncio.run(exit_delays())
    print(
        f"\nFrom a job's end to the ping, over {EXITS_TIMED} jobs: median "
        f"{median(delays) * 1000:.0f} ms, worst {max(delays) * 1000:.0f} ms. "
        f"Looking every 5 min takes {POLL // 2} s on average."
    )
