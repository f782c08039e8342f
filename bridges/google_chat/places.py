"""Addresses: `spaces/S/threads/T` is a thread, and `spaces/S` a chat that has no threads."""

from dataclasses import replace

from bridges.google_chat.wire import Space
from core.ports.bridge import Place

_NEW_THREAD = "/new-thread"


def place_in(space: Space, thread: str = "") -> Place:
    """Where a thread is needed and none is given, the first post opens one."""
    # Each message in a direct chat has a thread of its own, but together they are one conversation.
    address = (thread or space.name + _NEW_THREAD) if space.threaded else space.name
    return Place(address, space.name, space.direct, space.display_name)


def new_thread_for(command: str, place: Place) -> Place:
    """A thread that the first post will open. `command` is the name of a message in `place`."""
    return replace(place, address=f"{place.channel}{_NEW_THREAD}/{command.rpartition('/')[2]}")


def thread_of(place: Place) -> str | None:
    return place.address if "/threads/" in place.address else None


def opens_thread(place: Place) -> bool:
    return place.address.startswith(place.channel + _NEW_THREAD)
