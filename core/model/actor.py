"""Who does something, and with whose rights."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from storage.tables import Job, Schedule, Turn, Wait


class ActorKind(Enum):
    PERSON = auto()
    AGENT = auto()
    PROGRAM = auto()  # a holder of the API token. Unlike a person, it resets no limit.


@dataclass(frozen=True, slots=True)
class Delegation:
    """An agent acting for a person. Whatever a turn sets going inherits that turn's."""

    agent_id: str
    requester_id: str
    operator: bool
    request_id: int | None = None  # the turn in which the person asked for it
    extended_until: float | None = None  # until then, the limits do not count its turns
    followers: list[str] | None = None

    @classmethod
    def of(cls, source: Turn | Wait | Job | Schedule) -> Self:
        request_id = None if isinstance(source, Schedule) else source.request_id
        until = None if isinstance(source, Job) else source.extended_until
        who = source.agent_id, source.requester_id, source.operator
        return cls(*who, request_id, until, source.followers)


@dataclass(frozen=True, slots=True)
class Approval:
    """What lets an agent's command run."""

    words: str  # such as "approved by Ada"
    approver_id: str | None = None
    arguments: tuple[str, ...] = ()  # if a pattern allowed it, these are run, and with no shell


@dataclass(frozen=True, slots=True)
class Actor:
    kind: ActorKind
    person_id: str  # the person, or whom the agent or the program acts for
    name: str
    operator: bool
    turn: Turn | None = None  # an agent's

    @classmethod
    def agent(cls, turn: Turn) -> Self:
        return cls(ActorKind.AGENT, turn.requester_id, "the agent", turn.operator, turn)

    @property
    def turn_id(self) -> int | None:
        return self.turn.id if self.turn else None

    def delegate(self, agent_id: str) -> Delegation:
        """Who is to do this actor's work: an agent does its own, and `agent_id` does the rest."""
        if self.turn:
            return Delegation.of(self.turn)
        return Delegation(agent_id, self.person_id, self.operator)
