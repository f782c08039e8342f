"""The service inside a command that found none running."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from logging.handlers import RotatingFileHandler

from checkback.discovery import Address, Mode
from checkback.logs import configure_logs
from checkback.service import running
from checkback.wiring import configure
from core.clock import Clock

LOG = "embedded.log"


@asynccontextmanager
async def embedded(mode: Mode) -> AsyncIterator[Address]:
    config = configure()
    log = RotatingFileHandler(config.settings.home / LOG, "a", 2**20, 1, "utf-8", delay=True)
    configure_logs(config.settings, config.secrets, log)  # the terminal is the command's
    if mode is Mode.API_ONLY:
        config = replace(config, platforms={})  # which saves loading their SDKs
    if mode is Mode.SEND:  # which hears nobody, so this lets nobody in
        config = replace(config, settings=config.settings.with_people_left())
    async with running(config, Clock(), mode) as service:
        yield Address(service.url, config.settings.local_key, os.getpid(), lasting=False)
