"""Slack's messages, commands, presses and shortcuts as the engine's events."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial

from bridges.downloads import media_type_of
from bridges.slack.client import Client
from bridges.slack.directory import LOOKUP_SECONDS, MAX_NAMES, Directory
from bridges.slack.pastes import may_be_cut
from bridges.slack.places import is_direct, new_place, place_at
from bridges.slack.quotes import key_of, readable, shown_with, whole
from bridges.slack.senders import Senders
from bridges.slack.text import MENTION, as_typed, group_mentions, without_mention
from bridges.slack.wire import Command, File, Invitation, Message, Press, Shortcut
from core.ports.bridge import (
    Commanded,
    DeliveryError,
    Edited,
    Joined,
    Mentioned,
    Pressed,
    Quote,
    Reach,
    Relation,
    Said,
    Sender,
    Upload,
)

log = logging.getLogger(__name__)

SHORTCUT = "Keep an eye on this"
_TITLE_LENGTH = 60
_UNREADABLE_FILES = {  # by their mode
    "hidden_by_limit": "a file that the workspace's plan hides",
    "list": "a Slack list",
    "tombstone": "a deleted file",
}


class Translator:
    """A stranger's event is passed on too, but nothing in it is looked up."""

    def __init__(self, client: Client, directory: Directory, senders: Senders, bot_id: str) -> None:
        self._client = client
        self._directory = directory
        self._senders = senders
        self._bot_id = bot_id

    def reach(self, channel: str, message: Message) -> Reach | None:
        """None for what is no business of the bot's: Slack's notices, and talk outside threads."""
        if message.author in (None, self._bot_id):
            return None
        if is_direct(channel) or self._bot_id in MENTION.findall(message.text):
            return Reach.ADDRESSED
        return Reach.IN_THREAD if message.root != message.ts else None

    async def said(self, channel: str, message: Message, reach: Reach) -> Said:
        by_name = reach is Reach.ADDRESSED and not is_direct(channel)
        sender = await self._senders.find(message.user or "", message.author_team, by_name=by_name)
        words = without_mention(message.text, self._bot_id)
        text = as_typed(words, {}).strip()
        quotes: Sequence[Quote] = ()
        uploads: Sequence[Upload] = ()
        mentioned: tuple[Mentioned, ...] = ()
        if await self._senders.admitted(sender):
            text, quotes, uploads, mentioned = await asyncio.gather(
                self._typed(words, sender),
                self._quotes(channel, message),
                self._uploads(message),
                self._mentioned(words, sender),
            )
        return Said(
            key=key_of(channel, message.ts),
            place=place_at(channel, message.root, _title(text)),
            sender=sender,
            text=text,
            reach=reach,
            uploads=tuple(uploads),
            mentions_person=bool(MENTION.search(words)),
            sent_at=float(message.ts),
            quotes=tuple(quotes),
            is_piece=may_be_cut(message),
            mentioned=mentioned,
            unreadable=_unreadable(message),
        )

    async def edited(self, channel: str, message: Message) -> Edited:
        sender = await self._senders.find(message.user or "", message.author_team)
        text = await self._typed(without_mention(message.text, self._bot_id), sender)
        return Edited(key_of(channel, message.ts), place_at(channel, message.root), sender, text)

    async def shortcut(self, shortcut: Shortcut) -> Said:
        """As if the person had written the shortcut's name in the message's thread."""
        user, channel, message = shortcut.user, shortcut.channel_id, shortcut.message
        sender = await self._senders.find(user.id, user.team_id, user.username)
        quotes: Sequence[Quote] = ()
        uploads: Sequence[Upload] = ()
        if await self._senders.admitted(sender):
            quotes, uploads = await asyncio.gather(
                readable([whole(channel, message, Relation.FORWARDS)], self._directory),
                self._uploads(message),
            )
        return Said(
            key=f"shortcut:{sender.id}:{shortcut.action_ts}",
            place=place_at(channel, message.root, _title(quotes[0].text if quotes else "")),
            sender=sender,
            text=SHORTCUT,
            uploads=tuple(uploads),
            sent_at=float(shortcut.action_ts),
            quotes=tuple(quotes),
            unreadable=_unreadable(message),
        )

    async def commanded(self, command: Command) -> Commanded:
        sender = await self._senders.find(command.user_id, command.team_id, command.user_name)
        text, mentioned = await asyncio.gather(
            self._typed(command.text, sender), self._mentioned(command.text, sender)
        )
        place = new_place(command.channel_id, command.trigger_id, _title(text))
        key = f"command:{command.trigger_id}"
        return Commanded(
            key, place, sender, text, whole_channel=not place.direct, mentioned=mentioned
        )

    async def pressed(self, press: Press) -> Pressed:
        sender = await self._senders.find(press.user.id, press.user.team_id, press.user.username)
        (action,) = press.actions
        return Pressed(f"press:{sender.id}:{action.action_ts}", sender, action.action_id)

    async def joined(self, invitation: Invitation) -> Joined:
        key = f"joined:{invitation.channel}:{invitation.event_ts}"
        sender = await self._senders.find(invitation.inviter, None)
        return Joined(key, new_place(invitation.channel, invitation.event_ts), sender)

    async def _typed(self, text: str, sender: Sender) -> str:
        names = await self._directory.names_in(
            [text] if await self._senders.admitted(sender) else []
        )
        return as_typed(text, names).strip()

    async def _mentioned(self, text: str, sender: Sender) -> tuple[Mentioned, ...]:
        if not await self._senders.admitted(sender):
            return ()
        tokens = {found[1]: found[0] for found in MENTION.finditer(text)}
        ids = [each for each in tokens if each != self._bot_id][:MAX_NAMES]
        names, people = await asyncio.gather(
            self._directory.names_in([text]), asyncio.gather(*map(self._senders.mentioned, ids))
        )
        found = [*zip(map(tokens.__getitem__, ids), people, strict=True)]
        found += [(token, None) for token in group_mentions(text)]
        return tuple(Mentioned(as_typed(token, names), person) for token, person in found)

    async def _quotes(self, channel: str, message: Message) -> list[Quote]:
        quotes = shown_with(message)
        # A direct chat is one conversation, so there a thread is a reply to its first message.
        if is_direct(channel) and message.root != message.ts:
            try:
                async with asyncio.timeout(LOOKUP_SECONDS):
                    root = await self._client.root(channel, message.root)
                quotes.insert(0, whole(channel, root, Relation.REPLIES_TO))
            except (DeliveryError, TimeoutError) as error:
                log.warning("The message that a reply answers could not be read: %r", error)
        return await readable(quotes, self._directory)

    async def _uploads(self, message: Message) -> list[Upload]:
        files = (file for file in message.all_files if file.mode not in _UNREADABLE_FILES)
        return await asyncio.gather(*map(self._upload, files))

    async def _upload(self, file: File) -> Upload:
        if file.file_access == "check_file_info":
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


def _unreadable(message: Message) -> str:
    kinds = [_UNREADABLE_FILES.get(file.mode or "") for file in message.all_files]
    kinds += ["a call" for block in message.blocks if block.get("type") == "call"]
    return " and ".join(dict.fromkeys(filter(None, kinds)))


def _title(text: str) -> str:
    line = text.partition("\n")[0]
    return line if len(line) <= _TITLE_LENGTH else line[: _TITLE_LENGTH - 1] + "…"
