"""Slack gives apps no typing indicator, so a reaction marks the message being worked on."""

import asyncio

from bridges.slack.client import Client
from bridges.tasks import Tasks
from core.clock import Clock
from core.ports.bridge import Place

_EMOJI = "eyes"
LAPSE_SECONDS = 60  # a turn may end without a post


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
        """A turn that no message started marks nothing: a reaction shows in people's activity."""
        if place.address not in self._shown and (ts := self._unanswered.pop(place.address, None)):
            self._shown[place.address] = asyncio.Event()
            self._tasks.start(self._mark(place, ts))

    def answered(self, place: Place) -> None:
        self._unanswered.pop(place.address, None)
        if answered := self._shown.get(place.address):
            answered.set()

    async def _mark(self, place: Place, ts: str) -> None:
        try:
            await self._client.react(place.channel, ts, _EMOJI, on=True)
            await self._clock.wait(self._shown[place.address], LAPSE_SECONDS)
        finally:
            del self._shown[place.address]
        await self._client.react(place.channel, ts, _EMOJI, on=False)
