"""The service under test, started again after each kill."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from tests.support.service import Api, ServeProcess

LAUNCHER = Path(__file__).with_name("launcher.py")


class RestartableService:
    def __init__(self, folder, model, trap, **settings):
        plain = ServeProcess(folder, model, **settings)  # never started: it knows the set-up
        self.url, self.env, self.work, self.log = plain.url, plain.env, plain.work, plain.log
        self._trap = trap

    async def __aenter__(self):
        with self.log.open("ab") as log:
            self._launcher = await asyncio.create_subprocess_exec(
                *(sys.executable, "-I", LAUNCHER, self._trap.path),
                cwd=self.work,
                env=self.env,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
            )
        self.api = Api(self.url)
        return self

    async def __aexit__(self, *_):
        await self.api.http.close()
        self._launcher.stdin.close()  # which ends the service, and then the launcher
        await self._launcher.wait()

    async def start(self):
        """Start it, without waiting until it is up. `ended` then gives its exit status."""
        self._launcher.stdin.write(b"\n")
        self.pid = await self._number()
        self.ended = asyncio.create_task(self._number())

    def kill(self):
        if not self.ended.done():
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    async def _number(self):
        line = await self._launcher.stdout.readline()
        assert line, f"the launcher ended:\n{self.log.read_text()[-3000:]}"
        return int(line)
