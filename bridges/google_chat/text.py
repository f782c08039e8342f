"""The words of a message, with what Chat leaves out of its plain text."""

import html
import re
from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from bridges.google_chat.wire import Annotation, Attachment, Message
from bridges.quotes import lines, link

_KEPT = re.compile(
    r"(?P<marks>```|`)(?P<code>.+?)(?P=marks)"
    r"|<(?P<url>https?://[^\s<>|]+)\|(?P<label>[^<>]+)>"
    r"|\[(?P<markdown_label>[^\[\]]+)\]\((?P<markdown_url>https?://[^\s()]+)\)",
    re.DOTALL,
)
_NOT_IN_PLAIN_TEXT = re.compile(r"^/\S+|<users/\w+>|</?chat-user[^<>]*>")
_ANCHOR = re.compile(r"""<a\s+href=["']([^"']*)["'][^<>]*>(?!\1</a>)([^<]*)</a>""")
_TAG = re.compile(r"</?[a-z]+(?:\s[^<>]*)?>")
_CARD_WORDS = {"title", "subtitle", "header", "text", "content", "topLabel", "bottomLabel", "url"}


def typed(message: Message) -> str:
    """What a person wrote to the app, without the app's name."""
    plain = message.argument_text
    if plain is None:
        # `argumentText` is left out when nothing remains of the text once the app's name is gone.
        names_app = any(a.mentioned and a.mentioned.type == "BOT" for a in message.annotations)
        plain = "" if names_app else message.text
    return spelled_out(plain, message.formatted_text, message.annotations)


def spelled_out(plain: str, formatted: str, annotations: Sequence[Annotation]) -> str:
    """Copy link addresses and code marks into the plain text.

    The formatted text will not do by itself: it has ids for names, and marks that nobody typed.
    """
    pieces, copied, cursor, read = [], 0, 0, 0
    for match in _KEPT.finditer(formatted):
        # Skip past the words before the match, since the same words may occur inside it.
        for word in re.findall(r"\w+", _NOT_IN_PLAIN_TEXT.sub("", formatted[read : match.start()])):
            if (at := plain.find(word, cursor)) >= 0:
                cursor = at + len(word)
        read = match.end()
        bare, full = _both_forms(match)
        at = plain.find(bare, cursor)
        if 0 <= (whole := plain.find(match[0], cursor)) <= at:  # the marks were typed
            cursor = whole + len(match[0])
        elif at >= 0:
            pieces += [plain[copied:at], full]
            copied = cursor = at + len(bare)
    text = "".join([*pieces, plain[copied:]]).strip()
    chips = dict.fromkeys(each.link for each in annotations if each.link not in text)
    return " ".join([text, *(f"({address})" for address in chips)]).strip()


def shown(message: Message) -> str:
    """All that a reader of the message sees."""
    words = spelled_out(message.text, message.formatted_text, message.annotations)
    cards = [*_card_words(message.cards_v2), *_card_words(message.cards)]
    return lines(words, *cards, *listed(message.attachment))


def listed(files: Sequence[Attachment]) -> list[str]:
    return [f"(attached: {file.content_name})" for file in files]


def _both_forms(match: re.Match[str]) -> tuple[str, str]:
    """The match as it stands in the plain text, and as the agent should get it."""
    if match["code"]:
        return match["code"].strip() or match["code"], match[0]
    label, url = match["label"] or match["markdown_label"], match["url"] or match["markdown_url"]
    return label, label if url == f"http://{label}" else link(label, url)


def _card_words(node: JsonValue, field: str = "") -> Iterator[str]:
    match node:
        case str() if field == "url":
            yield node
        case str() if field in _CARD_WORDS:
            yield html.unescape(_TAG.sub("", _ANCHOR.sub(r"\2 (\1)", node.replace("<br>", "\n"))))
        case list():
            for item in node:
                yield from _card_words(item)
        case dict():
            for name, value in node.items():
                yield from _card_words(value, name)
