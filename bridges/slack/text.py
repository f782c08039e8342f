"""Text in the form that Slack stores, with its escapes and `<…>` tokens."""

import re
from collections.abc import Mapping

MENTION = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")

_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>|&(amp|lt|gt);")
_UNLABELLED = re.compile(r"<(?:#|!subteam\^)(\w+)\|?>")
_GROUP = re.compile(r"<!(?:subteam\^\w+|here|channel|everyone)(?:\|[^<>]*)?>")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">"}


def unnamed_ids(text: str) -> list[str]:
    """The ids that `as_typed` needs a name for. A person's label is only an outdated handle."""
    return [*MENTION.findall(text), *_UNLABELLED.findall(text)]


def group_mentions(text: str) -> list[str]:
    return _GROUP.findall(text)


def without_mention(text: str, user_id: str) -> str:
    mention = rf"<@{user_id}(?:\|[^<>]*)?>"
    return re.sub(rf"^\s*{mention}[:,]?|{mention}[ \xa0]?", "", text)


def as_typed(text: str, names: Mapping[str, str]) -> str:
    """Undo what Slack does to a message: escapes, wrapped links, and ids in place of names."""

    def undo(match: re.Match[str]) -> str:
        if match[3]:
            return _ENTITIES[match[3]]
        target, label = as_typed(match[1], {}), as_typed(match[2] or "", {})
        sigil, name = target[0], target[1:].removeprefix("subteam^")
        if sigil in "@#":
            return sigil + (names.get(name) or label or name)
        if sigil == "!":
            return label or f"@{names.get(name, name)}"
        return _link(target, label)

    return _TOKEN.sub(undo, text)


def _link(url: str, label: str) -> str:
    if url.startswith("tel:") or url in (f"http://{label}", f"mailto:{label}"):
        return label or url  # Slack made a link of a bare host, address or number
    if label.partition("…")[0] in url:
        return url  # no label, or the URL as Slack shortens it
    return f"{label} ({url})"
