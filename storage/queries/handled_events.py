from collections.abc import Sequence

from sqlmodel import col, delete

from storage.queries.base import Queries
from storage.tables import HandledEvent

_KEY = col(HandledEvent.key)


class HandledEvents(Queries):
    def has(self, key: str) -> bool:
        return self._tx.get(HandledEvent, key) is not None

    def add(self, key: str, at: float) -> None:
        """Note an event as handled. If two nodes both do, one fails and then finds it handled."""
        self._tx.add(HandledEvent(key=key, at=at))

    def expired(self, before: float, after: str | None) -> Sequence[str]:
        return self._expired(_KEY, col(HandledEvent.at) < before, after)

    def delete(self, keys: Sequence[str]) -> None:
        self._tx.session.exec(delete(HandledEvent).where(_KEY.in_(keys)))
