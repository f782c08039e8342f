"""How a place in Slack is written down: `D1`, `C1/1712345678.000100` or `C1/new-…`."""

from dataclasses import dataclass
from typing import Self

from core.ports.bridge import Place

_UNOPENED = "new-"


def is_direct(channel: str) -> bool:
    return channel.startswith("D")


@dataclass(frozen=True, slots=True)
class Address:
    channel: str
    thread: str | None = None  # the root's `ts`; a direct chat or an unopened thread has none

    @classmethod
    def of(cls, place: Place) -> Self:
        channel, _, thread = place.address.partition("/")
        return cls(channel, thread if thread and not thread.startswith(_UNOPENED) else None)

    @property
    def unopened(self) -> bool:
        return self.thread is None and not is_direct(self.channel)


def place_at(channel: str, root: str, title: str = "") -> Place:
    """The thread under `root`. A direct chat is one place, whatever threads it has."""
    if is_direct(channel):
        return Place(channel, channel, direct=True)
    return Place(f"{channel}/{root}", channel, title=title)


def new_place(channel: str, unique: str, title: str = "") -> Place:
    """A thread that the first post will open."""
    return place_at(channel, _UNOPENED + unique, title)
