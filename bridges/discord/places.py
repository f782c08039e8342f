"""Discord's channels as the engine's places.

An address is the id of a thread, a direct chat or a channel. `CHANNEL/INTERACTION` stands for the
thread that a `/checkin` request in a channel has yet to open. A thread's `Place.channel` is its
parent, so that `/checkin` there reaches the waits of all its threads.
"""

from dataclasses import dataclass

import discord

from bridges.discord.errors import Code, ignoring
from core.ports.bridge import Place

_NAME_LENGTH = 48  # of the 100 UTF-16 units allowed, even if every character takes two

Channel = discord.abc.GuildChannel | discord.abc.PrivateChannel | discord.Thread


@dataclass(frozen=True, slots=True)
class Address:
    channel: int
    command: int | None = None  # the interaction whose thread is still to be opened

    @classmethod
    def parse(cls, text: str) -> "Address":
        return cls(*map(int, text.split("/")))

    def __str__(self) -> str:
        return f"{self.channel}/{self.command}" if self.command else str(self.channel)


def place_of(channel: Channel) -> Place:
    address = str(channel.id)
    if isinstance(channel, discord.Thread):
        return Place(address, str(channel.parent_id), title=channel.name)
    if isinstance(channel, discord.abc.GuildChannel):
        return Place(address, address, title=f"#{channel.name}")
    return Place(address, address, direct=True)


def thread_name(text: str) -> str:
    name = " ".join(text.split()) or "Check-in"
    return name if len(name) <= _NAME_LENGTH else name[:_NAME_LENGTH].rstrip() + "…"


async def open_thread(client: discord.Client, channel: int, message: int, name: str) -> Place:
    """The thread under a message. It takes the message's id, so opening it twice is harmless."""
    with ignoring(Code.THREAD_EXISTS):
        await client.http.start_thread_with_message(
            channel, message, name=name, auto_archive_duration=1440
        )
    return Place(str(message), str(channel), title=name)
