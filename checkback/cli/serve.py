"""`checkback serve`."""

import asyncio
import logging
import signal

from checkback.logs import configure_logs
from checkback.service import running
from checkback.wiring import Configuration, configure
from core.clock import Clock


def serve() -> None:
    """Run the service in the foreground."""
    config = configure()
    configure_logs(config.settings, config.secrets, logging.StreamHandler())
    asyncio.run(_serve(config))


async def _serve(config: Configuration) -> None:
    told_to_end = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, told_to_end.set)
    async with running(config, Clock()) as service:
        print(f"Checkback is running at {service.url}", flush=True)
        await told_to_end.wait()
