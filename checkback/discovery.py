"""Which process serves a home, where, and how much of the service it runs.

It rests on file locks, which end with their process, so an address that a crash left is never used:

    service.lock    held by the one process that has the home
    service.json    that process's address; callers hold it shared for the length of a request
    serve.lock      held by `checkback serve`, to which an embedded service gives way
"""

import asyncio
import fcntl
import json
import os
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import asdict, dataclass
from enum import Enum, auto
from pathlib import Path

from core.errors import Refused

POLL_INTERVAL = 0.05
_LOCK_TIMEOUT = 3.0  # a suspended process must not hold up the others for ever


class Mode(Enum):
    API_ONLY = auto()  # the API on the database, and no engine
    SEND = auto()  # the engine too; it posts to chat platforms, and takes nothing from them
    LISTEN = auto()  # everything, for the length of a command
    SERVE = auto()  # everything, for good


@dataclass(frozen=True, slots=True)
class Address:
    url: str
    key: str  # stands for the API token, for as long as that process lives
    pid: int
    lasting: bool  # `checkback serve`, and not a service inside another command


class Discovery:
    def __init__(self, home: Path) -> None:
        self._address = home / "service.json"
        self._service_lock = home / "service.lock"
        self._serve_lock = home / "serve.lock"

    @asynccontextmanager
    async def using(self) -> AsyncIterator[Address | None]:
        """The address, if any. The service does not leave of its own accord inside the block."""
        async with self._address_lock(fcntl.LOCK_SH):
            written = self._address.read_text() if _is_held(self._service_lock) else ""
            yield Address(**json.loads(written)) if written else None

    async def find(self) -> Address | None:
        async with self.using() as address:
            return address

    async def is_taken(self) -> bool:
        """Whether some process has the home or is about to, with or without an address yet."""
        async with self._address_lock(fcntl.LOCK_SH):
            return _is_held(self._service_lock) or self.is_wanted()

    def is_wanted(self) -> bool:
        return _is_held(self._serve_lock)

    @asynccontextmanager
    async def wanting(self) -> AsyncIterator[bool]:
        """Ask for the home as `checkback serve`. False if another `serve` has asked."""
        with _opened(self._serve_lock) as file:
            yield await _lock(file, fcntl.LOCK_EX, timeout=0.5)  # a look holds it for an instant

    @asynccontextmanager
    async def claiming(self) -> AsyncIterator[bool]:
        """Take the home. False if another process has it."""
        with _opened(self._service_lock) as file:
            async with self._address_lock(fcntl.LOCK_EX):
                if claimed := _try_lock(file, fcntl.LOCK_EX):
                    self._address.write_text("")
            yield claimed

    @asynccontextmanager
    async def announcing(self, address: Address) -> AsyncIterator[None]:
        await self._write(json.dumps(asdict(address)))
        try:
            yield
        finally:
            await self._write("")

    async def _write(self, text: str) -> None:
        async with self._address_lock(fcntl.LOCK_EX):
            self._address.write_text(text)

    @asynccontextmanager
    async def _address_lock(self, mode: int) -> AsyncIterator[None]:
        with _opened(self._address) as file:
            await _lock(file, mode, _LOCK_TIMEOUT)
            yield


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    try:
        file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise Refused(f"CHECKBACK_HOME: cannot use {path}: {error.strerror}") from None
    try:
        yield file
    finally:
        os.close(file)


def _is_held(path: Path) -> bool:
    with _opened(path) as file:
        return not _try_lock(file, fcntl.LOCK_SH)


def _try_lock(file: int, mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


async def _lock(file: int, mode: int, timeout: float) -> bool:
    deadline = time.monotonic() + timeout
    while not _try_lock(file, mode):
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(POLL_INTERVAL / 5)
    return True
