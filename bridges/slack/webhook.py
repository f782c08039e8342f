"""Events by signed HTTP."""

import asyncio
import logging

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import SignatureVerifier

from bridges.slack.intake import Intake
from bridges.slack.settings import SlackSettings
from core.ports.bridge import Inbox

log = logging.getLogger(__name__)


class Webhook:
    def __init__(self, settings: SlackSettings) -> None:
        self._settings = settings
        self._app: AsyncApp | None = None  # while listening

    async def listen(self, app: AsyncApp, intake: Intake, inbox: Inbox) -> None:
        places = await intake.mark_unread()
        self._app = app
        try:
            await intake.catch_up(places)
            inbox.ready("HTTP")
            await asyncio.Event().wait()
        finally:
            self._app = None

    async def answer(self, request: web.Request) -> web.StreamResponse:
        secret = self._settings.signing_secret
        if secret is None or self._settings.app_token:
            return web.Response(status=404, text="Slack's events arrive by Socket Mode here.")
        verifier = SignatureVerifier(secret.get_secret_value())
        if not verifier.is_valid_request(await request.read(), request.headers):
            log.warning("Refused a request: it is stale, or not signed with SLACK_SIGNING_SECRET")
            return web.Response(status=401, text="The signature is missing, wrong or too old.")
        if self._app is None:
            return web.Response(status=503, text="Not connected to Slack yet.")
        reply = await self._app.async_dispatch(await to_bolt_request(request))
        return await to_aiohttp_response(reply)
