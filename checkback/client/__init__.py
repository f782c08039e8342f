"""A client of the service of one home, which can stand in for that service while it is away."""

import asyncio
import json
import os
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from io import BytesIO
from typing import Any, Self, TypeVar
from urllib.parse import quote

import aiohttp

from checkback.discovery import POLL_INTERVAL, Address, Discovery, Mode
from checkback.env_file import load_env_file
from checkback.settings import Settings, read
from core.api.responses import ConversationView, EventView, Located
from core.errors import NotFound, Refused
from core.model.views import FileView, View

CHATS = "/api/chat/conversations"
_OWNER = "web:owner"

AnswerT = TypeVar("AnswerT", bound=View)

_TIMEOUT = 60.0


class NotRunning(Refused):
    def __init__(self) -> None:
        super().__init__("Checkback is not running. Start it with `checkback serve`.")


class Unreachable(Refused):
    """The request got no answer, so it may or may not have been carried out."""


def route(root: str, key: str, rest: str = "") -> str:
    """The API's path for an id that a person has typed."""
    if not key.strip(". "):
        raise NotFound(f"{key!r} is not an id.")
    return f"{root}/{quote(key.strip(), safe='')}{rest}"


class Client:
    """If no service runs, it starts one in `mode`, or raises `NotRunning` if `mode` is None.

    Every call looks the service up anew, so a client carries on across restarts and hand-overs.
    """

    def __init__(self, mode: Mode | None, tell: Callable[[str], None] = lambda _: None) -> None:
        self.environment = dict(os.environ)  # the caller's own, without `.env`
        self.env_file_names = load_env_file()
        self.settings = read(Settings)
        self.discovery = Discovery(self.settings.make_home())
        self._mode = mode
        self._tell = tell
        self._hosting: asyncio.Task[None] | None = None
        self._api_only: Address | None = None
        self._leaving = asyncio.Event()

    async def __aenter__(self) -> Self:
        self._http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(force_close=True),
            timeout=aiohttp.ClientTimeout(sock_connect=_TIMEOUT, sock_read=_TIMEOUT),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.close()
        self._leaving.set()
        if self._hosting:
            await self._hosting

    async def service(self) -> Address | None:
        """The service that answers now. None if only this process has opened the database."""
        async with self._using_service() as address:
            return None if address is self._api_only else address

    async def is_lasting(self) -> bool:
        """Whether what is promised now will be kept once this process has ended."""
        address = await self.service()
        return address is not None and address.lasting

    async def get(self, answer: type[AnswerT], path: str, /, **query: str | int) -> AnswerT:
        for _ in range(3):  # a service that was killed just now is soon stood in for
            with suppress(Unreachable):
                return await self._call(answer, "GET", path, params=query)
            await asyncio.sleep(POLL_INTERVAL)
        return await self._call(answer, "GET", path, params=query)

    async def post(self, answer: type[AnswerT], path: str, /, **body: object) -> AnswerT:
        return await self._call(answer, "POST", path, json=body)

    async def put(self, answer: type[AnswerT], path: str, /, **body: object) -> AnswerT:
        return await self._call(answer, "PUT", path, json=body)

    async def patch(self, answer: type[AnswerT], path: str, /, **body: object) -> AnswerT:
        return await self._call(answer, "PATCH", path, json=body)

    async def delete(self, answer: type[AnswerT], path: str, /) -> AnswerT:
        return await self._call(answer, "DELETE", path)

    async def upload(self, name: str, content: bytes) -> FileView:
        body = aiohttp.BytesIOPayload(BytesIO(content), filename=name)  # which gives its type
        query = {"name": name[-200:]}
        return await self._call(FileView, "POST", "/api/uploads", params=query, data=body)

    async def locate(self, to: str | None, title: str = "") -> Located:
        """Find the conversation that `to` names, or make one on the page if `to` is None."""
        if to is not None:
            return await self.post(Located, "/api/locate", to=to)
        new = await self.post(ConversationView, CHATS, title=title)
        return Located(conversation_id=new.id, platform=new.platform, person_id=_OWNER)

    async def events(self, conversation_id: str, after: int) -> AsyncGenerator[EventView, None]:
        """A conversation's events, each once, for ever."""
        while True:
            with suppress(aiohttp.ClientError, TimeoutError):
                async with AsyncExitStack() as stack:
                    async with self._using_service() as address:
                        opening = self._http.ws_connect(
                            f"{address.url}/ws/events",
                            params={"after": after, "conversation_id": conversation_id},
                            headers=_signed(address),
                            max_msg_size=0,
                        )
                        socket = await stack.enter_async_context(opening)
                    async for frame in socket:
                        if frame.type is aiohttp.WSMsgType.TEXT:
                            event = EventView.model_validate_json(frame.data)
                            after = event.seq
                            yield event
            await asyncio.sleep(4 * POLL_INTERVAL)

    async def _call(self, answer: type[AnswerT], method: str, path: str, **options: Any) -> AnswerT:
        async with self._using_service() as address:
            try:
                async with self._http.request(
                    method, address.url + path, headers=_signed(address), **options
                ) as response:
                    body = await response.read()
            except (aiohttp.ClientError, TimeoutError) as error:
                why = str(error) or "it timed out"
                raise Unreachable(f"Checkback at {address.url} did not answer: {why}") from None
        if response.ok:
            return answer.model_validate_json(body)
        explained = response.content_type == "application/json"
        why = json.loads(body)["error"] if explained else f"HTTP {response.status}"
        raise (NotFound if response.status == 404 else Refused)(why)

    @asynccontextmanager
    async def _using_service(self) -> AsyncIterator[Address]:
        deadline = time.monotonic() + _TIMEOUT
        while time.monotonic() < deadline:
            async with self.discovery.using() as announced:
                if address := announced or self._api_only:
                    yield address
                    return
            if self._hosting and self._hosting.done():
                ended, self._hosting = self._hosting, None
                ended.result()
            if not (self._hosting or await self.discovery.is_taken()):
                if self._mode is None:
                    raise NotRunning
                self._hosting = self._hosting or asyncio.create_task(self._host(self._mode))
            await asyncio.sleep(POLL_INTERVAL)
        raise Refused(f"Another Checkback has {self.settings.home}, and has not finished starting.")

    async def _host(self, mode: Mode) -> None:
        async with self.discovery.claiming() as claimed:
            if not claimed:
                return
            from checkback.client.embedded import embedded  # the whole engine, so only if needed

            async with embedded(mode) as address:
                if mode is Mode.API_ONLY:  # unannounced, since it keeps no promise
                    self._api_only = address
                    await self._leaving.wait()
                    return
                self._tell("Checkback is not running, so this command runs an embedded service.")
                async with self.discovery.announcing(address):
                    await self._until_taken_over()

    async def _until_taken_over(self) -> None:
        while not self.discovery.is_wanted():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._leaving.wait(), 5 * POLL_INTERVAL)
                return
        self._tell("`checkback serve` has started, and takes over.")


def _signed(address: Address) -> dict[str, str]:
    return {"Authorization": f"Bearer {address.key}"}
