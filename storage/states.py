"""The closed sets of values that columns hold. The database refuses any other."""

from dataclasses import dataclass
from enum import StrEnum, auto


class WaitStatus(StrEnum):
    ARMED = auto()
    QUEUED = auto()  # the turn that looks at it is in the queue
    LOOKING = auto()  # that turn is running
    PAUSED = auto()
    ENDED = auto()


class ScheduleStatus(StrEnum):
    ARMED = auto()
    PAUSED = auto()
    FIRED = auto()
    CANCELLED = auto()


class JobStatus(StrEnum):
    RUNNING = auto()
    UNREACHABLE = auto()  # no node runs on its host
    STOPPING = auto()
    ENDED = auto()


class TurnStatus(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()
    STEERED = auto()  # its words went into the running turn
    NOTED = auto()  # its words were meant for another person


class PauseReason(StrEnum):
    """Why a wait or a schedule stands still. It carries on when the cause is gone."""

    QUESTION = auto()  # its own look cannot go on without the answer
    SIDE_QUESTION = auto()  # it gives way to the answer, but only until its due time
    TURN_LIMIT = auto()
    CHECK_IN_LIMIT = auto()
    MODEL_OUTAGE = auto()  # it tries again at its due time
    MODEL_ERROR = auto()  # trying again would not help until somebody acts
    PLACE_CLOSED = auto()
    APPROVAL = auto()  # it cannot look until an operator allows its command
    BUDGET = auto()  # a daily budget is used up


QUESTIONS = (PauseReason.QUESTION, PauseReason.SIDE_QUESTION)


class EndReason(StrEnum):
    """Why a wait ended, or a schedule was cancelled."""

    DONE = auto()
    FAILED = auto()
    BLOCKED = auto()
    REPORTED = auto()  # what it found has been posted
    JOB_ENDED = auto()
    STOPPED = auto()
    CANCELLED_BY_AGENT = auto()
    REPLACED = auto()  # another wait, or scheduled work, follows the same thing
    AGENT_LEFT = auto()
    REQUESTER_REMOVED = auto()
    ARCHIVED = auto()
    DELETED = auto()
    UNRECORDED = auto()  # it ended under schema 0001, which kept only words


class JobEnd(StrEnum):
    EXITED = auto()
    KILLED = auto()  # somebody asked for it
    LOST = auto()


class Cause(StrEnum):
    """What a turn is for."""

    PERSON = auto()
    CHECK_IN = auto()
    JOB = auto()
    WATCH = auto()
    ESTIMATE = auto()  # a silent turn, which asks for the time that a fallback stands in for
    CONTINUING = auto()
    SCHEDULE = auto()
    HANDOFF = auto()
    NUDGE = auto()  # asks the agent of a long turn how it is doing


class MessageKind(StrEnum):
    PERSON = auto()
    REPLY = auto()
    STATUS = auto()  # a routine reply, which a later one makes stale
    REMINDER = auto()
    NOTICE = auto()
    CARD = auto()
    ASK = auto()
    PROGRESS = auto()


class AskKind(StrEnum):
    APPROVAL = auto()
    QUESTION = auto()
    COUNTDOWN = auto()
    ZONE = auto()
    WHEN = auto()


class AskStatus(StrEnum):
    OPEN = auto()
    ANSWERED = auto()
    LAPSED = auto()


class PingKind(StrEnum):
    """Why a ping comes later than its message."""

    HELD = auto()  # by the person's quiet hours
    AGAIN = auto()  # nobody has reacted
    SECOND_PERSON = auto()  # nobody has reacted to that either


@dataclass(frozen=True, slots=True)
class Stopped:
    """What people have said to stop checking on since a turn began. It may arm none of it."""

    everything: bool = False
    ids: tuple[str, ...] = ()  # of waits and jobs
    subjects: tuple[str, ...] = ()

    def __or__(self, other: "Stopped") -> "Stopped":
        everything = self.everything or other.everything
        return Stopped(everything, self.ids + other.ids, self.subjects + other.subjects)

    def __bool__(self) -> bool:
        return bool(self.everything or self.ids or self.subjects)
