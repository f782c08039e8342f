"""A part without its buttons. They are all that Discord can refuse: it shows bad markup as text."""

from dataclasses import replace

from bridges.discord.render import Part


def without_buttons(part: Part) -> Part:
    return replace(part, buttons=())
