"""`checkback serve`."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from checkback.cli.screen import BOLD, say
from checkback.cli.signals import Signalled, unless_signalled
from checkback.discovery import POLL_INTERVAL, Address, Discovery
from checkback.logs import configure_logs
from checkback.platforms import PLATFORMS
from checkback.service import Service, running
from checkback.wiring import Configuration, configure
from core.api import members
from core.clock import Clock
from core.errors import Refused
from core.model.agents import model_name
from core.model.people import platform_of
from core.ports.runner import BUILT_IN

log = logging.getLogger(__name__)

_TAKEOVER_TIMEOUT = 60


def serve() -> None:
    """Run the service in the foreground. Ctrl-C or SIGTERM ends it, and leaves jobs running."""
    config = configure()
    configure_logs(config.settings, config.secrets, logging.StreamHandler())
    with suppress(Signalled):
        asyncio.run(unless_signalled(_serve(config)))


async def _serve(config: Configuration) -> None:
    settings, discovery = config.settings, Discovery(config.settings.home)
    async with AsyncExitStack() as stack:
        if first := await stack.enter_async_context(discovery.wanting()):
            await stack.enter_async_context(_taking_over(discovery))
        elif settings.on_sqlite:
            other = await discovery.find()
            where = f" at {other.url} (process {other.pid})" if other else ""
            raise Refused(f"CHECKBACK_HOME: Checkback is already running{where} on {settings.home}")
        service = await stack.enter_async_context(running(config, Clock()))
        if first:
            settings.leave_people()
            address = Address(service.url, settings.local_key, os.getpid(), lasting=True)
            await stack.enter_async_context(discovery.announcing(address))
        await _greet(config, service)
        await _warn_of_unusable_platforms(config, service)
        await asyncio.Future()


@asynccontextmanager
async def _taking_over(discovery: Discovery) -> AsyncIterator[None]:
    for _ in range(int(_TAKEOVER_TIMEOUT / POLL_INTERVAL)):
        async with discovery.claiming() as claimed:
            if claimed:
                yield
                return
        await asyncio.sleep(POLL_INTERVAL)
    raise Refused("CHECKBACK_HOME: another command has it and does not give way. Is it suspended?")


async def _greet(config: Configuration, service: Service) -> None:
    if config.settings.log_format == "json":
        log.info("Checkback is running at %s", service.url)
        return
    agent = service.engine.ctx.default_agent
    thinks_with = f"{agent.id}, on {model_name(agent)}"
    if agent.backend == BUILT_IN:
        thinks_with = "built-in: jobs, reminders and watches. CHECKBACK_MODEL sets a model."
    bridges = ", ".join(PLATFORMS[name].title for name in config.platforms)
    tries = [
        ("run sleep 30; echo done", "say this on the page, or in `checkback chat`"),
        ("checkback run -- make test", "a job that outlives its terminal"),
        ("checkback doctor", "checks each bridge")
        if bridges
        else ("checkback setup slack", "or telegram, discord, google-chat"),
    ]
    say(f"Checkback is running at {service.url}", BOLD)
    say()
    say(f"  Sign in   {await service.sign_in_link()}")
    say("            It works once, within an hour. `checkback link` prints another.")
    say(f"  Agent     {thinks_with}")
    say(f"  Bridges   {bridges or 'none yet'}")
    say(f"  Home      {config.settings.home}")
    say()
    say("Try next", BOLD)
    for typed, remark in tries:
        say(f"  {typed:<29}{remark}")
    say()


async def _warn_of_unusable_platforms(config: Configuration, service: Service) -> None:
    for name, why in config.wrong_platforms.items():
        log.error("Running without %s: %s", PLATFORMS[name].title, why)
    let_in = await members.listed(service.engine.ctx)
    for name in config.platforms.keys() - {platform_of(person.id) for person in let_in.people}:
        log.warning(
            "Nobody is allowed on %s yet. Send the bot a direct message and run "
            "`checkback pair CODE --operator` with the code it gives, or set CHECKBACK_ALLOW.",
            PLATFORMS[name].title,
        )
