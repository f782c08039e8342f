"""A `Post` as Slack messages."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from bridges.attachments import has_words
from bridges.markup import Block, Fence, Role, compose, split, utf16_length
from bridges.slack.dialects import Json, Mrkdwn, rich_text
from core.ports.bridge import Attachment, Button, Post

_MAX_TEXT = 3000  # of a section or of small print
_MAX_TEXT_BYTES = 4000  # `chat.update` refuses more
_MAX_BLOCKS = 50
_MAX_JSON = 12_000  # of all blocks; Slack's own limit is unpublished, and reported near 13,000
_MAX_TITLE = 150

_mrkdwn = Mrkdwn()


@dataclass(frozen=True, slots=True)
class Part:
    text: str  # what notifications and screen readers get
    blocks: tuple[Json, ...]
    file: Attachment | None = None  # the words are then posted only if it cannot be uploaded


def render(post: Post) -> list[Part]:
    files = [replace(_words(Post(file.instead))[0], file=file) for file in post.files]
    return [*_words(post), *files] if has_words(post) else files


def _words(post: Post) -> list[Part]:
    actions = [_actions(post.buttons)] if post.buttons else []

    def fits(blocks: Sequence[Block]) -> bool:
        text = _mrkdwn.write(blocks)
        if utf16_length(text) > _MAX_TEXT or len(text.encode()) > _MAX_TEXT_BYTES:
            return False
        laid_out = [*_lay_out(blocks), *actions]
        size = len(json.dumps(laid_out, ensure_ascii=False, separators=(",", ":")))
        return len(laid_out) <= _MAX_BLOCKS and size <= _MAX_JSON

    runs = split(compose(post), fits)
    return [
        Part(_mrkdwn.write(run), (*_lay_out(run), *(actions if run is runs[-1] else ())))
        for run in runs
    ]


def _lay_out(blocks: Sequence[Block]) -> Iterator[Json]:
    title: list[Block] = []
    for role, group in groupby(blocks, lambda block: block.role):
        run = list(group)
        if role is Role.TITLE:
            title = run
            continue
        heading = " ".join(block.text for block in title) or "Continued"
        if role is Role.FOLDED and _suits_mrkdwn(run) and utf16_length(heading) <= _MAX_TITLE:
            yield _folded(heading, run)
        elif role is Role.FOOTER and _suits_mrkdwn(run) and not title:
            yield {"type": "context", "elements": [_text(run)]}
        else:
            yield rich_text([*title, *run])
        title = []
    if title:
        yield rich_text(title)


def _suits_mrkdwn(blocks: Sequence[Block]) -> bool:
    """Whether mrkdwn can show the code intact. It cannot quote a fence or nest one in another."""
    return not any(isinstance(b, Fence) and (b.quoted or "```" in b.text) for b in blocks)


def _text(blocks: Sequence[Block]) -> Json:
    # Without `verbatim`, a bare "@here" would ping the channel.
    return {"type": "mrkdwn", "text": _mrkdwn.write(blocks), "verbatim": True}


def _folded(title: str, blocks: Sequence[Block]) -> Json:
    return {
        "type": "container",
        "title": {"type": "plain_text", "text": title},
        "is_collapsible": True,
        "default_collapsed": True,
        # Slack is reported to refuse rich text in here, although its reference allows it.
        "child_blocks": [{"type": "section", "text": _text(blocks)}],
    }


def _actions(buttons: Sequence[Button]) -> Json:
    return {
        "type": "actions",
        "elements": [
            {
                "type": "button",
                "text": {"type": "plain_text", "text": button.label, "emoji": False},
                "action_id": button.action,
            }
            for button in buttons
        ],
    }
