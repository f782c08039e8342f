"""Discord's Markdown."""

import re

from bridges.markup import Dialect, Link, Moment, Ping, Prose, Role, Style

_MARKS = {Style.BOLD: "**", Style.ITALIC: "*", Style.STRIKE: "~~"}
_SPECIAL = "\\*_~`|<[]"  # the backslash is first, so that no escape is escaped again
_OPENS_A_BLOCK = re.compile(r"^[^\S\n]*+(?:(?=[#>-])|\d++(?=\.[^\S\n]))", re.MULTILINE)
_INVISIBLE = "\N{ZERO WIDTH SPACE}"


class DiscordMarkdown(Dialect):
    def escape(self, text: str) -> str:
        for mark in _SPECIAL:
            text = text.replace(mark, f"\\{mark}")
        return _OPENS_A_BLOCK.sub(r"\g<0>\\", text)

    def emphasis(self, style: Style, markup: str) -> str:
        return f"{_MARKS[style]}{markup}{_MARKS[style]}"

    def code(self, text: str) -> str:
        if "`" not in text:
            return f"`{text}`"
        text = re.sub("`(?=`)", f"`{_INVISIBLE}", text)
        return f"``{' ' * text.startswith('`')}{text}{' ' * text.endswith('`')}``"

    def fence(self, text: str, language: str) -> str:
        # Any three backticks end a block, and there is no longer fence and no escape.
        text = re.sub("``(?=`)", f"``{_INVISIBLE}", text)
        return f"```{language}\n{text}\n```"

    def link(self, link: Link) -> str:
        if link.url.lower().startswith("mailto:"):
            address = link.url.partition(":")[2]
            return self.escape(link.text if address in link.text else f"{link.text} ({address})")
        # The angle brackets mark where the address ends, and turn off its preview.
        if link.bare:
            return f"<{link.url}>"
        url = link.url.replace("(", "%28").replace(")", "%29")
        return f"[{self.escape(link.text)}](<{url}>)"

    def ping(self, ping: Ping) -> str:
        return f"<@{ping.person}>"

    def moment(self, moment: Moment) -> str:
        """As much of the time as its label gives, in each reader's own zone."""
        style = "t" if moment.time_only else "f"
        return f"<t:{moment.at}:{style}>"

    def prose(self, block: Prose) -> str:
        markup = super().prose(block)
        return re.sub(r"(?m)^(?=.*\S)", "-# ", markup) if block.role is Role.FOOTER else markup
