"""Slack's rich text block. Unlike mrkdwn it is never parsed, so text and code show as they are."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from bridges.markup import Block, Code, Fence, Link, Moment, Ping, Prose, Span, Text
from bridges.slack.mrkdwn import date_format

Json = dict[str, Any]

_INDENT = "\N{EM SPACE}"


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
            element = {"type": "date", "timestamp": span.at, "format": date_format(span)}
            element["fallback"] = span.text
        case Ping():
            element = {"type": "user", "user_id": span.person}
        case _:
            element = {"type": "text", "text": span.text}
    styles = {style.name.lower() for style in span.styles}
    styles |= {"bold"} if bold else set()
    styles |= {"code"} if isinstance(span, Code) else set()
    return element | ({"style": dict.fromkeys(sorted(styles), True)} if styles else {})
