"""What differs between kinds of wait. A subclass registers itself under its `name`."""

from abc import ABC, abstractmethod
from typing import ClassVar

from core.model.conversation import Conversation
from storage.tables import Wait

_KINDS: dict[str, type["Kind"]] = {}


class Kind(ABC):
    name: ClassVar[str]  # as `Wait.kind` stores it
    headline: ClassVar[str]  # stands before the subject on the card
    wakes_agent: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        _KINDS[cls.name] = cls

    def __init__(self, here: Conversation, wait: Wait) -> None:
        self.here = here
        self.wait = wait

    @abstractmethod
    def come_due(self) -> None:
        """Its `due_at` has come."""

    @abstractmethod
    def check_now(self, why: str) -> None: ...

    @abstractmethod
    def snooze(self, seconds: float, why: str) -> str:
        """Returns what it did, in a sentence. Raises `Refused`."""

    @abstractmethod
    def timing(self) -> str:
        """The card's words for what happens next, while the wait is armed."""

    def _due_at(self) -> str:
        return self.here.moment(self.wait.due_at, self.wait.requester_id)


def kind_of(here: Conversation, wait: Wait) -> Kind:
    return _KINDS[wait.kind](here, wait)
