"""Answering `/checkin` and button presses, which Discord allows three seconds for."""

import asyncio
import logging

import discord

from bridges.discord.errors import calling
from bridges.discord.inbound import interacted
from bridges.discord.render import render
from core.clock import Clock
from core.ports.bridge import Commanded, DeliveryError, Inbox, Post, Pressed
from core.workers import log_failure

log = logging.getLogger(__name__)

_DEFER_AFTER_SECONDS = 1.5
_FAILED = "That did not go through. Please try again."


async def answer(interaction: discord.Interaction, inbox: Inbox, clock: Clock) -> None:
    event = interacted(interaction)
    if event is None:
        return
    stored = asyncio.Event()
    async with asyncio.TaskGroup() as tasks:
        receiving = tasks.create_task(_receive(event, inbox))
        receiving.add_done_callback(lambda _: stored.set())
        try:
            if not await clock.wait(stored, _DEFER_AFTER_SECONDS) or not receiving.result():
                async with calling():
                    await interaction.response.defer(ephemeral=True)
            await _show(interaction, event, await receiving)
        except DeliveryError as why:
            log.warning("A command or press on Discord got no answer: %s", why)


async def _receive(event: Commanded | Pressed, inbox: Inbox) -> str | None:
    try:
        return await inbox.receive(event)
    except Exception as error:
        # Discord never repeats an interaction, so the person has to.
        log_failure("Storing a command or press from Discord", error)
        return _FAILED


async def _show(
    interaction: discord.Interaction, event: Commanded | Pressed, text: str | None
) -> None:
    async with calling():
        if not text and isinstance(event, Commanded):
            # The answer comes as an ordinary post, so "thinking…" has to go.
            await interaction.delete_original_response()
        for part in await asyncio.to_thread(render, Post(text)) if text else ():
            if interaction.response.is_done():
                await interaction.followup.send(part.content, ephemeral=True)
            else:
                await interaction.response.send_message(part.content, ephemeral=True)
