"""How a pause is put to people and to programs."""

from storage.states import QUESTIONS, PauseReason, ScheduleStatus, WaitStatus

QUESTION_HOLDS_FOR = 900.0  # whoever has not answered by then may have gone to bed

_WORDS = {
    PauseReason.QUESTION: "paused until the question is answered",
    PauseReason.SIDE_QUESTION: "paused for the answer to a question",
    PauseReason.TURN_LIMIT: "paused at the limit of turns, until someone writes",
    PauseReason.CHECK_IN_LIMIT: "paused at the limit of check-ins, until someone writes",
    PauseReason.MODEL_OUTAGE: "paused while the model is failing",
    PauseReason.MODEL_ERROR: "paused by the model's error, until someone retries or writes",
    PauseReason.PLACE_CLOSED: "paused until Checkback can post there again",
    PauseReason.APPROVAL: "paused: Checkback cannot look until an operator presses Keep allowing",
    PauseReason.BUDGET: "paused at the daily budget, until the next day or until it is raised",
}


def explain(reason: PauseReason | None) -> str | None:
    return _WORDS[reason] if reason else None


def public_status(status: WaitStatus | ScheduleStatus, reason: PauseReason | None) -> str:
    """The API has two words for a pause, and programs rely on them."""
    if reason is None:
        return status.value
    return "put_off" if reason in QUESTIONS else "held"
