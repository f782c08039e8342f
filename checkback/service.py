"""The running service: the engine, its bridges and the HTTP server."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from aiohttp import web
from yarl import URL

from bridges.web.app import build_app
from bridges.web.pusher import Pusher
from bridges.web.site import Site
from checkback.discovery import Mode
from checkback.platforms import PLATFORMS
from checkback.settings import Settings, reachable_url
from checkback.wiring import Configuration, Parts, assemble
from core.clock import Clock
from core.errors import Refused
from core.model.context import Context
from core.ports.bridge import Bridge, Inbox
from core.runtime.dispatcher import Scope
from core.runtime.engine import Engine

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Service:
    engine: Engine
    url: str
    site: Site

    async def sign_in_link(self) -> str:
        """A new link that signs one browser in."""
        return (await self.site.mint_link(self.url, asked_for=False)).url


@asynccontextmanager
async def running(
    config: Configuration, clock: Clock, mode: Mode = Mode.SERVE
) -> AsyncIterator[Service]:
    """Run the service for the length of the block. Jobs go on after it has ended."""
    async with AsyncExitStack() as stack:
        parts = await stack.enter_async_context(assemble(config, clock))
        if mode is Mode.SERVE:
            await _check_agents(parts)
        ctx = _send_only(parts.ctx) if mode is Mode.SEND else parts.ctx
        scope = Scope() if mode is Mode.SERVE else _EmbeddedScope(ctx)
        engine = Engine(ctx, config.wrong_platforms, scope)
        webhooks = {
            path: bridge.webhook
            for name, bridge in parts.bridges.items()
            if mode is not Mode.SEND and (path := PLATFORMS[name].webhook_path)
        }
        site = _site(engine, config.settings)
        server = web.AppRunner(build_app(site, webhooks), access_log=None, shutdown_timeout=1)
        await server.setup()
        stack.push_async_callback(server.cleanup)
        url = await _open_port(server, config.settings, mode)
        _note_listener(ctx, config.settings, url if mode is Mode.SERVE else None)
        if mode is not Mode.API_ONLY:
            for work in (engine.run(), Pusher(site).run()):
                stack.push_async_callback(_cancel, asyncio.create_task(work))
            stack.push_async_callback(engine.drain)
        yield Service(engine, url, site)


def _site(engine: Engine, settings: Settings) -> Site:
    public_url = URL(str(settings.public_url)) if settings.public_url else None
    tokens = (settings.token, settings.local_key)
    return Site(engine, tokens, settings.host, public_url, settings.max_requests_per_minute)


def _note_listener(ctx: Context, settings: Settings, served_at: str | None) -> None:
    """Note our address for callbacks. An embedded service gives that of `checkback serve`."""
    url = URL(served_at or reachable_url(settings.host, settings.port))
    if settings.host in ("0.0.0.0", "::"):
        url = url.with_host(socket.gethostname())
    url = URL(str(settings.public_url)) if settings.public_url else url
    ctx.listener.url = str(url)
    ctx.listener.local_only = url.host in ("localhost", "::1") or str(url.host).startswith("127.")
    ctx.listener.since = ctx.clock.now() if served_at else None


class _SendOnly:
    """A bridge that does not listen, because this service will not live long enough to answer."""

    def __init__(self, bridge: Bridge[Any]) -> None:
        self._bridge = bridge

    async def listen(self, inbox: Inbox) -> None:
        inbox.ready("it only sends, since this service is embedded")
        await asyncio.Future()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._bridge, name)


def _send_only(ctx: Context) -> Context:
    bridges = {name: _SendOnly(bridge) for name, bridge in ctx.bridges.items()}
    return replace(ctx, bridges=bridges, single_connection=frozenset())


class _EmbeddedScope(Scope):
    """A service inside a command may lack the settings and the agents of `checkback serve`.

    So it runs turns only in the conversations that a client follows, and only of agents it has.
    """

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._followed: set[str] = set()

    def follow(self, conversation_id: str) -> None:
        self._followed.add(conversation_id)
        self._ctx.db.signals.rescan()

    def has_conversation(self, conversation_id: str) -> bool:
        return conversation_id in self._followed

    def has_agent(self, agent_id: str) -> bool:
        return agent_id in self._ctx.agents


async def _open_port(server: web.AppRunner, settings: Settings, mode: Mode) -> str:
    if mode is Mode.SERVE:
        return await _listen(server, settings.host, settings.port)
    if mode is Mode.LISTEN:  # where a platform's webhook would come
        with suppress(Refused):
            return await _listen(server, settings.host, settings.port)
    return await _listen(server, "127.0.0.1", 0)


async def _listen(server: web.AppRunner, host: str, port: int) -> str:
    try:
        await web.TCPSite(server, host, port).start()
    except UnicodeError:
        raise Refused(f"CHECKBACK_HOST: {host!r} is not a host's name or address") from None
    except OSError as error:
        why = f"cannot listen on {host}:{port}: {error.strerror or error}"
        raise Refused(f"CHECKBACK_HOST, CHECKBACK_PORT: {why}") from None
    return reachable_url(host, server.addresses[0][1])


async def _check_agents(parts: Parts) -> None:
    """Load each back end before its first turn needs it, and say early what is wrong."""
    for agent in parts.ctx.agents.values():
        for server in agent.mcp_servers:
            if server.url or server.cwd or not agent.repository:  # else it runs in each worktree
                await parts.mcp.start(server, agent.workdir)
        if (runner := parts.model_runners.get(agent.backend)) and (
            why := await runner.check(agent)
        ):
            log.error("The agent %s cannot run: %s", agent.id, why)


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
