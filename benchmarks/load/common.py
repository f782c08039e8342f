"""What the trials share: a line of the table, and the service in this process."""

import asyncio
import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, chdir
from dataclasses import dataclass
from pathlib import Path

from checkback.service import running
from checkback.wiring import configure
from core.clock import Clock
from core.model.context import Context


@dataclass(frozen=True, slots=True)
class Row:
    work: str
    figure: str
    target: str = ""
    met: bool = True


@asynccontextmanager
async def service(folder: Path, **settings: object) -> AsyncIterator[Context]:
    """As `checkback serve` runs it, on SQLite, with no model and no chat but the page."""
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ}
    chosen = {"home": folder / "home", "port": 0, **settings}
    os.environ.clear()
    os.environ.update(kept, **{f"CHECKBACK_{name.upper()}": str(v) for name, v in chosen.items()})
    with chdir(folder):  # away from any .env
        async with running(configure(), Clock()) as started:
            yield started.engine.ctx


async def share_of_a_core(seconds: float) -> float:
    """What all threads of this process use in the next so many seconds."""
    began, used = time.monotonic(), time.process_time()
    await asyncio.sleep(seconds)
    return (time.process_time() - used) / (time.monotonic() - began)
