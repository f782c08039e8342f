"""Telegram's messages and presses as the engine's events."""

import re
from dataclasses import replace

from telegram import CallbackQuery, Message, User

from bridges.markup import utf16_length
from bridges.telegram.client import COMMANDS
from bridges.telegram.places import place_of
from bridges.telegram.quotes import key_of, quoted_uploads, quotes_of, replied_to
from bridges.telegram.text import as_typed, mentions
from bridges.telegram.uploads import unreadable_in, uploads_of
from core.ports.bridge import Commanded, Edited, Mentioned, Pressed, Reach, Said, Sender

_COMMAND = re.compile(r"/(?P<name>\w+)(?:@(?P<bot>\w+))?(?:\s+|\Z)", re.ASCII)
# The apps cut a paste at 4,096 characters, or at a break before that.
_SHORTEST_PIECE = 2048


def read_press(query: CallbackQuery) -> Pressed | None:
    if query.data is None:
        return None
    return Pressed(f"press:{query.id}", sender_of(query.from_user), query.data)


def read_message(message: Message, me: User) -> Said | Commanded | None:
    author = message.from_user
    # With `sender_chat`, a channel or an anonymous administrator speaks under a shared account.
    if author is None or author.is_bot or message.sender_chat:
        return None
    said = Said(
        key=key_of(message, me),
        place=place_of(message),
        sender=sender_of(author),
        text="",
        reach=_usual_reach(message),
        uploads=quoted_uploads(message),
        sent_at=message.date.timestamp(),
        quotes=quotes_of(message, me),
    )
    if message.forward_origin:
        # Someone else's words, which must not pass for the sender's own mention or command.
        return replace(said, is_piece=True)
    named = mentions(message, me)
    answered = earlier.from_user if (earlier := replied_to(message)) else None
    text, uploads = as_typed(message, me), uploads_of(message, message.get_bot())
    said = replace(
        said,
        text=text,
        reach=Reach.ADDRESSED if any(named) or answered == me else said.reach,
        uploads=uploads + said.uploads,
        mentions_person=answered not in (None, me, author) or not all(named),
        is_piece=bool(message.media_group_id)
        or utf16_length(message.text or "") >= _SHORTEST_PIECE,
        unreadable=unreadable_in(message),
        mentioned=_mentioned_by_id(message, me),
    )
    if not (text or uploads or said.unreadable or any(named)):
        return None
    command = _COMMAND.match(text)
    return _read_command(said, command, me) if command else said


def read_edit(message: Message, me: User) -> Edited | None:
    event = read_message(message, me)
    # A live location is edited at every step, and has no words.
    if event is None or not event.text:
        return None
    return Edited(event.key, event.place, event.sender, event.text)


def _read_command(said: Said, command: re.Match[str], me: User) -> Said | Commanded | None:
    name, bot, rest = command["name"].lower(), command["bot"], said.text[command.end() :]
    if bot and bot.lower() != (me.username or "").lower():
        return None
    # In a group, a bare /stop or /help is as likely to be meant for another bot.
    if not (bot or name == "checkin" or said.reach is Reach.ADDRESSED):
        return replace(said, reach=Reach.OVERHEARD)
    if name == "start":
        text = "help"
    elif name == "checkin":
        text = rest
    elif name in COMMANDS:
        text = f"{name} {rest}".strip()
    else:
        return replace(said, text=f"/{command['name']} {rest}".strip(), reach=Reach.ADDRESSED)
    if said.uploads or said.quotes or said.is_piece:  # which a `Commanded` cannot carry
        return replace(said, text=f"/checkin {text}".strip(), reach=Reach.ADDRESSED)
    return Commanded(
        said.key, said.place, said.sender, text, sent_at=said.sent_at, mentioned=said.mentioned
    )


def sender_of(user: User) -> Sender:
    return Sender(str(user.id), user.full_name, handle=user.username or "")


def mention_of(user: User, typed: str) -> Mentioned:
    return Mentioned(typed, None if user.is_bot else sender_of(user))


def _mentioned_by_id(message: Message, me: User) -> tuple[Mentioned, ...]:
    """The apps mention by id only somebody who has no username."""
    marked = message.parse_entities() | message.parse_caption_entities()
    return tuple(
        mention_of(entity.user, f"@{text}")
        for entity, text in marked.items()
        if entity.user and entity.user != me
    )


def _usual_reach(message: Message) -> Reach:
    if message.chat.type == message.chat.PRIVATE:
        return Reach.ADDRESSED
    return Reach.IN_THREAD if message.chat.is_forum else Reach.OVERHEARD
