"""Simpler forms of a part, for when Slack refuses its blocks."""

from dataclasses import replace

from bridges.slack.render import Part


def as_one_section(part: Part) -> Part:
    """Put the text in a plain section block, since Slack hides `text` when there are buttons."""
    text = {"type": "mrkdwn", "text": part.text, "verbatim": True}
    actions = (block for block in part.blocks if block["type"] == "actions")
    return replace(part, blocks=({"type": "section", "text": text}, *actions))


def without_blocks(part: Part) -> Part:
    return replace(part, blocks=())
