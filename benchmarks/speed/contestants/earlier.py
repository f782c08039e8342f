"""Checkback as it was at an earlier commit, driven by the same code as today's."""

import importlib
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from benchmarks.history import COMMIT, export
from benchmarks.speed.contestants import Deliver

# Today's names, and what each was called then.
_MODULES = {
    "core.api": "core.desk",
    "core.model.people": "core.people",
    "core.ports.bridge": "core.seams.bridge",
    "core.ports.runner": "core.seams.runner",
    "core.runtime.engine": "core.engine",
}
_IN_ROOM = {"Conversation": "Room", "open_conversation": "open_room", "write_in": "in_room"}


def _begin_check_in(room: Any, request: Any, waiting_on: str) -> Any:
    mandate = importlib.import_module("core.turns.queue").Mandate.of(request)
    check_ins = importlib.import_module("core.waits.check_ins")
    return check_ins.begin(room, mandate, room.now + 3600, waiting_on=waiting_on)


@asynccontextmanager
async def enter(folder: Path, deliver: Deliver) -> AsyncIterator[Any]:
    source = folder / "source"
    source.mkdir()
    export(COMMIT, source)
    sys.path.insert(0, str(source))
    for today, then in _MODULES.items():
        sys.modules[today] = importlib.import_module(then)
    room = importlib.import_module("core.room")
    renamed = sys.modules["core.model.conversation"] = ModuleType("conversation")
    for today, then in _IN_ROOM.items():
        setattr(renamed, today, getattr(room, then))
    driver = importlib.import_module("benchmarks.speed.contestants.checkback")
    async with driver.enter(folder, deliver) as checkback:
        checkback.waits_table, checkback.begin_check_in = "check_in", _begin_check_in
        yield checkback
