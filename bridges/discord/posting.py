"""Sending once, editing and deleting messages. A ref is `channel/message`."""

import hashlib
import io
from collections import deque
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial

import discord

from bridges.attachments import content_of
from bridges.discord.client import Client, Rest
from bridges.discord.errors import Code, ignoring
from bridges.discord.places import Address, open_thread, thread_name
from bridges.discord.plain import without_buttons, without_file
from bridges.discord.render import Part, thread_starter
from bridges.fallback import ContentRefused, with_fallback
from core.clock import Clock
from core.ports.bridge import Place, Sent

# Discord remembers a nonce for "a few minutes". Past this, history is asked as well.
_NONCE_SECONDS = 60
_NONCE_LENGTH = 25
_CLOCK_SKEW_SECONDS = 5
_NO_MESSAGE = 0


class Poster:
    def __init__(self, rest: Rest, clock: Clock) -> None:
        self._rest = rest
        self._clock = clock
        self._recent: deque[tuple[int, str]] = deque(maxlen=1000)  # message ids and their keys

    async def send(self, place: Place, part: Part, key: str, unsure_since: float | None) -> Sent:
        return await with_fallback(
            lambda form: self._send(place, form, key, unsure_since),
            part,
            without_file,
            without_buttons,
        )

    async def edit(self, ref: str, part: Part) -> None:
        if not part.file:
            await with_fallback(partial(self._edit, ref), part, without_buttons)

    async def delete(self, ref: str) -> None:
        await self._change(ref, lambda message: message.delete())

    async def _send(self, place: Place, part: Part, key: str, unsure_since: float | None) -> Sent:
        address = Address.parse(place.address)
        async with self._rest.calling() as client:
            channel = address.channel
            if address.command:
                channel = await self._open_for_command(client, channel, address.command, place)
            message = await self._post_once(client, channel, part, key, unsure_since)
        return Sent(f"{channel}/{message}", str(channel) if address.command else None)

    async def _edit(self, ref: str, part: Part) -> None:
        await self._change(
            ref,
            lambda message: message.edit(
                content=part.content, view=_view(part), allowed_mentions=_allowed(part)
            ),
        )

    async def _post_once(
        self, client: Client, channel: int, part: Part, key: str, unsure_since: float | None
    ) -> int:
        chat = client.get_partial_messageable(channel)
        if unsure_since is not None and abs(self._clock.now() - unsure_since) > _NONCE_SECONDS:
            found = await self._find(client, chat, part, key, unsure_since)
            if found:
                return found
        # Discord matches a nonce by author alone, so the channel is part of it.
        nonce = hashlib.sha256(f"{channel}/{key}".encode()).hexdigest()[:_NONCE_LENGTH]
        with ignoring(Code.UNKNOWN_MESSAGE):
            message = await _create(chat, part, nonce)
            self._recent.append((message.id, key))
            return message.id
        return _NO_MESSAGE  # an earlier try arrived, and somebody has deleted it

    async def _find(
        self, client: Client, chat: discord.PartialMessageable, part: Part, key: str, since: float
    ) -> int | None:
        """History shows no nonces, so a post is known by its author, its time and what it holds."""
        others = {id for id, its_key in self._recent if its_key != key}
        # Discord may change a file's name, so its size stands for it.
        holds = ("", [part.file.size]) if part.file else (part.content.strip(), [])
        wanted = client.me.id, holds, [button.action for button in part.buttons]
        after = datetime.fromtimestamp(since - _CLOCK_SKEW_SECONDS, UTC)
        with ignoring(Code.MISSING_ACCESS, Code.MISSING_PERMISSIONS):
            async for message in chat.history(after=after, limit=None):
                sizes = [file.size for file in message.attachments]
                shown = message.author.id, (message.content, sizes), _actions(message)
                if shown == wanted and message.id not in others:
                    self._recent.append((message.id, key))
                    return message.id
        return None

    async def _open_for_command(
        self, client: Client, channel: int, command: int, place: Place
    ) -> int:
        """Open a thread for a command.

        A command leaves no message to start one from, so the bot posts one.
        """
        name = thread_name(place.title)
        asked_at = discord.utils.snowflake_time(command).timestamp()
        starter = await self._post_once(
            client, channel, thread_starter(name, asked_at), str(command), asked_at
        )
        await open_thread(client, channel, starter, name)
        return starter

    async def _change(
        self, ref: str, change: Callable[[discord.PartialMessage], Awaitable[object]]
    ) -> None:
        channel, id = map(int, ref.split("/"))
        async with self._rest.calling() as client:
            message = client.get_partial_messageable(channel).get_partial_message(id)
            with ignoring(Code.UNKNOWN_MESSAGE):
                with ignoring(Code.THREAD_ARCHIVED):
                    await change(message)
                    return
                # Only a new post reopens a thread by itself.
                await client.http.edit_channel(channel, archived=False)
                await change(message)


async def _create(chat: discord.PartialMessageable, part: Part, nonce: str) -> discord.Message:
    silent = not (part.pings or part.notify)
    if not part.file:
        return await chat.send(
            part.content,
            nonce=nonce,
            view=_view(part),
            allowed_mentions=_allowed(part),
            silent=silent,
            suppress_embeds=True,
        )
    file = discord.File(io.BytesIO(await content_of(part.file)), part.file.name)
    with ignoring(Code.MISSING_PERMISSIONS):
        return await chat.send(file=file, nonce=nonce, silent=silent)
    raise ContentRefused("the bot lacks Attach Files in that Discord channel")


def _allowed(part: Part) -> discord.AllowedMentions:
    users = [discord.Object(id) for id in part.pings]
    return discord.AllowedMentions(everyone=False, roles=False, replied_user=False, users=users)


def _view(part: Part) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in part.buttons:
        view.add_item(discord.ui.Button(label=button.label, custom_id=button.action))
    view.stop()  # or the SDK would keep it for ever; presses are read from the interaction
    return view


def _actions(message: discord.Message) -> list[str | None]:
    rows = [row for row in message.components if isinstance(row, discord.ActionRow)]
    return [item.custom_id for row in rows for item in row.children]
