"""One `ssh` process for a host, which carries every request to it and is started when needed."""

import asyncio
import hashlib
import itertools
import json
import os
import shlex
import signal
from asyncio.subprocess import PIPE
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from core.ports.remotes import OutOfReach
from runners import globbing, path_guard
from runners.jobs import folder, supervisor
from runners.ssh import bootstrap, far_side
from runners.ssh.failures import explain

# These win over ~/.ssh/config. A shared connection that the user has opened is still used.
_OPTIONS = (
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    "ConnectTimeout=15",
    "ServerAliveInterval=10",
    "ServerAliveCountMax=3",
    "ControlMaster=no",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "RequestTTY=no",
    "RemoteCommand=none",
    "Compression=yes",
    "LogLevel=INFO",  # a quieter ssh does not say why it failed
)
# This is all that the login shell sees. Commands and paths travel as JSON on the standard input.
_COMMAND = "python3 -I -c 'import json, sys; exec(json.loads(sys.stdin.buffer.readline()))'"
_ANSWER_WITHIN = 60.0
_LONGEST_LINE = 4 << 20


class RequestFailed(OSError):
    """The other machine answered that it could not do it."""


class Connection:
    def __init__(
        self, destination: str, config: Path | None, environment: Mapping[str, str]
    ) -> None:
        self._login = [*(["-F", str(config)] if config else []), "--", destination]
        # A jump host does not get our options, but with no terminal and no askpass it cannot ask.
        self._environment = {**environment, "SSH_ASKPASS_REQUIRE": "never"}
        self._session: _Session | None = None

    async def ask(self, name: str, /, **arguments: object) -> Any:
        """Call a method of `far_side.Requests`. Raises `OutOfReach` or `RequestFailed`."""
        if self._session is None or self._session.is_over:
            self._session = _Session(self._login, self._environment)
        return await self._session.ask(name, arguments)

    async def close(self) -> None:
        if self._session:
            await self._session.end()


class _Session:
    """One `ssh` process, and the requests that wait for its answers."""

    def __init__(self, login: list[str], environment: Mapping[str, str]) -> None:
        self._numbers = itertools.count()
        self._requests: asyncio.Queue[bytes] = asyncio.Queue()
        self._answers: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._printed = b""
        self._shown = shlex.join(["ssh", *(word for word in login if word != "--")])
        self._running = asyncio.create_task(self._run(login, environment))

    @property
    def is_over(self) -> bool:
        return self._running.done()

    async def ask(self, name: str, arguments: Mapping[str, object]) -> Any:
        number = next(self._numbers)
        answer = self._answers[number] = asyncio.get_running_loop().create_future()
        self._requests.put_nowait(_line([number, name, arguments]))
        either: list[asyncio.Future[Any]] = [answer, self._running]
        try:
            await asyncio.wait(either, timeout=_ANSWER_WITHIN, return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._answers[number]
        if not answer.done():
            await self.end()
            if self._running.cancelled():
                raise explain("it stopped answering", self._shown)
            raise OutOfReach(*self._running.result().args)
        if "error" in answer.result():
            raise RequestFailed(answer.result()["error"])
        return answer.result()["result"]

    async def end(self) -> None:
        self._running.cancel()
        await asyncio.wait([self._running])

    async def _run(self, login: list[str], environment: Mapping[str, str]) -> OutOfReach:
        """Returns why it ended."""
        try:
            ssh = await asyncio.create_subprocess_exec(
                *("ssh", *(f"-o{option}" for option in _OPTIONS), *login, _COMMAND),
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                env=environment,
                limit=_LONGEST_LINE,
                start_new_session=True,
            )
        except OSError as error:
            return OutOfReach(f"ssh cannot be run: {error.strerror}", "Install OpenSSH's client.")
        assert ssh.stdin and ssh.stdout and ssh.stderr
        sending = asyncio.create_task(self._send(ssh.stdin))
        reading_errors = asyncio.create_task(self._keep_stderr_tail(ssh.stderr))
        try:
            await self._receive(ssh.stdout)
            await asyncio.wait([reading_errors], timeout=2)  # Its last lines give the cause.
        finally:
            sending.cancel()
            reading_errors.cancel()
            ssh.stdin.close()
            if ssh.returncode is None:
                with suppress(OSError):
                    os.killpg(ssh.pid, signal.SIGKILL)  # with the ssh of any jump host
            with suppress(TimeoutError):  # a shared connection may hold the pipes open
                await asyncio.wait_for(ssh.wait(), 2)
        return explain(self._printed.decode(errors="replace"), self._shown)

    async def _send(self, stream: asyncio.StreamWriter) -> None:
        with suppress(OSError):  # `_receive` notices a broken link.
            stream.write(_program())
            while True:
                stream.write(await self._requests.get())
                await stream.drain()

    async def _receive(self, stream: asyncio.StreamReader) -> None:
        greeted = False
        async for line in stream:
            if not greeted and (greeted := line.strip() == far_side.GREETING.encode()):
                self._printed = b""  # a banner is not the cause of a later failure
            elif greeted:
                with suppress(ValueError, TypeError, KeyError):  # cut off, or no longer awaited
                    number, reply = json.loads(line)
                    self._answers[number].set_result(reply)

    async def _keep_stderr_tail(self, stream: asyncio.StreamReader) -> None:
        while printed := await stream.read(4096):
            self._printed = (self._printed + printed)[-4096:]


@cache
def _program() -> bytes:
    """The bootstrap, and then the modules that it stores."""
    files = dict.fromkeys([f"runners/{name}__init__.py" for name in ("", "jobs/", "ssh/")], "")
    for module in (supervisor, folder, globbing, path_guard, far_side):
        source = Path(str(module.__file__)).read_text("utf-8")
        files[f"{module.__name__.replace('.', '/')}.py"] = source
    version = hashlib.sha256(_line(files)).hexdigest()[:16]
    first = Path(bootstrap.__file__).read_text("utf-8")
    return _line(first) + _line({"version": version, "files": files})


def _line(value: object) -> bytes:
    return json.dumps(value).encode() + b"\n"
