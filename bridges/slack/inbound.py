"""Slack's messages, commands and presses as the engine's events."""

import asyncio
import re
from collections.abc import Mapping
from functools import partial

from bridges.downloads import media_type_of
from bridges.slack.client import Client
from bridges.slack.people import People
from bridges.slack.places import is_direct, new_place, place_at
from bridges.slack.wire import Command, File, Message, Press
from core.ports.bridge import Commanded, DeliveryError, Inbox, Pressed, Reach, Said, Sender, Upload

_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>|&(amp|lt|gt);")
_MENTION = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">"}
_MAX_NAMES = 10  # looked up for one message
_TITLE_LENGTH = 60


def as_typed(text: str, names: Mapping[str, str]) -> str:
    """Undo what Slack does to a message: escapes, wrapped links, and ids in place of names."""

    def undo(match: re.Match[str]) -> str:
        if match[3]:
            return _ENTITIES[match[3]]
        target, label = as_typed(match[1], {}), as_typed(match[2] or "", {})
        sigil, name = target[0], target[1:]
        if sigil in "@#":
            return sigil + (names.get(name) or label or name)
        if sigil == "!":
            return label or f"@{name}"
        return _link(target, label)

    return _TOKEN.sub(undo, text)


def _link(url: str, label: str) -> str:
    if url.startswith("tel:") or url in (f"http://{label}", f"mailto:{label}"):
        return label or url  # Slack made a link of a bare host, address or number
    if label.partition("…")[0] in url:
        return url  # no label, or the URL as Slack shortens it
    return f"{label} ({url})"


class Translator:
    def __init__(self, client: Client, people: People, inbox: Inbox, bot_id: str) -> None:
        self._client = client
        self._people = people
        self._inbox = inbox
        self._bot_id = bot_id
        own = rf"<@{bot_id}(?:\|[^<>]*)?>"
        self._own_mention = re.compile(rf"^\s*{own}[:,]?|{own}[ \xa0]?")

    def reach(self, channel: str, message: Message) -> Reach | None:
        """None for what is no business of the bot's: Slack's notices, and talk outside threads."""
        if message.author in (None, self._bot_id):
            return None
        if is_direct(channel) or self._bot_id in _MENTION.findall(message.text):
            return Reach.ADDRESSED
        return Reach.IN_THREAD if message.root != message.ts else None

    async def said(self, channel: str, message: Message, reach: Reach) -> Said:
        words = self._own_mention.sub("", message.text)
        sender, text = await self._read(message.user or "", "", words)
        return Said(
            # A mention comes as two events with different ids, but with one `ts`.
            key=f"{channel}:{message.ts}",
            place=place_at(channel, message.root, _title(text)),
            sender=sender,
            text=text,
            reach=reach,
            uploads=tuple([await self._upload(file, sender) for file in message.files]),
            mentions_person=bool(_MENTION.search(words)),
            sent_at=float(message.ts),
        )

    async def commanded(self, command: Command) -> Commanded:
        sender, text = await self._read(command.user_id, command.user_name, command.text)
        place = new_place(command.channel_id, command.trigger_id, _title(text))
        key = f"command:{command.trigger_id}"
        return Commanded(key, place, sender, text, whole_channel=not place.direct)

    async def pressed(self, press: Press) -> Pressed:
        sender, _ = await self._read(press.user.id, press.user.username, "")
        (action,) = press.actions
        return Pressed(f"press:{sender.id}:{action.action_ts}", sender, action.action_id)

    async def _read(self, user_id: str, handle: str, text: str) -> tuple[Sender, str]:
        if not await self._inbox.admits(user_id):
            return Sender(user_id, handle or user_id), as_typed(text, {}).strip()
        mentioned = list(dict.fromkeys(_MENTION.findall(text)))[:_MAX_NAMES]
        sender, *others = await asyncio.gather(
            self._people.find(user_id, handle), *map(self._people.find, mentioned)
        )
        return sender, as_typed(text, {person.id: person.name for person in others}).strip()

    async def _upload(self, file: File, sender: Sender) -> Upload:
        if file.file_access == "check_file_info" and await self._inbox.admits(sender.id):
            try:
                file = await self._client.file(file.id)
            except DeliveryError as error:
                return Upload("file", media_type_of("", None), None, partial(_fail, error))
        return Upload(
            name=file.name or "file",
            media_type=media_type_of(file.name or "", file.mimetype),
            size=file.size,
            fetch=partial(self._client.fetch, file.url_private),
            voice=file.subtype == "slack_audio",
        )


async def _fail(error: DeliveryError) -> bytes:
    raise error


def _title(text: str) -> str:
    line = text.partition("\n")[0]
    return line if len(line) <= _TITLE_LENGTH else line[: _TITLE_LENGTH - 1] + "…"
