"""The limit on how many turns run at once."""

import asyncio
from typing import Self


class Slot:
    """One turn's place under the limit. The turn gives it back while it waits for a person."""

    def __init__(self, slots: asyncio.Semaphore) -> None:
        self._slots = slots
        self._taken = False
        self._taking = asyncio.Lock()

    async def __aenter__(self) -> Self:
        await self.take()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.give_back()

    async def take(self) -> None:
        async with self._taking:
            self._taken = self._taken or await self._slots.acquire()

    def give_back(self) -> None:
        if self._taken:
            self._taken = False
            self._slots.release()
