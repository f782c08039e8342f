"""The processor time that 400 real jobs cost while they print nothing."""

import asyncio
import time
from pathlib import Path

import psutil
from sqlmodel import select

from benchmarks.load.common import Row, service, share_of_a_core
from core.api import jobs
from core.model.context import Context
from core.model.conversation import open_conversation
from core.model.people import OWNER_PLATFORM
from storage.tables import Job, Wait
from storage.transaction import Transaction

_JOBS, _MEASURED_FOR = 400, 10
# Each fills the stored end of its output first, as a job that has gone quiet has.
_COMMAND = "yes 'the loss is 1.8, and all is well so far' | head -100; echo quiet; exec sleep 150"


def _supervisors(folder: Path) -> list[psutil.Process]:
    jobs_folder = str(folder.resolve() / "home" / "jobs")
    found = psutil.process_iter(["cwd"])
    return [each for each in found if (each.info["cwd"] or "").startswith(jobs_folder)]


def _used_by(processes: list[psutil.Process]) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in processes)


def _end_commands(folder: Path) -> None:
    """Directly, since each supervisor that is told to stop first lists every process there is."""
    supervisors = {each.pid for each in _supervisors(folder)}
    for each in psutil.process_iter(["ppid"]):
        if each.info["ppid"] in supervisors and each.pid not in supervisors:
            each.kill()
    while _supervisors(folder):
        time.sleep(0.5)


def _are_at_rest(tx: Transaction) -> bool:
    """A check-in is work and not idling, so each is moved to after the trial."""
    armed = tx.all(select(Wait).where(Wait.status == "armed"))
    for wait in armed:
        wait.due_at = wait.created_at + 3600
    return len(armed) == tx.count(Job, Job.tail.endswith("quiet")) == _JOBS


async def _share_while_silent(ctx: Context, folder: Path) -> float:
    chats = await ctx.db.write(
        lambda tx: [open_conversation(ctx, tx, OWNER_PLATFORM).id for _ in range(_JOBS)]
    )
    await asyncio.gather(*(jobs.start(ctx, chat, jobs.NewJob(command=_COMMAND)) for chat in chats))
    async with asyncio.timeout(120):
        while not await ctx.db.write(_are_at_rest):
            await asyncio.sleep(1)
    supervisors = _supervisors(folder)
    used = _used_by(supervisors)
    share = await share_of_a_core(_MEASURED_FOR)
    if await ctx.db.read(lambda tx: tx.jobs.count_running()) != _JOBS:
        raise RuntimeError("Some jobs ended before the trial did.")
    return share + (_used_by(supervisors) - used) / _MEASURED_FOR


async def measure(folder: Path) -> list[Row]:
    try:
        async with service(folder, max_jobs_per_person=_JOBS) as ctx:
            share = await _share_while_silent(ctx, folder)
    finally:
        _end_commands(folder)
    work = f"{_JOBS} silent jobs, share of a core"
    return [Row(work, f"{share:.1%}", "under 5%", share < 0.05)]
