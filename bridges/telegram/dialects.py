"""Telegram's HTML."""

import html
import re

from bridges.markup import Dialect, Link, Moment, Ping, Style

_TAGS = {Style.BOLD: "b", Style.ITALIC: "i", Style.STRIKE: "s"}
# Telegram finds mentions in the text as it is shown, so one may run on into the next span.
_AT_SIGN = re.compile(r"(?<![A-Za-z0-9_])@(?=\w|$)")
# It drops a link to any other kind of address, such as one whose host has no dot.
_WEB_ADDRESS = re.compile(r"https?://[\w-]+(\.[\w-]+)+(:\d{1,5})?([/?#].*)?", re.IGNORECASE)
_LAST_MOMENT = 2**31 - 1


class TelegramHtml(Dialect):
    def escape(self, text: str) -> str:
        return _literal(_AT_SIGN.sub("@\N{WORD JOINER}", text))

    def emphasis(self, style: Style, markup: str) -> str:
        return f"<{_TAGS[style]}>{markup}</{_TAGS[style]}>"

    def code(self, text: str) -> str:
        return f"<code>{_literal(text)}</code>"

    def fence(self, text: str, language: str) -> str:
        if language:
            return f'<pre><code class="language-{language}">{_literal(text)}</code></pre>'
        return f"<pre>{_literal(text)}</pre>"

    def link(self, link: Link) -> str:
        if not _WEB_ADDRESS.fullmatch(link.url):
            address = link.url.removeprefix("mailto:")
            return self.escape(address if link.text == address else link.plain)
        label = _literal(link.text) if link.bare else self.escape(link.text)
        return f'<a href="{_attribute(link.url)}">{label}</a>'

    def ping(self, ping: Ping) -> str:
        return f'<a href="tg://user?id={_attribute(ping.person)}">{self.escape(ping.text)}</a>'

    def moment(self, moment: Moment) -> str:
        label = self.escape(moment.text)
        if moment.at > _LAST_MOMENT:
            return label
        form = "t" if moment.time_only else "wDt"
        return f'<tg-time unix="{moment.at}" format="{form}">{label}</tg-time>'

    def quote(self, markup: str) -> str:
        return f"<blockquote>{markup}</blockquote>"

    def folded(self, markup: str) -> str:
        # Quotations cannot nest.
        inner = re.sub(r"<(/?)blockquote>", r"<\1i>", markup)
        return f"<blockquote expandable>{inner}</blockquote>"


def _literal(text: str) -> str:
    return html.escape(text, quote=False)


def _attribute(text: str) -> str:
    return _literal(text).replace('"', "&quot;")
