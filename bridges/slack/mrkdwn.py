"""Slack's own markup, for notifications, small print and folded sections."""

import html
import re

from bridges.markup import Dialect, Link, Moment, Ping, Style

_MARKS = {Style.BOLD: "*", Style.ITALIC: "_", Style.STRIKE: "~"}
# mrkdwn has no escape for these, so one that would open a pair is set off invisibly.
_OPENER = re.compile(r"(?<!\w)[*_~](?=\S)|`")
_INVISIBLE = "\N{ZERO WIDTH SPACE}"


def date_format(moment: Moment) -> str:
    """With the day, unless the label is a time of day alone."""
    return "{time}" if re.match(r"\d\d?:\d\d", moment.text) else "{date_short_pretty} {time}"


def _entities(text: str) -> str:
    return html.escape(text, quote=False)


class Mrkdwn(Dialect):
    def escape(self, text: str) -> str:
        def defuse(mark: re.Match[str]) -> str:
            paired = text.find(mark[0], mark.end()) >= 0
            return f"{_INVISIBLE}{mark[0]}{_INVISIBLE}" if paired else mark[0]

        return _entities(_OPENER.sub(defuse, text))

    def emphasis(self, style: Style, markup: str) -> str:
        return f"{_MARKS[style]}{markup}{_MARKS[style]}"

    def code(self, text: str) -> str:
        return self.escape(text) if "`" in text else f"`{_entities(text)}`"

    def fence(self, text: str, language: str) -> str:
        return f"```\n{_entities(text)}\n```"

    def link(self, link: Link) -> str:
        url = _entities(link.url)
        return f"<{url}>" if link.bare else f"<{url}|{_entities(link.text)}>"

    def ping(self, ping: Ping) -> str:
        return f"<@{ping.person}>"

    def moment(self, moment: Moment) -> str:
        return f"<!date^{moment.at}^{date_format(moment)}|{_entities(moment.text)}>"
