"""What a reply does, as a pure function of the facts. `docs/check-ins.md` has it as a table."""

from dataclasses import dataclass
from enum import Enum, auto

from core.parsing.replies import State


class Own(Enum):
    """What has become of the wait that woke the turn."""

    NONE = auto()  # a person or a job's exit woke it
    UNSETTLED = auto()  # a check-in that has no next look yet
    FOUND = auto()  # a watch, whose finding the turn is there to report
    REARMED = auto()
    CANCELLED = auto()  # by the agent, in this turn
    ENDED = auto()  # by somebody else, who has told the thread


class Next(Enum):
    """What is done about the wait."""

    NOTHING = auto()
    END = auto()
    HAND_OVER = auto()
    FALL_BACK = auto()
    PAUSE_FOR_ANSWER = auto()
    PAUSE_AT_LIMIT = auto()
    PAUSE_FOR_APPROVAL = auto()
    CONTINUE = auto()


@dataclass(frozen=True, slots=True)
class Facts:
    state: State | None = None
    promises: bool = False  # it says that it will be back, and no reminder accounts for that
    woken: bool = False  # by a check-in, a job or a watch
    bad_news: bool = False  # by a failure
    own: Own = Own.NONE
    armed: bool = False  # it has set a check-in
    followed_up: bool = False  # something else will bring the agent back to the same thing
    asked: bool = False  # it has left a question open in chat, whose answer will wake it
    steered: bool = False  # a person spoke into the turn, so `done` may be about their words
    reported: bool = False  # the news that woke it has pinged already
    stopped: bool = False  # a person has forbidden a fallback
    unanswered: bool = False  # it asked for an approval, which nobody gave
    ran_something: bool = False  # another command or job was allowed
    read_something: bool = False
    can_arm: bool = True
    check_ins_left: bool = True


@dataclass(frozen=True, slots=True)
class Outcome:
    next: Next = Next.NOTHING
    ping: bool = False
    promise_void: bool = False  # it promises what a stop forbids, and the thread must be told so


NEEDS_A_PERSON = (State.NEEDS_ANSWER, State.BLOCKED, State.FAILED)
_OVER = (State.DONE, State.FAILED)


def decide(facts: Facts) -> Outcome:
    if facts.unanswered and _goes_on_unseen(facts):
        return Outcome(Next.PAUSE_FOR_APPROVAL)  # the approval has pinged
    if facts.state == State.CONTINUING and not facts.stopped:
        return Outcome(Next.CONTINUE)
    if not facts.woken or facts.reported:
        return _after_a_request(facts)
    if facts.own in (Own.CANCELLED, Own.ENDED):
        return Outcome(ping=facts.own == Own.CANCELLED)
    if facts.own == Own.REARMED and facts.promises and facts.state in _OVER:
        # The agent has scheduled another look and says so, which outweighs its state line.
        return Outcome(ping=facts.state == State.FAILED)
    in_doubt = facts.steered and facts.own in (Own.UNSETTLED, Own.REARMED)
    if facts.state in (*NEEDS_A_PERSON, *_OVER) and not (in_doubt and facts.state in _OVER):
        return Outcome(_after_a_verdict(facts), ping=True)
    return _with_no_verdict(facts)


def _goes_on_unseen(facts: Facts) -> bool:
    """An agent that could not look cannot know that its wait is over, whatever it says."""
    if facts.stopped or not facts.can_arm:
        return False
    if facts.ran_something:  # then only a look that has given up needs the approval
        gave_up = facts.state in (None, State.WAITING, State.BLOCKED) and not facts.followed_up
        return facts.own == Own.UNSETTLED and gave_up
    is_done = facts.state == State.DONE
    if facts.woken:
        return facts.own in (Own.UNSETTLED, Own.REARMED) and not (is_done and facts.read_something)
    return facts.promises or facts.armed or not is_done


def _after_a_request(facts: Facts) -> Outcome:
    """No wait ends here: `done` is said of the request."""
    ping = facts.state in NEEDS_A_PERSON
    if not facts.promises or facts.state == State.NEEDS_ANSWER or facts.followed_up or facts.asked:
        return Outcome(ping=ping)
    if facts.stopped or not facts.can_arm:
        return Outcome(ping=ping, promise_void=facts.stopped)
    return Outcome(Next.FALL_BACK if facts.check_ins_left else Next.PAUSE_AT_LIMIT, ping)


def _after_a_verdict(facts: Facts) -> Next:
    if facts.own == Own.NONE or (facts.own == Own.REARMED and facts.state not in _OVER):
        return Next.NOTHING
    if facts.own == Own.UNSETTLED and facts.state == State.NEEDS_ANSWER:
        return Next.PAUSE_FOR_ANSWER if facts.check_ins_left else Next.PAUSE_AT_LIMIT
    return Next.END


def _with_no_verdict(facts: Facts) -> Outcome:
    if facts.own == Own.REARMED:
        return Outcome()
    if facts.followed_up:
        return Outcome(Next.NOTHING if facts.own == Own.NONE else Next.HAND_OVER)
    if facts.asked and facts.check_ins_left and not facts.stopped:  # the question has pinged
        steps = {Own.UNSETTLED: Next.PAUSE_FOR_ANSWER, Own.FOUND: Next.END}
        return Outcome(steps.get(facts.own, Next.NOTHING))
    # After an exit or a finding the work is over, unless the agent says that it is not.
    is_over = facts.own != Own.UNSETTLED and not (facts.promises and facts.can_arm)
    if is_over or facts.stopped:
        ending = Next.NOTHING if facts.own == Own.NONE else Next.END
        return Outcome(ending, ping=True, promise_void=facts.stopped and facts.promises)
    return Outcome(Next.FALL_BACK if facts.check_ins_left else Next.PAUSE_AT_LIMIT, facts.bad_news)
