"""Events over HTTP."""

import asyncio
import logging

from aiohttp import web
from pydantic import ValidationError

from bridges.google_chat.intake import Intake
from bridges.google_chat.settings import GoogleChatSettings
from bridges.google_chat.tokens import Misaddressed, Untrusted, Verifier
from bridges.google_chat.wire import Event
from core.clock import Clock
from core.ports.bridge import Inbox, RetryAfter
from core.workers import log_failure

log = logging.getLogger(__name__)

CHALLENGE = 'Bearer realm="google-chat"'
_STARTING_SECONDS = 5.0


class Webhook:
    def __init__(self, settings: GoogleChatSettings, clock: Clock, intake: Intake) -> None:
        self._verifier = Verifier(settings, clock)
        self._intake = intake
        self._inbox: Inbox | None = None
        self._opened = asyncio.Event()
        self._proven = False  # a token has passed, so the settings are right
        self._in_doubt = False

    def open(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self._opened.set()

    def report_ready(self) -> None:
        if self._inbox is not None and not self._in_doubt:
            self._inbox.ready()

    def close(self) -> None:
        self._inbox = None

    async def answer(self, request: web.Request) -> web.StreamResponse:
        try:
            await self._verifier.verify(request.headers.get("Authorization", ""))
            event = Event.model_validate_json(await request.read())
            inbox = await self._open_inbox()
        except Untrusted as why:
            self._report(why)
            return _refuse(request, 401, why)
        except ValidationError as error:
            return _refuse(request, 400, f"its body is not a Chat event: {error}")
        except RetryAfter as why:
            return _refuse(request, 503, why)
        if self._in_doubt:
            inbox.ready()
        self._proven, self._in_doubt = True, False
        try:
            await self._intake.take(event, inbox)
        except Exception as error:
            log_failure("Storing an event from Google Chat", error)
            return web.Response(status=503)
        return web.json_response({})

    async def _open_inbox(self) -> Inbox:
        # The server may be up a moment before the bridge, and Google need not send an event twice.
        try:
            await asyncio.wait_for(self._opened.wait(), _STARTING_SECONDS)
        except TimeoutError:
            raise RetryAfter("the bridge has not started") from None
        if self._inbox is None:
            raise RetryAfter("the bridge has stopped")
        return self._inbox

    def _report(self, why: Untrusted) -> None:
        """Only Google's first events can show that the audience or the account is wrong."""
        if isinstance(why, Misaddressed) and self._inbox is not None and not self._proven:
            self._in_doubt = True
            self._inbox.trouble(f"an event was refused: {why}")


def _refuse(request: web.Request, status: int, why: object) -> web.Response:
    """The reason goes to the log alone, since it may quote the settings."""
    log.warning("Refused a Google Chat request from %s: %s", request.remote, why)
    headers = {"WWW-Authenticate": CHALLENGE} if status == 401 else None
    return web.Response(status=status, headers=headers)
