"""`checkback serve` in a process of its own, armed over HTTP and followed on `/ws/events`."""

import asyncio
import re
import secrets
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from subprocess import PIPE

from aiohttp import ClientSession, ClientWebSocketResponse

from benchmarks.speed.contestants import CONVERSATIONS, SERVE, Deliver, Reminder, copy_schedules

_CHATS = "/api/chat/conversations"


class Client:
    def __init__(self, http: ClientSession, home: Path, conversations: Sequence[str]) -> None:
        self._http = http
        self._home = home
        self._conversations = conversations

    async def arm(self, reminder: Reminder) -> None:
        due_at = datetime.fromtimestamp(reminder.due_at, UTC).isoformat()
        path = f"{_CHATS}/{self._conversations[reminder.conversation]}/schedules"
        await _post(self._http, path, text=reminder.text, due_at=due_at)

    def multiply(self, times: int) -> None:
        copy_schedules(self._home / "checkback.db", times)


async def _post(http: ClientSession, path: str, **body: str) -> str:
    """The id of what it made."""
    async with http.post(path, json=body) as response:
        return str((await response.json())["id"])


async def _follow(socket: ClientWebSocketResponse, deliver: Deliver) -> None:
    async for frame in socket:
        event = frame.json()
        if event["type"] == "chat.message.created" and event["payload"]["kind"] == "reminder":
            deliver(event["payload"]["text"].removeprefix("⏰ "))


@asynccontextmanager
async def enter(folder: Path, deliver: Deliver) -> AsyncIterator[Client]:
    token = secrets.token_urlsafe()
    settings = {"HOME": folder, "PORT": 0, "API_TOKEN": token, "MAX_REQUESTS_PER_MINUTE": 10**6}
    environment = {f"CHECKBACK_{name}": str(value) for name, value in settings.items()}
    async with AsyncExitStack() as stack:
        service = await asyncio.create_subprocess_exec(
            sys.executable, "-I", *SERVE, cwd=folder, env=environment, stdout=PIPE
        )
        stack.push_async_callback(service.wait)
        stack.callback(service.terminate)
        url, headers = await _address(service), {"Authorization": f"Bearer {token}"}
        http = ClientSession(url, headers=headers, raise_for_status=True)
        await stack.enter_async_context(http)
        conversations = [await _post(http, _CHATS) for _ in range(CONVERSATIONS)]
        socket = await stack.enter_async_context(http.ws_connect("/ws/events"))
        stack.callback(asyncio.create_task(_follow(socket, deliver)).cancel)
        yield Client(http, folder, conversations)


async def _address(service: asyncio.subprocess.Process) -> str:
    while service.stdout and (line := await service.stdout.readline()):
        if found := re.search(r"http://[\d.]+:\d+", line.decode()):
            return found[0]
    raise RuntimeError("the service ended before it was ready")
