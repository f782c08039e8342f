"""A message's words as people read them: names for ids, and embeds and links spelled out."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

import discord

from bridges.quotes import lines, link

Names = Callable[[int], str | None]  # of a person, role or channel, by its id

_MARKUP = re.compile(
    r"```.+?```|``.+?``|`[^`]+`"  # code comes first, and stays as it is
    r"|<(?P<sign>@[!&]?|#)(?P<id>[0-9]{1,20})>"
    r"|<a?(?P<emoji>:\w+:)\d+>|<(?P<command>/[-\w ]+):\d+>"
    r"|<t:(?P<time>[0-9]{1,11})(?::\w)?>"
    r"|\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\])+)\]"
    r"\(<?(?P<address>https?://(?:[^\s<>()]|\([^\s()]*\))+)>?\)"
    r"|<(?P<bare>https?://[^\s<>]+)>",
    re.DOTALL,
)


def names_in(guild: discord.Guild | None) -> Names:
    """What the gateway has told of a server."""

    def name(id: int) -> str | None:
        found = guild and (guild.get_channel_or_thread(id) or guild.get_role(id))
        return found.name if found else None

    return name


def with_people(names: Names, message: discord.Message) -> Names:
    people = {user.id: user.display_name for user in message.mentions}
    return lambda id: people.get(id) or names(id)


def without_own_mention(message: discord.Message, bot: int) -> str:
    # Autocomplete offers the bot's role under the same name, and people pick either.
    role = message.guild and message.guild.self_role
    own_mention = f"<@!?{bot}>" + (f"|<@&{role.id}>" if role else "")
    return re.sub(rf"^(?:{own_mention})[,:]|(?:{own_mention}) ?", "", message.content)


def as_typed(text: str, names: Names) -> str:
    """Put back the names that Discord's message box turned into ids."""

    def plain(match: re.Match[str]) -> str:
        if match["id"] and (name := names(int(match["id"]))):
            return match["sign"][0] + name.removeprefix("@")
        if match["time"]:
            return f"{datetime.fromtimestamp(int(match['time']), UTC):%Y-%m-%d %H:%M} UTC"
        if match["label"]:
            return link(match["label"], match["address"])
        return match["emoji"] or match["command"] or match["bare"] or match[0]

    return _MARKUP.sub(plain, text).strip()


def spelled_out(message: discord.Message | discord.MessageSnapshot, names: Names, bot: int) -> str:
    """All that a message shows. A CI bot's is often an embed or components, with no content."""
    typed = without_own_mention(message, bot) if isinstance(message, discord.Message) else ""
    return lines(
        as_typed(typed or message.content, names),
        *(embed_text(embed, names) for embed in message.embeds),
        *(as_typed(text, names) for text in _component_texts(message.components)),
        *(f"[file: {file.filename}]" for file in message.attachments),
        f"[{what}]" if (what := unreadable_in(message)) else None,
    )


def embed_text(embed: discord.Embed, names: Names) -> str:
    text = lines(
        embed.author.name,
        link(embed.title or "", embed.url),
        embed.description,
        *(f"{field.name}: {field.value}" for field in embed.fields),
        embed.footer.text,
    )
    return as_typed(text, names)


def unreadable_in(message: discord.Message | discord.MessageSnapshot) -> str:
    if message.stickers:
        return "a sticker"
    return "a poll" if isinstance(message, discord.Message) and message.poll else ""


def _component_texts(components: Sequence[discord.Component]) -> Iterator[str]:
    for component in components:
        match component:
            case discord.TextDisplay():
                yield component.content
            case discord.Button() if component.url:
                yield link(component.label or "", component.url)
            case discord.SectionComponent():
                yield from _component_texts([*component.children, component.accessory])
            case discord.ActionRow() | discord.Container():
                yield from _component_texts(component.children)
