"""The SDK's transport over a CLI that we started.

The SDK's own transport would give the CLI the service's whole environment, secrets included.
"""

from collections.abc import AsyncIterator

from claude_agent_sdk import Transport

from core.ports.runner import RunnerError
from runners.native.process import Cli, Json


class CliTransport(Transport):
    def __init__(self, cli: Cli) -> None:
        self._cli = cli
        self.failure: RunnerError | None = None  # kept, since the SDK passes on only its text
        self._leaving = False

    async def connect(self) -> None:
        """The CLI is running already."""

    async def close(self) -> None:
        """Whoever started the CLI ends it."""

    def is_ready(self) -> bool:
        return self.failure is None

    async def write(self, data: str) -> None:
        self._cli.send(data)

    async def end_input(self) -> None:
        self._leaving = True
        await self._cli.finish()

    async def read_messages(self) -> AsyncIterator[Json]:
        try:
            while True:
                yield await self._cli.receive()
        except RunnerError as error:
            if not self._leaving:  # or the SDK would log the end of each turn as a fatal error
                self.failure = error
                raise
