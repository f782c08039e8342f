"""A part without what Discord can refuse. It shows bad markup as text."""

from dataclasses import replace

from bridges.discord.render import Part


def without_file(part: Part) -> Part:
    return replace(part, file=None)


def without_buttons(part: Part) -> Part:
    return replace(part, buttons=())
