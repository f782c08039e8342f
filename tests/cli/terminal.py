"""The real `checkback` command, typed in a folder and a home of the test's own."""

import asyncio
import json
import os
import re
import signal
from contextlib import suppress

from tests.support.service import CHECKBACK, environment
from tests.support.waiting import until

WAITS_FOR_GO = "while [ ! -e go ]; do sleep 0.05; done"


class Command:
    def __init__(self, process):
        self.process = process
        self.out = self.err = ""
        self._reading = asyncio.gather(
            self._read("out", process.stdout), self._read("err", process.stderr)
        )

    @property
    def code(self):
        return self.process.returncode

    async def expect(self, pattern):
        """The match, once either stream holds one."""
        try:
            return await until(lambda: re.search(pattern, f"{self.out}\n{self.err}"), within=60)
        except TimeoutError:
            raise AssertionError(f"no {pattern!r} in:\n{self.out}\n{self.err}") from None

    def type(self, line):
        self.process.stdin.write(f"{line}\n".encode())

    async def end(self, number=None):
        if number:
            self.process.send_signal(number)
        self.process.stdin.close()
        await self.process.wait()
        await self._reading
        assert "Traceback" not in self.err, self.err
        return self

    async def _read(self, name, stream):
        raw = b""
        while chunk := await stream.read(2**20):
            raw += chunk
            setattr(self, name, raw.decode(errors="replace"))


class Terminal:
    def __init__(self, folder):
        self.env = environment(folder)
        del self.env["CHECKBACK_API_TOKEN"], self.env["CHECKBACK_WORKDIR"]
        self.folder = folder / "work"
        self.home = folder / "home"
        self._started = []

    async def start(self, *words, cwd=None, **env):
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            CHECKBACK,
            *words,
            cwd=cwd or self.folder,
            env=self.env | env,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
        self._started.append(Command(process))
        return self._started[-1]

    async def run(self, *words, typing="", **options):
        command = await self.start(*words, **options)
        command.process.stdin.write(typing.encode())
        return await command.end()

    async def json(self, *words):
        return json.loads((await self.run(*words, "--json")).out)

    async def serve(self, **env):
        serve = await self.start("serve", **env)
        serve.url = (await serve.expect(r"running at (\S+)\n"))[1]
        await serve.expect("Try next")
        return serve

    def let_jobs_end(self):
        (self.folder / "go").touch()

    async def close(self):
        self.let_jobs_end()
        for command in self._started:
            if command.code is None:
                with suppress(ProcessLookupError):
                    os.killpg(command.process.pid, signal.SIGKILL)
            await command.end()
