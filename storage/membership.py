"""This service's place among those that use the database."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

Duty = Callable[[], Coroutine[Any, Any, None]]


class Membership:
    """On SQLite the service is alone, so it holds every duty and has nothing to renew."""

    fault: str | None = None  # why this node is out of touch
    living: Sequence[str] = ()  # the nodes that had a lease at the last renewal
    clock_ahead: float = 0.0  # of the database's, in seconds

    async def keep(self, host: str) -> None:
        """Be a node until cancelled."""
        await asyncio.Future()

    async def leave(self) -> None:
        """Let the others take over now. Call it once `keep` and all work have ended."""

    async def confirmed(self) -> None:
        """Return once it is sure that no other node has taken over, or raise `StorageError`."""

    async def exclusively(
        self, name: str, duty: Duty, standing_by: Callable[[], None] = lambda: None
    ) -> None:
        """Run `duty` whenever this node is the one to, and cancel it whenever that is in doubt."""
        await duty()
