"""Ending a command on Ctrl-C or SIGTERM, with time to clean up."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Signalled(Exception):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.exit_code = 128 + number


async def unless_signalled(work: Coroutine[Any, Any, T]) -> T:
    """Raises `Signalled` once `work` has been cancelled. A second signal ends the process."""
    loop, task = asyncio.get_running_loop(), asyncio.create_task(work)
    # If SIGHUP is ignored, as it is under nohup, it stays ignored.
    heeded = [n for n in _ENDINGS if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN]
    received: list[int] = []

    def end(number: int) -> None:
        received.append(number)
        task.cancel()
        for each in heeded:
            loop.remove_signal_handler(each)
            signal.signal(each, signal.SIG_DFL)

    for number in heeded:
        loop.add_signal_handler(number, end, number)
    try:
        return await task
    except asyncio.CancelledError:
        if received:
            raise Signalled(received[0]) from None
        raise
