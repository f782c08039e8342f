"""Finding the place that an id, a `#name` or a link stands for."""

import re

import discord

from bridges.discord.client import Rest
from bridges.discord.errors import Code, ignoring
from bridges.discord.places import place_of
from core.ports.bridge import BadRequest, Closed, Place

_TARGET = re.compile(
    r"(?:<[#@]!?|https://[\w.]*discord\.com/channels/[@\w]+/)?([0-9]{1,20})(?:/[0-9]{1,20})?>?"
)


async def locate(rest: Rest, target: str) -> Place:
    match = _TARGET.fullmatch(target)
    if not (match or target.startswith("#")):
        raise BadRequest(f"{target!r} is not a Discord channel, thread or person, or its link")
    try:
        async with rest.calling() as client:
            return await (_by_id(client, int(match[1])) if match else _by_name(client, target[1:]))
    except (Closed, BadRequest) as why:
        raise BadRequest(f"the bot cannot write to {target} on Discord: {why}") from None


async def _by_id(client: discord.Client, id: int) -> Place:
    with ignoring(Code.UNKNOWN_CHANNEL):
        channel = await client.fetch_channel(id)
        if not isinstance(channel, discord.abc.Messageable):
            raise BadRequest("it takes no messages; name a post or channel inside it")
        return place_of(channel)
    return place_of(await client.create_dm(discord.Object(id)))


async def _by_name(client: discord.Client, name: str) -> Place:
    found = [
        channel
        async for guild in client.fetch_guilds(limit=None)
        for channel in await guild.fetch_channels()
        if isinstance(channel, discord.TextChannel) and channel.name.casefold() == name.casefold()
    ]
    if len(found) != 1:
        raise BadRequest("several have that name, so give its link" if found else "it sees none")
    return place_of(found[0])
