"""Showing that an agent is at work, with a thread's status or a reaction to the message."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from bridges.slack.client import Client
from bridges.slack.places import Address
from bridges.tasks import Tasks
from core.clock import Clock
from core.ports.bridge import DeliveryError, Place

log = logging.getLogger(__name__)

_STATUS = "is working…"
_EMOJI = "eyes"
LAPSE_SECONDS = 60  # a turn may end without a post

Remove = Callable[[], Awaitable[None]]


class WorkingMarks:
    def __init__(self, client: Client, clock: Clock, tasks: Tasks) -> None:
        self._client = client
        self._clock = clock
        self._tasks = tasks
        self._unanswered: dict[str, str] = {}  # a message's `ts`, by address
        self._shown: dict[str, asyncio.Event] = {}

    def heard(self, place: Place, ts: str) -> None:
        self._unanswered[place.address] = ts

    def show(self, place: Place) -> None:
        if place.address in self._shown:
            return
        ts = self._unanswered.pop(place.address, None)
        if ts or Address.of(place).thread:
            self._shown[place.address] = asyncio.Event()
            self._tasks.start(self._show_until_answered(place, ts))

    def answered(self, place: Place) -> None:
        self._unanswered.pop(place.address, None)
        if answered := self._shown.get(place.address):
            answered.set()

    async def _show_until_answered(self, place: Place, ts: str | None) -> None:
        try:
            remove = await self._mark(Address.of(place), ts)
            await self._clock.wait(self._shown[place.address], LAPSE_SECONDS)
            if remove:
                await remove()
        finally:
            del self._shown[place.address]

    async def _mark(self, at: Address, ts: str | None) -> Remove | None:
        """A direct chat is answered at its top level, which can have no status."""
        if at.thread:
            try:
                await self._client.set_status(at.channel, at.thread, _STATUS)
                return partial(self._client.set_status, at.channel, at.thread, "")
            except DeliveryError as error:
                log.info("A thread's status could not be set: %s", error)
        if ts is None:
            return None
        await self._client.react(at.channel, ts, _EMOJI, on=True)
        return partial(self._client.react, at.channel, ts, _EMOJI, on=False)
