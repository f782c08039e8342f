"""The real `checkback` command, typed in a folder and a home of the test's own."""

import asyncio
import json
import os
import re
import signal
import subprocess
from contextlib import suppress
from multiprocessing import Pipe

from tests.cli.forking import fork
from tests.support.service import CHECKBACK, environment
from tests.support.waiting import until

WAITS_FOR_GO = "while [ ! -e go ]; do sleep 0.05; done"


class Command:
    def __init__(self, words, cwd, env, installed, patches):
        """With `installed` it is the script itself, started from nothing."""
        (stdin, self._keys), (out, stdout), (err, stderr) = (Pipe(duplex=False) for _ in range(3))
        with stdin, stdout, stderr:
            if installed:
                streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
                process = subprocess.Popen([CHECKBACK, *words], cwd=cwd, env=env, **streams)
                self._poll = process.poll
            else:
                process = fork(words, cwd, env, [stdin, stdout, stderr], patches)
                self._poll = lambda: process.exitcode
        self._pid = process.pid
        self.out = self.err = ""
        self._reading = asyncio.gather(self._read("out", out), self._read("err", err))

    @property
    def code(self):
        return self._poll()

    async def expect(self, pattern):
        """The match, once either stream holds one."""

        def match():
            return re.search(pattern, f"{self.out}\n{self.err}")

        with suppress(TimeoutError):
            await until(lambda: match() or self._reading.done(), within=60)
        assert match(), f"no {pattern!r} in:\n{self.out}\n{self.err}"
        return match()

    def type(self, text, end="\n"):
        os.write(self._keys.fileno(), f"{text}{end}".encode())

    async def end(self, number=None):
        if number and self.code is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, number)
        self._keys.close()
        await self._reading
        await until(lambda: self.code is not None)
        assert "Traceback" not in self.err, self.err
        return self

    async def _read(self, name, pipe):
        stream, raw = asyncio.StreamReader(), b""
        protocol = asyncio.StreamReaderProtocol(stream)
        await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, pipe)
        while chunk := await stream.read(2**20):
            raw += chunk
            setattr(self, name, raw.decode(errors="replace"))


class Terminal:
    def __init__(self, folder):
        self.env = environment(folder)
        del self.env["CHECKBACK_API_TOKEN"], self.env["CHECKBACK_WORKDIR"]
        self.folder = folder / "work"
        self.home = folder / "home"
        self.patches = {}  # by their dotted names, constants to replace in each forked command
        self._started = []

    def start(self, *words, cwd=None, installed=False, **env):
        command = Command(words, cwd or self.folder, self.env | env, installed, self.patches)
        self._started.append(command)
        return command

    async def run(self, *words, typing="", **options):
        command = self.start(*words, **options)
        if typing:
            command.type(typing, end="")
        return await command.end()

    async def json(self, *words):
        return json.loads((await self.run(*words, "--json")).out)

    async def serve(self, **env):
        serve = self.start("serve", **env)
        serve.url = (await serve.expect(r"running at (\S+)\n"))[1]
        await serve.expect("Try next")
        return serve

    def let_jobs_end(self):
        (self.folder / "go").touch()

    async def close(self):
        self.let_jobs_end()
        for command in self._started:
            await command.end(signal.SIGKILL)
