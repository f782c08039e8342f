"""The night on the engine that comes first on `PYTHONPATH`. Prints what the thread saw as JSON.

This runs against the older commit too, so it uses only what the two have in common.
"""

import asyncio
import json
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.night.training import NIGHT, TrainingHost
from runners.api.runner import ApiRunner
from storage.tables import Turn
from tests.support.waiting import until
from tests.support.world import World


async def play(world: World, request: str) -> dict[str, int]:
    async def turns_ended() -> bool:
        await world.settle()
        return not await world.rows(Turn, Turn.status.in_(["queued", "running"]))

    await world.say(request)
    await world.expect("May I run")
    await world.press("Approve")
    await until(turns_ended)
    # The job exits a second before a full minute. An hour more shows that nothing follows it.
    for seconds in [59, 1] * (NIGHT // 60 + 60):
        await world.skip(seconds)
        await until(turns_ended)
    if "has ended" not in world.last.text or not world.last.pinged:
        raise RuntimeError(f"The night did not end with its result, but with: {world.last.text}")
    return {"posts": len(world.chat.shown), "pings": len(world.pings)}


async def main(folder: Path, model: str, request: str) -> None:
    world, runner = World(folder, f"sqlite:///{folder}/checkback.db"), ApiRunner()
    world.agent.run = runner.run
    with patch("tests.support.world.LocalJobHost", return_value=TrainingHost(world.clock)):
        await world.start(agents=[replace(world.model_agent("assistant"), model=model)])
    try:
        print(json.dumps(await play(world, request)))
    finally:
        await world.go_down()
        await runner.close()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch), *sys.argv[1:]))
