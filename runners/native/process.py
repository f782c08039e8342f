"""A CLI that speaks JSON lines, and that outlives neither its turn nor the service."""

import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from core.ports.runner import RunnerError
from runners.failures import one_line

Json = dict[str, Any]

_LONGEST_LINE = 1 << 27  # a line may hold images
_TIME_TO_FINISH = 5.0


class Cli:
    def __init__(self, name: str, process: asyncio.subprocess.Process, stop_pipe: BinaryIO) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._name, self._process, self._stop_pipe = name, process, stop_pipe
        self._input, self._output = process.stdin, process.stdout
        self._stderr = asyncio.create_task(_stderr_tail(process.stderr))

    def send(self, line: str) -> None:
        # If the CLI has gone, `receive` says why.
        if not (self._stop_pipe.closed or self._input.is_closing()):
            self._input.write(line.encode())

    async def receive(self) -> Json:
        while line := await self._output.readline():
            if line.startswith(b"{") and line.endswith(b"\n"):
                message: Json = json.loads(line)
                return message
        cause = await asyncio.shield(self._stderr) or "it gave no reason"
        raise RunnerError(f"{self._name} stopped unexpectedly: {cause}.", retryable=True)

    async def output(self) -> bytes:
        """All that a one-off command prints."""
        return await self._output.read()

    async def finish(self) -> None:
        """Give the CLI the time to save its session and leave."""
        self._input.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(self._stderr), _TIME_TO_FINISH)

    def stop(self) -> None:
        """Have the watchdog end the CLI.

        Its input stays open, because at an error or the end of its input the CLI would call its
        model again.
        """
        self._stop_pipe.close()

    async def gone(self) -> None:
        await self._output.read()  # a full pipe would keep `wait` from returning
        await self._process.wait()


@asynccontextmanager
async def started(
    name: str, command: Sequence[str], workdir: Path, environment: Mapping[str, str]
) -> AsyncIterator[Cli]:
    """Run `command` with exactly this environment. Leaving ends it and all its descendants."""
    theirs, ours = os.pipe()
    with os.fdopen(ours, "wb") as stop_pipe:
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-I", "-m", "runners.native.watchdog", str(theirs), *command),
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                cwd=workdir,
                env=environment,
                pass_fds=[theirs],
                start_new_session=True,
                limit=_LONGEST_LINE,
            )
        except (OSError, ValueError) as error:
            why = f"{name} cannot start in {workdir}: {one_line(error)}."
            raise RunnerError(why, retryable=False) from error
        finally:
            os.close(theirs)
        cli = Cli(name, process, stop_pipe)
        try:
            yield cli
        finally:
            cli.stop()
            await cli.gone()


async def _stderr_tail(stream: asyncio.StreamReader) -> str:
    tail = b""
    while chunk := await stream.read(1 << 16):
        tail = (tail + chunk)[-250:]
    return one_line(tail.decode(errors="replace"))
