"""A Chat message as people read it, and whether Google would take it."""

import html
import json
import re

from markdown_it import MarkdownIt

from tests.support.chat import GROUP
from tests.support.google_chat_auth import ApiError

# It is not known that escapes or code disarm either form, so here both ping from anywhere.
_MENTION = re.compile(r"""<(users/\w+)>|<chat-user\s+data-user=["']?(users/\w+)["']?\s*/?>""")
_CARD_TAG = re.compile(r"</?(?:b|i|s|a|font|code|pre)(?: [^>]*)?>")
_commonmark = MarkdownIt("commonmark").enable(["strikethrough", "table"])


def sections(message):
    return [each for card in message.get("cardsV2", ()) for each in card["card"]["sections"]]


def buttons(message):
    widgets = (widget for section in sections(message) for widget in section["widgets"])
    return [button for each in widgets for button in each.get("buttonList", {}).get("buttons", ())]


def check(message):
    widgets = [section["widgets"] for section in sections(message)]
    rules = {
        "name its markup syntax": message.get("markupSyntax") == "MARKUP_SYNTAX_MARKDOWN",
        "have text or a card": message.get("text", "").strip() or widgets,
        "fit 32,000 bytes": len(json.dumps(message, ensure_ascii=False).encode()) <= 32_000,
        "have a widget in each section": all(widgets),
        "have 100 widgets at most": sum(map(len, widgets)) <= 100,
    }
    for rule, kept in rules.items():
        if not kept:
            raise ApiError(400, f"A message must {rule}.")


def mentioned(message):
    users = (old or new for old, new in _MENTION.findall(message.get("text", "")))
    return [GROUP if user == "users/all" else user for user in users]


def read(message, names):
    """The text and then the card. `names` has people's names by their ids."""
    text = _MENTION.sub(lambda tag: f"@{names.get(tag[1] or tag[2])}", message.get("text", ""))
    lines = []
    for token in _commonmark.parse(text):
        if token.type == "fence":
            lines.append(token.content.removesuffix("\n"))
        elif token.type == "inline":
            lines.append("".join(map(_inline, token.children)))
    for section in sections(message):
        paragraphs = (
            w["textParagraph"]["text"] for w in section["widgets"] if "textParagraph" in w
        )
        for markup in filter(None, [section.get("header"), *paragraphs]):
            lines.append(html.unescape(_CARD_TAG.sub("", markup).replace("<br>", "\n")))
    return "\n".join(lines)


def _inline(token):
    if token.type in ("text", "code_inline"):
        return token.content
    return {"hardbreak": "\n", "softbreak": " "}.get(token.type, "")
