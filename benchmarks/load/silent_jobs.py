"""The processor time that 400 real jobs cost while they print nothing."""

import asyncio
import time
from pathlib import Path

import psutil

from benchmarks.load.common import Row, service, share_of_a_core
from core.api import jobs
from core.model.conversation import open_conversation
from core.model.people import OWNER_PLATFORM
from storage.tables import Job

_JOBS, _MEASURED_FOR = 400, 15
# Each fills the stored end of its output first, as a job that has gone quiet has.
_COMMAND = "seq 2000; exec sleep 300"


def _supervisors(folder: Path) -> list[psutil.Process]:
    found = psutil.process_iter(["cwd"])
    return [each for each in found if (each.info["cwd"] or "").startswith(str(folder.resolve()))]


def _used_by(processes: list[psutil.Process]) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in processes)


async def measure(folder: Path) -> list[Row]:
    # A check-in is work and not idling, so the first ones are put off until after the trial.
    async with service(folder, max_jobs_per_person=_JOBS, check_in_min_delay=600) as ctx:
        chats = await ctx.db.write(
            lambda tx: [open_conversation(ctx, tx, OWNER_PLATFORM).id for _ in range(_JOBS)]
        )
        asked = jobs.NewJob(command=_COMMAND)
        started = await asyncio.gather(*(jobs.start(ctx, chat, asked) for chat in chats))
        try:
            async with asyncio.timeout(200):
                while await ctx.db.read(lambda tx: tx.count(Job, ~Job.tail.endswith("2000"))):
                    await asyncio.sleep(1)
            await asyncio.sleep(1)
            supervisors = _supervisors(folder / "home" / "jobs")
            began, used = time.monotonic(), _used_by(supervisors)
            share = await share_of_a_core(_MEASURED_FOR)
            share += (_used_by(supervisors) - used) / (time.monotonic() - began)
            if await ctx.db.read(lambda tx: tx.jobs.count_running()) != _JOBS:
                raise RuntimeError("Some jobs ended before the trial did.")
        finally:
            for job in started:
                await ctx.jobs.stop(job.id)
                await ctx.jobs.wait(job.id)
    work = f"{_JOBS} silent jobs, share of a core"
    return [Row(work, f"{share:.1%}", "under 5%", share < 0.05)]
