"""What a message points to: the one that it replies to, its forward, and its embeds."""

import discord

from bridges.discord.text import Names, embed_text, spelled_out, with_people
from bridges.quotes import author, lines
from core.ports.bridge import Quote, Relation


def replied_to(message: discord.Message) -> discord.Message | None:
    earlier = message.reference and message.reference.resolved
    is_reply = message.type is discord.MessageType.reply
    return earlier if is_reply and isinstance(earlier, discord.Message) else None


def quote(relation: Relation, message: discord.Message, names: Names, bot: int) -> Quote:
    """Its text is empty if Discord withholds it, for want of the Message Content intent."""
    names = with_people(names, message)
    forwarded = [
        f"Forwarded: {spelled_out(each, names, bot)}" for each in message.message_snapshots
    ]
    return Quote(
        relation,
        author(message.author.display_name, is_bot=message.author.bot),
        lines(spelled_out(message, names, bot), *forwarded),
        str(message.id),
        message.created_at.timestamp(),
        message.edited_at.timestamp() if message.edited_at else None,
    )


def quotes_of(message: discord.Message, names: Names, bot: int) -> tuple[Quote, ...]:
    earlier = replied_to(message)
    quotes = [quote(Relation.REPLIES_TO, earlier, names, bot)] if earlier else []
    # Discord does not say who wrote a forwarded message.
    quotes += [
        Quote(
            Relation.FORWARDS,
            "",
            spelled_out(each, names, bot),
            sent_at=each.created_at.timestamp(),
        )
        for each in message.message_snapshots
    ]
    quotes += [Quote(Relation.EMBEDS, "", embed_text(embed, names)) for embed in message.embeds]
    return tuple(each for each in quotes if each.text)


def quoted_files(message: discord.Message) -> list[discord.Attachment]:
    earlier = replied_to(message)
    snapshots = (earlier or message).message_snapshots
    forwarded = [file for each in snapshots for file in each.attachments]
    return earlier.attachments + forwarded if earlier else forwarded
