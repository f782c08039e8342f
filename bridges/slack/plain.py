"""Simpler forms of a part, for when Slack refuses its blocks."""

from dataclasses import replace

from bridges.slack.render import Part


def as_one_section(part: Part) -> Part:
    """The oldest kind of block, since Slack shows no `text` beside buttons."""
    text = {"type": "mrkdwn", "text": part.text, "verbatim": True}
    actions = (block for block in part.blocks if block["type"] == "actions")
    return replace(part, blocks=({"type": "section", "text": text}, *actions))


def without_blocks(part: Part) -> Part:
    return replace(part, blocks=())
