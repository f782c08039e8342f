"""Slack's two spellings.

Rich text is never parsed, so text and code show as they are. Notifications, small print and folded
sections take mrkdwn instead.
"""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from bridges.markup import Block, Code, Dialect, Fence, Link, Moment, Ping, Prose, Span, Style, Text

Json = dict[str, Any]

_INDENT = "\N{EM SPACE}"
_MARKS = {Style.BOLD: "*", Style.ITALIC: "_", Style.STRIKE: "~"}
# mrkdwn has no escape for these, so one that would open a pair is set off invisibly.
_OPENER = re.compile(r"(?<!\w)[*_~](?=\S)|`")
_INVISIBLE = "\N{ZERO WIDTH SPACE}"


def _date_format(moment: Moment) -> str:
    return "{time}" if moment.time_only else "{date_short_pretty} {time}"


def _entities(text: str) -> str:
    return html.escape(text, quote=False)


class Mrkdwn(Dialect):
    def escape(self, text: str) -> str:
        def defuse(mark: re.Match[str]) -> str:
            closer = text.find(mark[0], mark.end())
            paired = closer >= 0 and text.find("\n", mark.end(), closer) < 0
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
        return f"<!date^{moment.at}^{_date_format(moment)}|{_entities(moment.text)}>"


def rich_text(blocks: Sequence[Block]) -> Json:
    elements: list[Json] = []
    for (is_code, quoted), run in groupby(blocks, lambda b: (isinstance(b, Fence), b.quoted)):
        if is_code:
            code = ([_element(Text(fence.text))] for fence in run)
            elements += [{"type": "rich_text_preformatted", "elements": each} for each in code]
        else:
            paragraphs = [block for block in run if isinstance(block, Prose)]
            kind = "rich_text_quote" if quoted else "rich_text_section"
            elements.append({"type": kind, "elements": list(_inline(paragraphs))})
    return {"type": "rich_text", "elements": elements}


def _inline(paragraphs: Sequence[Prose]) -> Iterator[Json]:
    for number, prose in enumerate(paragraphs):
        gap = "" if number == 0 else "\n" if prose.tight else "\n\n"
        if lead := gap + _INDENT * prose.depth + (f"{prose.marker} " if prose.marker else ""):
            yield _element(Text(lead))
        for span in prose.spans:
            yield _element(span, bold=bool(prose.heading))


def _element(span: Span, bold: bool = False) -> Json:
    element: Json
    match span:
        case Link():
            element = {"type": "link", "url": span.url} | ({} if span.bare else {"text": span.text})
        case Moment():
            element = {"type": "date", "timestamp": span.at, "format": _date_format(span)}
            element["fallback"] = span.text
        case Ping():
            element = {"type": "user", "user_id": span.person}
        case _:
            element = {"type": "text", "text": span.text}
    styles = {style.name.lower() for style in span.styles}
    styles |= {"bold"} if bold else set()
    styles |= {"code"} if isinstance(span, Code) else set()
    return element | ({"style": dict.fromkeys(sorted(styles), True)} if styles else {})
