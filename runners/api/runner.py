"""The runner for API providers. The SDKs take seconds to import, so they load in a thread."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from core.ports.runner import Agent, Run, RunEvent, RunnerError
from runners.attachments import Attachments
from runners.file_tools import file_tools
from runners.guard import Guard

if TYPE_CHECKING:
    from runners.api.vendor import Vendor


class ApiRunner:
    """Keeps one client for each model, so that turns share its connections."""

    def __init__(self, protected: Sequence[Path] = ()) -> None:
        """The agent's file tools may not read the `protected` paths."""
        self._protected = protected
        self._vendors: dict[str, Vendor] = {}
        self._refused_images: defaultdict[str, set[Path]] = defaultdict(set)  # by model
        self._loading = asyncio.Lock()
        self._clients = AsyncExitStack()

    async def check(self, agent: Agent) -> str | None:
        """Load what the agent needs, calling no model. Gives the fault and its fix, if any."""
        try:
            await self._vendor(agent)
        except RunnerError as error:
            return str(error)
        return None

    async def run(self, run: Run) -> AsyncGenerator[RunEvent, None]:
        vendor = await self._vendor(run.agent)
        from runners.api.turn import run_turn  # `_vendor` has already imported it in a thread.

        if run.agent.has("read"):
            readers = file_tools(Guard(run, self._protected), run.secrets)
            run = replace(run, tools=[*run.tools, *readers])
        attachments = Attachments(run.secrets, vendor.takes, self._refused_images[vendor.name])
        try:
            async with aclosing(run_turn(vendor, run, attachments)) as events:
                async for event in events:
                    yield event
        except RunnerError as error:
            raise attachments.after(error) from error.__cause__

    async def close(self) -> None:
        self._vendors.clear()
        await self._clients.aclose()

    async def _vendor(self, agent: Agent) -> "Vendor":
        name = agent.model or ""
        if name not in self._vendors:
            async with self._loading:
                if name not in self._vendors:
                    vendor = await asyncio.to_thread(_load, name)
                    await self._clients.enter_async_context(vendor.model)
                    self._vendors[name] = vendor
        return self._vendors[name]


def _load(name: str) -> "Vendor":
    import runners.api.turn  # noqa: F401 (slow, so loaded here)
    from runners.api.vendor import Vendor

    return Vendor(name)
