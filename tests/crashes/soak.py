"""The full crash run: `python -m tests.crashes.soak`. Exits with 1 if a promise was broken."""

import argparse
import asyncio
import itertools
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tests.crashes.audit import audit, repeats
from tests.crashes.harness import Harness, Plan, every_kill
from tests.support.postgres import Postgres, find_programs

ROOMS_EACH = 24
FAULT_RATE = 0.05
MISHAPS_EVERY = 20  # kills
FEWEST_REQUESTS = 4 * (ROOMS_EACH + 2)  # every room begins with one


async def soak(folder, plan, minutes):
    harness = Harness(folder, plan)
    running = asyncio.create_task(harness.run(minutes * 60))
    while not (await asyncio.wait([running], timeout=30))[0]:
        print(harness.progress(), file=sys.stderr, flush=True)
    return running.result()


def dump(url, path):
    """The server ends with the run, and a finding needs its rows."""
    subprocess.run([find_programs() / "pg_dump", "--file", path, url], check=True)


def summarise(record):
    requests = record.requests
    rows = {
        "kills": record.kills,
        "by node": record.kills_by_node,
        "requests": Counter(request.kind.name.lower() for request in requests),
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
    parser.add_argument("--minutes", type=float, default=90, help="when to give up")
    parser.add_argument("--postgres", action="store_true", help="on a server that the run starts")
    parser.add_argument("--nodes", type=int, default=1)
    asked = parser.parse_args()
    if asked.nodes < 1 or (asked.nodes > 1 and not asked.postgres):
        parser.error("--nodes takes 1, or with --postgres any higher number")
    if asked.postgres and not find_programs():
        parser.error("PostgreSQL is not installed: there is no initdb")
    if asked.kills < 1 or asked.requests < asked.kills + FEWEST_REQUESTS:
        parser.error(f"it takes a kill, and {FEWEST_REQUESTS} requests more than there are kills")

    one_round = every_kill()
    random.Random(asked.seed).shuffle(one_round)
    kills = list(itertools.islice(itertools.cycle(one_round), asked.kills))
    mishaps_before = range(min(asked.kills, 3), asked.kills + 1, MISHAPS_EVERY)
    plan = Plan(kills, asked.requests, ROOMS_EACH, FAULT_RATE, asked.seed, mishaps_before)
    folder, began = Path(tempfile.mkdtemp(prefix="checkback-soak-")), time.monotonic()
    print(f"The database and the logs are in {folder}", file=sys.stderr)
    with ExitStack() as stack:
        if asked.postgres:
            url = stack.enter_context(Postgres(find_programs())).create()
            stack.callback(dump, url, folder / "database.sql")
            plan = replace(plan, database_url=url, nodes=asked.nodes)
        record = asyncio.run(soak(folder, plan, asked.minutes))

    summarise(record)
    findings = audit(record)
    print(*findings, f"{len(findings)} findings in {time.monotonic() - began:.0f} s", sep="\n")
    if findings:
        (folder / "posts.txt").write_text("".join(f"{post}\n" for post in record.posts))
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
