"""Simpler forms of a part, for when Discord refuses it. Discord never refuses bad markup."""

from dataclasses import replace

from bridges.discord.render import Part


def without_file(part: Part) -> Part:
    return replace(part, file=None)


def without_buttons(part: Part) -> Part:
    return replace(part, buttons=())
