"""Discord's messages and interactions as the engine's events."""

import re
from functools import partial
from typing import TYPE_CHECKING, cast

import discord

from bridges.discord.places import Address, Channel, place_of, thread_name
from bridges.discord.quotes import quoted_files, quotes_of, replied_to
from bridges.discord.text import (
    Names,
    as_typed,
    names_in,
    unreadable_in,
    with_people,
    without_own_mention,
)
from bridges.downloads import download, media_type_of
from core.ports.bridge import (
    Commanded,
    Joined,
    Mentioned,
    Place,
    Pressed,
    Reach,
    Said,
    Sender,
    Upload,
)

if TYPE_CHECKING:
    from discord.types.interactions import ChatInputApplicationCommandInteractionData as CommandData

COMMAND = "checkin"

_TYPED = (discord.MessageType.default, discord.MessageType.reply)


def by_a_person(message: discord.Message) -> bool:
    """Pins, joins and new threads also arrive as messages, in a person's name."""
    return message.type in _TYPED and not message.author.bot and not message.webhook_id


def answered_post(message: discord.Message, bot: int) -> discord.Message | None:
    """The bot's own message that this one answers."""
    earlier = replied_to(message)
    return earlier if earlier and earlier.author.id == bot else None


def _is_to_a_person(message: discord.Message) -> bool:
    """A reply whose ping is switched off does not list its addressee among the mentions."""
    earlier = replied_to(message)
    answered = [earlier.author] if earlier and earlier.author != message.author else []
    return any(not user.bot for user in (*message.mentions, *answered))


def said(message: discord.Message, place: Place, bot: int) -> Said:
    text = without_own_mention(message, bot)
    if text != message.content or place.direct or answered_post(message, bot):
        reach = Reach.ADDRESSED
    else:
        reach = Reach.IN_THREAD if place.address != place.channel else Reach.OVERHEARD

    names = names_in(message.guild)
    uploads = [_upload(file, message.flags.voice) for file in message.attachments]
    # A voice note counts as the sender's own words, and these are somebody else's.
    uploads += [_upload(file, voice=False) for file in quoted_files(message)]
    return Said(
        key=str(message.id),
        place=place,
        sender=_sender(message.author),
        text=as_typed(text, with_people(names, message)),
        reach=reach,
        uploads=tuple(uploads),
        mentions_person=_is_to_a_person(message),
        sent_at=message.created_at.timestamp(),
        quotes=quotes_of(message, names, bot),
        is_piece=bool(message.message_snapshots),
        unreadable=unreadable_in(message),
        mentioned=_mentioned(
            text,
            with_people(names, message),
            {user.id: None if user.bot else _sender(user) for user in message.mentions},
        ),
    )


def joined(guild: discord.Guild) -> Joined | None:
    """Only the audit log tells who added a bot, so the server's owner stands for them."""
    for channel in filter(None, (guild.system_channel, *guild.text_channels)):
        if channel.permissions_for(guild.me).send_messages:
            owner = Sender(str(guild.owner_id), f"the owner of {guild.name}")
            return Joined(f"joined:{guild.id}:{guild.me.joined_at}", place_of(channel), owner)
    return None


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
    people = {int(id): user.get("global_name") or user["username"] for id, user in users.items()}
    typed = " ".join(str(option.get("value", "")) for option in data.get("options", []))
    names, sender = names_in(interaction.guild), _sender(interaction.user)
    text = as_typed(typed, lambda id: people.get(id) or names(id))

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
    bots = {int(id) for id, user in users.items() if user.get("bot")}
    # Discord need not resolve the users in a string option, and their ids are enough to ping them.
    senders: dict[int, Sender | None] = {
        id: None if id in bots else Sender(str(id), people.get(id, ""))
        for id in map(int, re.findall(r"<@!?([0-9]{1,20})>", typed))
    }
    mentioned = _mentioned(typed, lambda id: people.get(id) or names(id), senders)
    return Commanded(
        str(interaction.id),
        place,
        sender,
        text,
        whole_channel,
        sent_at,
        mentioned,
        may_hide_threads=True,
    )


def _mentioned(text: str, names: Names, users: dict[int, Sender | None]) -> tuple[Mentioned, ...]:
    """The mentions in the text itself. Discord also lists the author of a message replied to."""
    return tuple(
        Mentioned(as_typed(found[0], names), None if found[1] == "&" else users[int(found[2])])
        for found in re.finditer(r"<@([!&]?)([0-9]{1,20})>", text)
        if found[1] == "&" or int(found[2]) in users
    )


def _sender(user: discord.User | discord.Member) -> Sender:
    return Sender(str(user.id), user.display_name)


def _upload(file: discord.Attachment, voice: bool) -> Upload:
    return Upload(
        name=file.filename,
        media_type=media_type_of(file.filename, file.content_type),
        size=file.size,
        fetch=partial(download, file.url),
        voice=voice,
    )
