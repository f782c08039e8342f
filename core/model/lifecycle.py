"""The guard that waits, turns, jobs and schedules share."""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import Generic, TypeVar

StatusT = TypeVar("StatusT", bound=StrEnum)


class IllegalTransition(Exception):
    """A bug in the caller. Its transaction is undone."""


class Lifecycle(Generic[StatusT]):
    def __init__(self, noun: str, transitions: Mapping[StatusT, Collection[StatusT]]) -> None:
        self._noun = noun
        self.transitions = transitions

    def require(self, old: StatusT, new: StatusT) -> None:
        if new not in self.transitions.get(old, ()):
            raise IllegalTransition(f"A {self._noun} cannot go from {old} to {new}.")
