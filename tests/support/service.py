"""The real service, in this process or as a `checkback serve` that can be killed.

    async with serving(tmp_path, model, CHECKBACK_APPROVALS="auto") as api:
        chat = await api.new_chat()  # its path
        await api.post(f"{chat}/messages", text="hello")
        await api.message(chat, "Hello to you")

    async with ServeProcess(tmp_path, model) as serve:
        await serve.kill()
        await serve.start()  # on the same port, so `serve.api` goes on working

`model` is a running `ScriptedModel`; without one the built-in agent answers.
"""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager, chdir, suppress
from pathlib import Path
from unittest import mock

import aiohttp

from checkback.service import running
from checkback.wiring import configure
from core.clock import Clock
from tests.support.ports import own_port
from tests.support.waiting import until

TOKEN = "token-of-the-service-under-test"
CHATS = "/api/chat/conversations"
CHECKBACK = str(Path(sys.executable).with_name("checkback"))


class Api:
    """A client with the token. `get`, `post` and the rest give the JSON of a success."""

    def __init__(self, url, service=None):
        self.url = url
        self.service = service  # only in this process
        self.http = aiohttp.ClientSession(url, headers={"Authorization": f"Bearer {TOKEN}"})

    async def request(self, method, path, **options):
        """The status and the JSON, whatever they are."""
        async with self.http.request(method, path, **options) as response:
            return response.status, await response.json()

    async def get(self, path, /, **query):
        return await self._succeed("GET", path, params=query)

    async def post(self, path, /, **body):
        return await self._succeed("POST", path, json=body)

    async def put(self, path, /, **body):
        return await self._succeed("PUT", path, json=body)

    async def patch(self, path, /, **body):
        return await self._succeed("PATCH", path, json=body)

    async def delete(self, path):
        return await self._succeed("DELETE", path)

    async def new_chat(self, **body):
        return f"{CHATS}/{(await self.post(CHATS, **body))['id']}"

    async def message(self, chat, words):
        """Wait for a message, not a person's, that holds these words."""

        async def found():
            said = (await self.get(f"{chat}/messages"))["messages"]
            return next((m for m in said if m["kind"] != "person" and words in m["text"]), None)

        return await until(found)

    async def _succeed(self, method, path, **options):
        status, answer = await self.request(method, path, **options)
        assert 200 <= status < 300, f"{method} {path}: {status} {answer}"
        return answer


def environment(folder, model=None, **settings):
    """All of the service's environment: nothing of the developer's own settings gets in."""
    (folder / "work").mkdir(parents=True, exist_ok=True)
    scripted = {"CHECKBACK_MODEL": "anthropic:scripted", **model.env("anthropic")} if model else {}
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "CHECKBACK_HOME": str(folder / "home"),
        "CHECKBACK_WORKDIR": str(folder / "work"),
        "CHECKBACK_PORT": "0",
        "CHECKBACK_API_TOKEN": TOKEN,
        "CHECKBACK_CHECK_IN_MIN_DELAY": "1",
        **scripted,
        **{name: str(value) for name, value in settings.items()},
    }


@asynccontextmanager
async def serving(folder, model=None, clock=None, **settings):
    """Yields an `Api`. Serving the same folder again is a restart."""
    with mock.patch.dict(os.environ, environment(folder, model, **settings), clear=True):
        with chdir(folder / "work"):
            config = configure()
        async with running(config, clock or Clock()) as service:
            api = Api(service.url, service)
            async with api.http:
                yield api


class ServeProcess:
    def __init__(self, folder, model=None, **settings):
        port = own_port()
        self.url = f"http://127.0.0.1:{port}"
        self.env = environment(folder, model, **{"CHECKBACK_PORT": port, **settings})
        self.work = folder / "work"
        self.log = folder / "serve.log"
        self.process = None

    async def __aenter__(self):
        self.api = Api(self.url)
        try:
            await self.start()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_):
        await self.api.http.close()
        await self.kill()

    async def start(self):
        with self.log.open("ab") as log:
            self.process = await asyncio.create_subprocess_exec(
                CHECKBACK,
                "serve",
                cwd=self.work,
                env=self.env,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        await until(self._is_up, within=60)

    async def kill(self, number=signal.SIGKILL):
        """Signal its process group, which its jobs have left, and give the exit status."""
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, number)
        return await self.process.wait()

    async def _is_up(self):
        assert self.process.returncode is None, f"checkback serve ended:\n{self.log.read_text()}"
        with suppress(aiohttp.ClientError):
            return (await self.api.request("GET", "/healthz"))[0] == 200
        return False
