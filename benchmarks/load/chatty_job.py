"""The events that are stored of a job that prints a line a second, on an injected clock."""

import json
import os
from functools import partial
from pathlib import Path

from benchmarks.load.common import Row
from runners.jobs.supervisor import LOG
from storage.tables import Event, Job
from tests.support.waiting import until
from tests.support.world import World

_DAY, _HALF = 86400, 1800  # the trial is two halves of an hour
_ROW_BYTES = 30  # for a row's numbers and headers


async def _stored_bytes(world: World) -> int:
    return sum(
        len(f"{event.type}{event.conversation_id}{json.dumps(event.payload)}") + _ROW_BYTES
        for event in await world.rows(Event)
    )


async def _was_sent(world: World, line: str) -> bool:
    sent = await world.rows(Event, Event.type == "chat.job.changed")
    return any(event.payload["job"]["tail"].endswith(line) for event in sent)


async def _print_for(world: World, log: Path, steps: range) -> None:
    """Fails unless the event stream has the latest line every two seconds."""
    for step in steps:
        line = f"step {step}/{_DAY} | loss {2 + 40 / step:.4f} | lr 3.00e-04 | 42000 tokens/s"
        with log.open("a") as file:
            print(line, file=file)
        os.utime(log, (world.clock.now(), world.clock.now()))
        if step % 2 == 0:
            await world.skip(2)
            await until(partial(_was_sent, world, line))
            await world.settle()


async def measure(folder: Path) -> list[Row]:
    world = World(folder, f"sqlite:///{folder}/checkback.db")
    await world.start()
    await world.say("run exec sleep 300")
    [job] = await until(lambda: world.rows(Job, Job.launched))
    log = world.ctx.jobs.folder_of(job.id) / LOG
    try:
        await world.settle()
        await _print_for(world, log, range(1, _HALF + 1))
        first = await _stored_bytes(world)
        await _print_for(world, log, range(_HALF + 1, 2 * _HALF + 1))
        second = await _stored_bytes(world) - first
    finally:
        await world.ctx.jobs.stop(job.id)
        await world.ctx.jobs.wait(job.id)
        await world.go_down()
    megabytes = (first + second * (_DAY / _HALF - 1)) / 1e6
    work = "A job that prints a line a second: stored events a day"
    return [Row(work, f"{megabytes:.1f} MB", "under 5 MB", megabytes < 5)]
