"""Telegram's messages and presses as the engine's events."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial

from telegram import Bot, CallbackQuery, Message, MessageEntity, User

from bridges.downloads import download, media_type_of, too_large
from bridges.telegram.client import COMMANDS
from bridges.telegram.errors import translated
from bridges.telegram.places import place_of
from core.ports.bridge import MAX_FILE_BYTES, Commanded, Pressed, Reach, Said, Sender, Upload

_COMMAND = re.compile(r"/(?P<name>\w+)(?:@(?P<bot>\w+))?(?:\s+|\Z)", re.ASCII)
# The apps turn these marks into formatting, even the bars in "a || b || c".
_MARKS: dict[str, tuple[str, str]] = {
    MessageEntity.BOLD: ("**", "**"),
    MessageEntity.ITALIC: ("__", "__"),
    MessageEntity.STRIKETHROUGH: ("~~", "~~"),
    MessageEntity.SPOILER: ("||", "||"),
    MessageEntity.CODE: ("`", "`"),
    MessageEntity.BLOCKQUOTE: ("> ", "\n"),
    MessageEntity.EXPANDABLE_BLOCKQUOTE: ("> ", "\n"),
}
_OWN_MENTION = "\0"  # Telegram lets none into a message


def read_press(query: CallbackQuery) -> Pressed | None:
    if query.data is None:
        return None
    return Pressed(f"press:{query.id}", _sender(query.from_user), query.data)


def read_message(message: Message, me: User) -> Said | Commanded | None:
    author = message.from_user
    # With `sender_chat`, a channel or an anonymous administrator speaks under a shared account.
    if author is None or author.is_bot or message.sender_chat:
        return None
    named = _named(message)
    mentions_me = any(_is_me(entity, text, me) for entity, text in named)
    answered = _answered(message)
    said = Said(
        # Each bot numbers the messages of a private chat afresh.
        key=f"{me.id}:{message.chat_id}:{message.message_id}",
        place=place_of(message),
        sender=_sender(author),
        text=_as_typed(message, me),
        reach=Reach.ADDRESSED if mentions_me or answered == me else _usual_reach(message),
        uploads=_uploads(message),
        mentions_person=answered not in (None, me, author)
        or not all(_is_me(entity, text, me) for entity, text in named),
        sent_at=message.date.timestamp(),
    )
    if not (said.text or said.uploads or mentions_me):
        return None
    if message.forward_origin:
        # Someone else's words, which must not pass for the sender's own command.
        text = "\n".join(f"> {line}" for line in said.text.splitlines())
        return replace(said, text=text, reach=_usual_reach(message))
    command = _COMMAND.match(said.text)
    return _read_command(said, command, me) if command else said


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
    if said.uploads:
        return replace(said, text=f"/checkin {text}".strip(), reach=Reach.ADDRESSED)
    return Commanded(said.key, said.place, said.sender, text, sent_at=said.sent_at)


def _sender(user: User) -> Sender:
    return Sender(str(user.id), user.full_name)


def _usual_reach(message: Message) -> Reach:
    if message.chat.type == message.chat.PRIVATE:
        return Reach.ADDRESSED
    return Reach.IN_THREAD if message.chat.is_forum else Reach.OVERHEARD


def _answered(message: Message) -> User | None:
    """Whom the message replies to. In a topic, one that replies to nobody names its opening."""
    earlier = message.reply_to_message
    return earlier.from_user if earlier and not earlier.forum_topic_created else None


def _named(message: Message) -> list[tuple[MessageEntity, str]]:
    marked = message.parse_entities() | message.parse_caption_entities()
    kinds = (MessageEntity.MENTION, MessageEntity.TEXT_MENTION)
    return [(entity, text) for entity, text in marked.items() if entity.type in kinds]


def _is_me(entity: MessageEntity, text: str, me: User) -> bool:
    if entity.type == MessageEntity.MENTION:
        return text.lower() == me.name.lower()
    return entity.user == me


def _as_typed(message: Message, me: User) -> str:
    """The text with its formatting as the marks that were typed, and without the bot's name."""
    units = (message.text or message.caption or "").encode("utf-16-le", "replace")

    def between(start: int, end: int) -> str:
        return units[2 * start : 2 * end].decode("utf-16-le", "replace")

    marks: dict[int, str] = defaultdict(str, {0: "", len(units) // 2: ""})
    own_mentions = set()
    entities = message.entities or message.caption_entities
    for entity in sorted(entities, key=lambda entity: (entity.offset, -entity.length)):
        start, end = entity.offset, entity.offset + entity.length
        if _is_me(entity, between(start, end), me):
            own_mentions.add((start, end))
            before, after = "", ""
        else:
            before, after = _marks(entity)
        marks[start] += before
        marks[end] = after + marks[end]
    edges = sorted(marks)
    text = "".join(
        marks[start] + (_OWN_MENTION if (start, end) in own_mentions else between(start, end))
        for start, end in zip(edges, [*edges[1:], edges[-1]], strict=True)
    )
    return re.sub(rf"{_OWN_MENTION}[,:]?[ \xa0]?", "", text).strip()


def _marks(entity: MessageEntity) -> tuple[str, str]:
    match entity.type:
        case MessageEntity.PRE:
            return f"```{entity.language or ''}\n", "\n```"
        case MessageEntity.TEXT_LINK:
            return "[", f"]({entity.url})"
        case MessageEntity.TEXT_MENTION:
            return "@", ""
    return _MARKS.get(entity.type, ("", ""))


def _uploads(message: Message) -> tuple[Upload, ...]:
    """One at most: each picture of an album is a message of its own."""
    largest = max(message.photo, key=lambda size: size.width * size.height, default=None)
    # With the name to use where Telegram gives none.
    kinds = (
        (message.voice, "voice.ogg"),
        (largest, "photo.jpg"),
        (message.document, "file"),
        (message.audio, "audio.mp3"),
        (message.video or message.video_note, "video.mp4"),
    )
    for file, unnamed in kinds:
        if file:
            name = getattr(file, "file_name", None) or unnamed
            media_type = media_type_of(name, getattr(file, "mime_type", None))
            fetch = partial(_fetch, message.get_bot(), file.file_id, file.file_size)
            return (Upload(name, media_type, file.file_size, fetch, voice=file is message.voice),)
    return ()


async def _fetch(bot: Bot, file_id: str, size: int | None) -> bytes:
    if size and size > MAX_FILE_BYTES:
        raise too_large()
    with translated():
        file = await bot.get_file(file_id)
    return await download(file.file_path or "")
