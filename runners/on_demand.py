"""A back end that costs no time or memory until an agent uses it."""

from collections.abc import AsyncGenerator, Callable
from typing import Protocol

from core.ports.runner import Agent, Run, RunEvent, Runner


class ModelRunner(Runner, Protocol):
    async def close(self) -> None: ...


class RunnerOnDemand:
    """A `Runner` that calls `make` at its first use."""

    def __init__(self, make: Callable[[], ModelRunner]) -> None:
        self._make = make
        self._made: ModelRunner | None = None

    async def check(self, agent: Agent) -> str | None:
        return await self._runner().check(agent)

    def run(self, run: Run) -> AsyncGenerator[RunEvent, None]:
        return self._runner().run(run)

    async def close(self) -> None:
        if self._made:
            await self._made.close()

    def _runner(self) -> ModelRunner:
        self._made = self._made or self._make()
        return self._made
