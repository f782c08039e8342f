"""A `Post` as Chat messages: its text, then one card for folded sections, footer and buttons."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from bridges.attachments import has_words
from bridges.google_chat.dialects import CardHtml, MessageMarkdown
from bridges.google_chat.inbound import ACTION_PARAMETER
from bridges.markup import Block, Role, compose, pinged, split
from core.ports.bridge import Button, Post

MAX_BYTES = 31_000  # of 32,000: the thread's name and the like are added on sending
MAX_SECTIONS = 99  # each is a widget, as are the buttons; past 100 Google drops them unannounced
_LONGEST_FUNCTION = "x" * 320

_MARKDOWN, _HTML = MessageMarkdown(), CardHtml()


@dataclass(frozen=True, slots=True)
class CardSection:
    html: str
    folded_under: str | None = None  # its header, if it is collapsed


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    sections: tuple[CardSection, ...]
    notifies: bool
    buttons: tuple[Button, ...] = ()

    def message(self, function: str) -> dict[str, Any]:
        """Google's Message resource. `function` is what its buttons call."""
        # Unless it is named, the syntax is whichever the console has for this app.
        message: dict[str, Any] = {"text": self.text, "markupSyntax": "MARKUP_SYNTAX_MARKDOWN"}
        sections = [_section(section) for section in self.sections]
        if self.buttons:
            row = {"buttonList": {"buttons": [_button(each, function) for each in self.buttons]}}
            if not sections or "collapsible" in sections[-1]:
                sections.append({"widgets": []})
            sections[-1]["widgets"].append(row)
        if sections:
            message["cardsV2"] = [{"cardId": "checkback", "card": {"sections": sections}}]
        return message


def render(post: Post) -> list[Part]:
    """The post's parts. An app cannot upload files, so each file's `instead` text is sent."""
    files = [part for file in post.files for part in _words(Post(file.instead))]
    first, *rest = [*_words(post), *files] if has_words(post) else files
    return [replace(first, notifies=first.notifies or post.notify), *rest]


def _words(post: Post) -> list[Part]:
    def fits(blocks: Sequence[Block]) -> bool:
        # Any part may turn out to be the last, so each leaves room for the buttons.
        part = replace(_part(blocks), buttons=post.buttons)
        size = len(json.dumps(part.message(_LONGEST_FUNCTION), ensure_ascii=False).encode())
        return size <= MAX_BYTES and len(part.sections) <= MAX_SECTIONS

    *earlier, last = map(_part, split(compose(post), fits))
    return [*earlier, replace(last, buttons=post.buttons)]


def _part(blocks: Sequence[Block]) -> Part:
    body = [block for block in blocks if block.role is Role.BODY]
    return Part(
        _MARKDOWN.write(body),
        tuple(_sections([block for block in blocks if block.role is not Role.BODY])),
        notifies=bool(pinged(body)),
    )


def _sections(blocks: Sequence[Block]) -> Iterator[CardSection]:
    title = ""
    for role, run in groupby(blocks, lambda block: block.role):
        markup = _HTML.write(list(run)).replace("\n", "<br>")
        if role is Role.TITLE:
            title = markup
            continue
        if role is Role.FOLDED:
            yield CardSection(markup, folded_under=title)
        else:
            yield from map(CardSection, filter(None, [title, markup]))
        title = ""
    if title:  # a section needs a widget, so a title with nothing under it becomes one
        yield CardSection(title)


def _section(section: CardSection) -> dict[str, Any]:
    shown: dict[str, Any] = {"widgets": [{"textParagraph": {"text": section.html}}]}
    if section.folded_under is not None:
        shown |= {
            "header": section.folded_under,
            "collapsible": True,
            "uncollapsibleWidgetsCount": 0,
        }
    return shown


def _button(button: Button, function: str) -> dict[str, Any]:
    parameters = [{"key": ACTION_PARAMETER, "value": button.action}]
    return {
        "text": button.label.encode(errors="replace").decode(),
        "onClick": {"action": {"function": function, "parameters": parameters}},
    }
