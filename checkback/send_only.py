"""A bridge for a service that will not live to answer: what people write stays on the platform."""

import asyncio
from typing import Any

from core.seams.bridge import Bridge, Inbox


class SendOnly:
    def __init__(self, bridge: Bridge[Any]) -> None:
        self._bridge = bridge

    async def listen(self, inbox: Inbox) -> None:
        inbox.ready("it only sends, since this service is embedded")
        await asyncio.Future()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._bridge, name)
