"""What the inbox has yet to get from each place. It outlives a call of `listen`."""

import asyncio
from weakref import WeakValueDictionary

from bridges.slack.wire import Message
from core.ports.bridge import Place


class Backlog:
    """Slack soon stops retrying, and history is read only where there is a conversation.

    So a message is kept here from when it is seen until it is stored.
    """

    def __init__(self) -> None:
        self.unread: set[str] = set()  # the addresses whose history may hold missed messages
        self._unstored: dict[str, tuple[Place, dict[str, Message]]] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @property
    def places(self) -> list[Place]:
        """Those that have unstored messages."""
        return [place for place, _ in self._unstored.values()]

    def lock(self, place: Place) -> asyncio.Lock:
        return self._locks.setdefault(place.address, asyncio.Lock())

    def add(self, place: Place, message: Message) -> None:
        _, messages = self._unstored.setdefault(place.address, (place, {}))
        messages.setdefault(message.ts, message)

    def replace(self, place: Place, message: Message) -> None:
        """Take an edit into a message that is not stored yet."""
        if self.holds(place, message):
            self._unstored[place.address][1][message.ts] = message

    def holds(self, place: Place, message: Message) -> bool:
        return any(other.ts == message.ts for other in self.unstored(place))

    def remove(self, place: Place, message: Message) -> None:
        _, messages = self._unstored.get(place.address, (place, {}))
        messages.pop(message.ts, None)
        if not messages:
            self._unstored.pop(place.address, None)

    def unstored(self, place: Place) -> list[Message]:
        """Oldest first."""
        _, messages = self._unstored.get(place.address, (place, {}))
        return sorted(messages.values(), key=lambda message: message.moment)

    def has_gap_before(self, place: Place, message: Message) -> bool:
        """Whether a cursor at this message could pass one that was not stored."""
        return place.address in self.unread or any(
            other.moment < message.moment for other in self.unstored(place)
        )
