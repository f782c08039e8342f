"""The full crash run: `python -m tests.crashes.soak`. Exits with 1 if a promise was broken."""

import argparse
import asyncio
import itertools
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.crashes.audit import audit, repeats
from tests.crashes.harness import Harness, Plan, every_kill
from tests.crashes.work import kind_of

ROOMS_EACH = 24
FAULT_RATE = 0.05


async def soak(folder, plan, minutes):
    harness = Harness(folder, plan)
    running = asyncio.create_task(harness.run(minutes * 60))
    while not (await asyncio.wait([running], timeout=30))[0]:
        print(harness.progress(), file=sys.stderr, flush=True)
    return running.result()


def summarise(record):
    requests = record.requests
    rows = {
        "kills": record.kills,
        "requests": Counter(kind_of(request.name).name.lower() for request in requests),
        "by platform": Counter(request.platform for request in requests),
        "in threads": Counter(r.platform for r in requests if "thread" in r.room),
        "faults": record.faults,
        "posts": Counter(post.platform for post in record.posts),
        "repeats": repeats(record),
    }
    for title, counts in rows.items():
        parts = ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items()))
        print(f"{title:<12}{counts.total():>7,}  {parts}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--requests", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=45, help="when to give up")
    asked = parser.parse_args()
    if asked.kills < 1 or asked.requests < asked.kills + 4 * ROOMS_EACH:
        parser.error(f"it takes a kill, and {4 * ROOMS_EACH} requests more than there are kills")

    one_round = every_kill()
    random.Random(asked.seed).shuffle(one_round)
    kills = list(itertools.islice(itertools.cycle(one_round), asked.kills))
    plan = Plan(kills, asked.requests, ROOMS_EACH, FAULT_RATE, asked.seed)
    folder, began = Path(tempfile.mkdtemp(prefix="checkback-soak-")), time.monotonic()
    print(f"The database and the log are in {folder}", file=sys.stderr)
    record = asyncio.run(soak(folder, plan, asked.minutes))

    summarise(record)
    findings = audit(record)
    print(*findings, f"{len(findings)} findings in {time.monotonic() - began:.0f} s", sep="\n")
    if findings:
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
