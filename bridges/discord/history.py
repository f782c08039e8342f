"""What others have said in a thread, read by REST alone."""

import re
from contextlib import suppress

import discord

from bridges.discord.client import Client
from bridges.discord.errors import translated
from bridges.discord.places import Address
from bridges.discord.quotes import quote
from bridges.discord.text import Names, names_in
from core.ports.bridge import BadRequest, Closed, Place, Quote, Relation

_SCANNED = 300  # messages at most, since most of a long thread may be the bot's own
_WRITTEN = (
    discord.MessageType.default,
    discord.MessageType.reply,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
)
_ROLE_OR_CHANNEL = re.compile(r"<(@&|#)\d+>")


async def read_history(
    client: Client, place: Place, after: float | None, most: int
) -> list[Quote] | None:
    address = Address.parse(place.address)
    if address.command:  # its thread is still to be opened
        return []
    in_thread = place.address != place.channel
    root = await _root(client, address.channel, int(place.channel)) if in_thread else None
    messages = await _latest(client, address.channel, after, most)
    if root and _by_others(root, client) and root not in messages and _is_news(root, after):
        messages.insert(0, root)

    def quoted(names: Names) -> list[Quote]:
        return [quote(Relation.FOLLOWS, message, names, client.me.id) for message in messages]

    quotes = quoted(names_in(None))
    if not all(each.text for each in quotes):  # the Message Content intent is off
        return None
    if any(_ROLE_OR_CHANNEL.search(each.text) for each in quotes):
        return quoted(await _server_names(client, address.channel))
    return quotes


def _is_news(root: discord.Message, after: float | None) -> bool:
    return after is None or (root.edited_at is not None and root.edited_at.timestamp() > after)


def _by_others(message: discord.Message, client: Client) -> bool:
    return message.type in _WRITTEN and message.author.id != client.me.id


async def _latest(
    client: Client, channel: int, after: float | None, most: int
) -> list[discord.Message]:
    found: list[discord.Message] = []
    async for message in client.get_partial_messageable(channel).history(limit=_SCANNED):
        if len(found) == most or message.created_at.timestamp() <= (after or 0):
            break
        if _by_others(message, client):
            found.append(message)
    return found[::-1]


async def _root(client: Client, thread: int, parent: int) -> discord.Message | None:
    """The thread's first message, which has the thread's id.

    A forum keeps it inside the thread, and a text channel keeps it in the channel.
    """
    for channel in (thread, parent):
        with suppress(BadRequest, Closed), translated():
            return await client.get_partial_messageable(channel).fetch_message(thread)
    return None


async def _server_names(client: Client, channel_id: int) -> Names:
    channel = await client.fetch_channel(channel_id)
    if not isinstance(channel, discord.Thread | discord.abc.GuildChannel):
        return names_in(None)
    guild = await client.fetch_guild(channel.guild.id)
    roles = {role.id: role.name for role in guild.roles}
    return (roles | {each.id: each.name for each in await guild.fetch_channels()}).get
