"""How much may happen in a conversation before a person has to speak again."""

from collections.abc import Iterable

from core import wording
from core.errors import OverLimit
from core.model import agents
from core.model.context import Context
from core.model.conversation import Conversation, Trouble
from core.model.people import OWNER_ID
from core.ports.bridge import Button
from storage.tables import Turn

LONGEST_EXTENSION = 86400.0
MOST_EXTRA_TURNS = 200
HOW_TO_GO_ON = "To go on, press Keep waiting or send a message."
KEEP_WAITING = "keep"  # the verb of the button's action


def capped_extension(now: float, until: float) -> float:
    return min(until, now + LONGEST_EXTENSION)


def is_extended(here: Conversation, turn: Turn) -> bool:
    """Whether a person's "keep checking until" lifts the limits for this turn."""
    return (turn.extended_until or 0) > here.now and here.row.extra_turns < MOST_EXTRA_TURNS


def check_ins_left(here: Conversation, turn: Turn) -> int:
    """The conversation's limit is on the cost of models, so the built-in agent is outside it."""
    rules = here.ctx.rules
    if is_extended(here, turn):
        return MOST_EXTRA_TURNS - here.row.extra_turns
    left = rules.check_in_max_chain - agents.participant(here, turn.agent_id).check_ins_used
    if not agents.has_model(here, turn.agent_id):
        return left
    return min(left, rules.check_in_max_room - here.row.check_ins_used)


def spend_check_in(here: Conversation, turn: Turn) -> None:
    if not is_extended(here, turn):
        agents.participant(here, turn.agent_id).check_ins_used += 1
        here.row.check_ins_used += agents.has_model(here, turn.agent_id)


def spend_turn(here: Conversation, turn: Turn) -> bool:
    """Count a turn that no person started. False if there is none left."""
    if is_extended(here, turn):
        here.row.extra_turns += 1
    elif turns_left(here):
        here.row.automatic_turns += 1
    else:
        return False
    return True


def notify(here: Conversation, turn: Turn, text: str, ping: Iterable[str]) -> None:
    button = Button("Keep waiting", f"{KEEP_WAITING}:{turn.id}")
    here.notice(text, ping=ping, buttons=[button], subject_id=turn.wait_id)


def check_in_limit(here: Conversation, agent_id: str) -> str:
    """The limit that was met, in words."""
    rules = here.ctx.rules
    if agents.participant(here, agent_id).check_ins_used >= rules.check_in_max_chain:
        return f"the limit of {wording.counted(rules.check_in_max_chain, 'check-in')} in a row"
    return f"this conversation's limit of {wording.counted(rules.check_in_max_room, 'check-in')}"


def turns_left(here: Conversation) -> int:
    return max(0, here.ctx.rules.continuation_limit - here.row.automatic_turns)


def turn_limit(here: Conversation) -> str:
    turns = wording.counted(here.ctx.rules.continuation_limit, "turn")
    return f"the limit of {turns} without a message from a person"


def reset(here: Conversation) -> None:
    with_button = Trouble.LIMIT, Trouble.LIMIT_AHEAD, Trouble.LIMIT_BEFORE_EXIT
    if any(trouble in with_button for trouble, _ in here.row.told):
        here.remove_buttons(lambda _, button: button.action.startswith(f"{KEEP_WAITING}:"))
    here.row.automatic_turns = here.row.extra_turns = here.row.check_ins_used = 0
    here.row.told = []
    for participant in here.tx.participants.of(here.id).values():
        participant.check_ins_used = 0


def require_below_wait_limit(here: Conversation, person_id: str, adding: int = 1) -> None:
    most, tx = here.ctx.rules.max_waits_per_person, here.tx
    if person_id == OWNER_ID:
        return
    if tx.waits.count_open_for(person_id) + tx.schedules.count_open_for(person_id) + adding > most:
        raise OverLimit(f"One person can have {most} waits and schedules open. Cancel one first.")


def require_size(ctx: Context, text: str) -> None:
    most = ctx.rules.max_message_chars
    if len(text) > most:
        raise OverLimit(f"A message can have {most:,} characters, and this has {len(text):,}.")
