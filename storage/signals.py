"""Wake-ups that follow a commit, so that nothing has to poll."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

Topic = Literal[
    "timers",
    "probes",
    "queue",
    "turn",
    "jobs",
    "outbox",
    "reopen",  # a closed place is worth another try
    "events",
    "preferences",
    "budgets",  # one has changed, or has held something back
    "nodes",  # one has come or gone
    "outage",  # the database has begun to fail
    "missed",  # any signal may have been lost
]
Signal = tuple[Topic, str]


class Signals:
    """A signal is a hint to look at the database, never the news itself."""

    def __init__(self) -> None:
        self._listeners: defaultdict[Topic, list[Callable[[str], None]]] = defaultdict(list)

    def publish(self, signals: Iterable[Signal]) -> None:
        for topic, key in signals:
            for listener in self._listeners[topic]:
                listener(key)

    def rescan(self) -> None:
        """Make everything look again."""
        self.publish([("missed", ""), ("events", ""), ("preferences", "")])

    @contextmanager
    def calling(self, topic: Topic, listener: Callable[[str], None]) -> Iterator[None]:
        """Call `listener` with the key of each signal on this topic, while the block runs.

        Signals can be lost, so a listener that relies on their keys must also listen for "missed".
        """
        self._listeners[topic].append(listener)
        try:
            yield
        finally:
            self._listeners[topic].remove(listener)

    @contextmanager
    def watching(self, topic: Topic, key: str | None = None) -> Iterator[asyncio.Event]:
        """An event that each signal sets. Clear it before looking, so that none is missed."""
        signalled = asyncio.Event()
        with (
            self.calling(topic, lambda got: signalled.set() if key in (None, got) else None),
            self.calling("missed", lambda _: signalled.set()),
        ):
            yield signalled
