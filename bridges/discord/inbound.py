"""Discord's messages and interactions as the engine's events."""

import re
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, cast

import discord

from bridges.discord.places import Address, Channel, place_of, thread_name
from bridges.downloads import download, media_type_of
from core.ports.bridge import Commanded, Place, Pressed, Reach, Said, Sender, Upload

if TYPE_CHECKING:
    from discord.types.interactions import (
        ChatInputApplicationCommandInteractionData as CommandData,
    )

COMMAND = "checkin"

_TYPED = (discord.MessageType.default, discord.MessageType.reply)
_REFERENCE = re.compile(r"<(?P<sign>@[!&]?|#)(?P<id>\d+)>")
_EMOJI_OR_COMMAND = re.compile(r"<a?(:\w+:)\d+>|<(/[-\w ]+):\d+>")


def by_a_person(message: discord.Message) -> bool:
    """Pins, joins and new threads also arrive as messages, in a person's name."""
    return message.type in _TYPED and not message.author.bot and not message.webhook_id


def replied_to(message: discord.Message, bot: int) -> discord.Message | None:
    """The bot's own message that this one answers."""
    quoted = message.reference and message.reference.resolved
    return quoted if isinstance(quoted, discord.Message) and quoted.author.id == bot else None


def said(message: discord.Message, place: Place, bot: int) -> Said:
    # Autocomplete offers the bot's role under the same name, and people pick either.
    role = message.guild and message.guild.self_role
    own_mention = f"<@!?{bot}>" + (f"|<@&{role.id}>" if role else "")
    text, mentions = re.subn(rf"^(?:{own_mention})[,:]|(?:{own_mention}) ?", "", message.content)

    if mentions or place.direct or replied_to(message, bot):
        reach = Reach.ADDRESSED
    else:
        reach = Reach.IN_THREAD if place.address != place.channel else Reach.OVERHEARD

    names = {user.id: user.display_name for user in message.mentions}
    lines = [_as_typed(text, names, message.guild)]
    files = list(message.attachments)
    for forwarded in message.message_snapshots:
        # Quoted, because somebody else's words are no command of the sender's.
        lines += [f"> {line}" for line in forwarded.content.splitlines()]
        files += forwarded.attachments
    return Said(
        key=str(message.id),
        place=place,
        sender=_sender(message.author),
        text="\n".join(lines).strip(),
        reach=reach,
        uploads=tuple(_upload(file, message.flags.voice) for file in files),
        mentions_person=any(not user.bot for user in message.mentions),
        sent_at=message.created_at.timestamp(),
    )


def interacted(interaction: discord.Interaction) -> Commanded | Pressed | None:
    if interaction.type is discord.InteractionType.component and interaction.custom_id:
        return Pressed(str(interaction.id), _sender(interaction.user), interaction.custom_id)
    if interaction.type is discord.InteractionType.application_command and interaction.channel:
        data = cast("CommandData", interaction.data)
        if data["name"] == COMMAND:
            return _commanded(interaction, interaction.channel, data)
    return None


def _commanded(
    interaction: discord.Interaction, channel: Channel, data: "CommandData"
) -> Commanded:
    users = data.get("resolved", {}).get("users", {})
    names = {int(id): user.get("global_name") or user["username"] for id, user in users.items()}
    typed = " ".join(str(option.get("value", "")) for option in data.get("options", []))
    text, sender = _as_typed(typed, names, interaction.guild), _sender(interaction.user)

    # Where no thread can be opened, the channel itself is the conversation.
    whole_channel = (
        isinstance(channel, discord.TextChannel)
        and interaction.app_permissions.create_public_threads
    )
    place = place_of(channel)
    if whole_channel:
        address = Address(channel.id, command=interaction.id)
        place = Place(str(address), place.channel, title=thread_name(f"{sender.name}: {text}"))
    sent_at = interaction.created_at.timestamp()
    return Commanded(str(interaction.id), place, sender, text, whole_channel, sent_at)


def _sender(user: discord.User | discord.Member) -> Sender:
    return Sender(str(user.id), user.display_name)


def _as_typed(text: str, people: Mapping[int, str], guild: discord.Guild | None) -> str:
    """Put back the names that Discord's message box turned into ids."""

    def named(match: re.Match[str]) -> str:
        sign, id = match["sign"], int(match["id"])
        if sign in ("@", "@!"):
            return f"@{people[id]}" if id in people else match[0]
        found = guild and (guild.get_channel_or_thread(id) or guild.get_role(id))
        return sign[0] + found.name if found else match[0]

    return _REFERENCE.sub(named, _EMOJI_OR_COMMAND.sub(r"\1\2", text)).strip()


def _upload(file: discord.Attachment, voice: bool) -> Upload:
    return Upload(
        name=file.filename,
        media_type=media_type_of(file.filename, file.content_type),
        size=file.size,
        fetch=partial(download, file.url),
        voice=voice,
    )
