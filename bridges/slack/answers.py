"""Showing the sender what the engine answered to a message, a command or a press."""

from collections.abc import Awaitable, Callable
from functools import partial

from bridges.slack.address import Address, is_direct
from bridges.slack.api import SlackApi
from bridges.slack.render import render
from core.clock import Clock
from core.seams.bridge import Post, RetryAfter

_RESPONSE_URL_USES = 5


class Answers:
    def __init__(self, api: SlackApi, clock: Clock) -> None:
        self._api = api
        self._clock = clock

    async def show(self, text: str, user_id: str, at: Address, response_url: str = "") -> None:
        for number, part in enumerate(render(Post(text))):
            if response_url and number < _RESPONSE_URL_USES:
                await self._try_twice(partial(self._api.respond, response_url, at.thread, part))
            elif is_direct(at.channel):  # private already, and a pairing code should stay
                await self._try_twice(partial(self._api.post, at, part))
            else:
                await self._try_twice(partial(self._api.whisper, at, user_id, part))

    async def _try_twice(self, call: Callable[[], Awaitable[object]]) -> None:
        try:
            await call()
        except RetryAfter as error:
            await self._clock.sleep(error.seconds or 1)
            await call()
