"""The last step of `checkback setup`: letting its user in as the operator."""

import asyncio
import os
import time
from typing import Any

from bridges.platform import Platform
from checkback.cli import INTERRUPTED
from checkback.cli.access import admit
from checkback.cli.keyboard import Keyboard
from checkback.cli.screen import BOLD, RED, YELLOW, note, say
from checkback.cli.signals import Signalled, unless_signalled
from checkback.client import Client
from checkback.discovery import Mode
from core.api.responses import Status
from core.errors import Refused

_TIME_TO_CONFIRM = 10


async def pair_operator(platform: Platform[Any]) -> int:
    """Returns the exit code of the command."""
    async with Client(Mode.LISTEN, note) as client:
        service = await client.service()
        ours = service is not None and service.pid == os.getpid()
        if not ours:
            say(
                "Checkback is running with its old settings. Restart `checkback serve` now.", YELLOW
            )
        say(f"Send the bot a direct message on {platform.title}. It answers with a code.", BOLD)
        try:
            with Keyboard("The code (Enter skips this): ") as keyboard:
                paired = await unless_signalled(_take_code(client, keyboard))
        except Signalled:
            note("The settings are saved. Pair later with `checkback pair CODE --operator`.")
            return INTERRUPTED
        if paired:
            await _let_the_bot_confirm(client)
        else:
            say("Pair later with `checkback pair CODE --operator`.")
    if ours:
        say("Now start `checkback serve` in this folder.", BOLD)
    return 0


async def _take_code(client: Client, keyboard: Keyboard) -> bool:
    while words := (await keyboard.line() or "").replace("`", "").split():
        try:  # people paste the bot's whole line
            code = "".join(word for word in words if word not in ("checkback", "pair"))
            await admit(client, code, operator=True)
        except Refused as refusal:
            say(str(refusal), RED)
        else:
            return True
    return False


async def _let_the_bot_confirm(client: Client) -> None:
    deadline = time.monotonic() + _TIME_TO_CONFIRM
    while (await client.get(Status, "/api/status")).outbox.depth and time.monotonic() < deadline:
        await asyncio.sleep(0.1)
