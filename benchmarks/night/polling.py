"""The plain way: a loop that looks every five minutes and keeps the whole history.

It is given every other advantage: no tools, one line of instructions, one request a look, and no
more of the log than Checkback shows. Prints what the thread would see as JSON.
"""

import asyncio
import json
import sys
from pathlib import Path

from benchmarks.night.training import NIGHT, log_after
from core.ports.runner import Agent, Exchange, Occasion, Replied, Run
from runners.api.runner import ApiRunner

_EVERY = 300
_LOG_CHARS = 1200
_INSTRUCTIONS = "You watch a job. Say briefly how it is going."


async def _no_steering() -> list[str]:
    return []


async def _refuse(shown: str) -> str:
    return "Nothing may be run."


async def main(model: str, request: str) -> None:
    agent = Agent("assistant", "api", Path.cwd(), model, tools=frozenset())
    looks = [f"[Check-in due]\n{log_after(at, _LOG_CHARS)}" for at in range(_EVERY, NIGHT, _EVERY)]
    history: list[Exchange] = []
    runner = ApiRunner()
    for prompt in [request, *looks, f"[Job ended] exit 0\n{log_after(NIGHT, _LOG_CHARS)}"]:
        occasion = Occasion("check_in", prompt, operator=False)
        run = Run(agent, _INSTRUCTIONS, tuple(history), prompt, occasion, (), _no_steering, _refuse)
        [reply] = [event.text async for event in runner.run(run) if isinstance(event, Replied)]
        history.append(Exchange(prompt, reply=reply))
    await runner.close()
    print(json.dumps({"posts": len(history)}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
