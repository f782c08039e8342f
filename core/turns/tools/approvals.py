"""A model's command runs only if an operator allows it: now, for this wait, or by a pattern."""

import unicodedata
from collections.abc import Sequence
from functools import partial

from core import wording
from core.actions import allowances
from core.errors import NotAllowed
from core.model import asks, followers, people
from core.model.conversation import Conversation, Trouble
from core.model.views import iso
from core.parsing import shell
from core.parsing.durations import say_duration
from core.ports.remotes import Remote
from core.ports.runner import BUILT_IN, Agent
from core.turns.live import LiveTurn
from core.turns.tools.calls import Call
from storage.states import AskKind, AskStatus, Cause
from storage.tables import Ask, Turn

_MOST_PINGED = 3
_HOW_LONG = "Keep allowing covers every look of this wait."
_NOBODY_ANSWERED = (
    "It was not run: no operator answered. Do not ask for it again, and do not guess its result. "
    "Say in a line that you could not look. The wait goes on when an operator allows it."
)


async def require(
    call: Call, command: str, remote: Remote | None = None, *, in_a_shell: bool = False
) -> list[str]:
    """Raises `NotAllowed`. Returns the arguments to run with no shell, if a pattern allowed it."""
    live = call.live
    patterns, name = (remote.allow, remote.name) if remote else (call.agent.allow, None)
    if call.agent.backend == BUILT_IN:  # it runs what an operator has just typed, and nothing else
        if not await live.write(lambda _, turn: turn.operator and turn.cause == Cause.PERSON):
            raise NotAllowed("Only an operator can run commands, by typing them.")
    elif arguments := _by_pattern(live, patterns, command, in_a_shell=in_a_shell):
        return arguments
    elif why := await _refusal(live, command, call, is_command=True, remote=name):
        raise NotAllowed(why)
    return []


async def refusal_of_command(live: LiveTurn, agent: Agent, command: str) -> str | None:
    """For a runner's own shell. None once it is allowed, or else why not."""
    if _by_pattern(live, agent.allow, command, in_a_shell=True):
        return None
    return await _refusal(live, command, None, is_command=True)


async def refusal_of_access(live: LiveTurn, shown: str, remote: str | None = None) -> str | None:
    """The same for an edit, or a read outside the agent's folder."""
    return await _refusal(live, shown, None, is_command=False, remote=remote)


def _by_pattern(
    live: LiveTurn, patterns: Sequence[str], command: str, *, in_a_shell: bool
) -> list[str]:
    arguments = shell.allowed_arguments(command, patterns)
    if arguments is None or (in_a_shell and not shell.is_inert(command)):
        return []
    live.was_allowed = True
    return arguments


async def _refusal(
    live: LiveTurn, shown: str, call: Call | None, *, is_command: bool, remote: str | None = None
) -> str | None:
    request = allowances.request_for(shown, is_command=is_command, remote=remote)
    asked = await live.write(partial(_ask, shown, remote, request, call))
    if asked and asked.status == AskStatus.OPEN:
        waited = say_duration(live.ctx.rules.approval_timeout)
        [asked] = await live.wait_for_people(
            [asked.id], f"Not run: no operator answered within {waited}."
        )
    if asked and asked.status == AskStatus.LAPSED:
        return _NOBODY_ANSWERED if asked.request else f"It was not run. {asked.answer}"
    if asked and asked.answer == asks.REJECT:
        return "It was not run: an operator rejected it. Do not ask for it again."
    live.was_allowed = True
    return None


def _ask(
    shown: str, remote: str | None, request: str, call: Call | None, here: Conversation, turn: Turn
) -> Ask | None:
    """None if nobody has to be asked."""
    if here.ctx.rules.approvals == "auto" and turn.operator:
        return None
    if any(row.request == request for row in allowances.in_force(here, turn)):
        return None
    if earlier := (call and call.asked_before(here, turn)) or _unanswered(here, turn, request):
        return earlier[0]
    asker = wording.escape(people.name_of(here.tx, turn.requester_id))
    where = f" on **{wording.escape(remote)}**" if remote else ""
    timeout = here.ctx.rules.approval_timeout
    asked = asks.ask(
        here,
        AskKind.APPROVAL,
        turn.requester_id,
        f"May I run this{where} for {asker}?\n\n{wording.fenced(_visible(shown), 'sh')}",
        lasts=timeout,
        options=[asks.APPROVE, asks.REJECT, asks.KEEP_ALLOWING],
        ping=here.ping_once(Trouble.APPROVAL, *_who_must_act(here, turn)),
        label=f"For an operator, within {say_duration(timeout)}. {_HOW_LONG}",
        text=shown,
        turn_id=turn.id,
        call=call.identity if call else None,
    )
    asked.request = request
    expiry = iso(asked.expires_at)
    here.emit(
        "approval_required",
        turn_id=turn.id,
        ask_id=asked.id,
        command=shown,
        host=remote,
        expires_at=expiry,
    )
    return asked


def _unanswered(here: Conversation, turn: Turn, request: str) -> list[Ask]:
    """A look does not ask again for what an earlier one is still waiting to be allowed."""
    found = here.tx.asks.unanswered(here.id, request)
    return [
        asked
        for asked in found
        if asked.turn_id == turn.id or (turn.wait_id and _has_button_for(here, asked, turn.wait_id))
    ]


def _has_button_for(here: Conversation, asked: Ask, wait_id: str) -> bool:
    message = here.message(asked.message_number)
    return message is not None and any(wait_id in action for _, action in message.buttons)


def _who_must_act(here: Conversation, turn: Turn) -> list[str]:
    if operators := list(filter(here.is_operator, followers.to_ask(here, turn))):
        return operators
    platform = here.row.platform
    present = [person.id for person in here.members() if here.is_operator(person.id)]
    for operators in (present, here.ctx.access.known_operators(here.tx)):
        if reachable := [who for who in operators if people.platform_of(who) == platform]:
            # Nobody else can see a direct chat, but the page shows every conversation.
            return [people.OWNER_ID] if here.row.direct else reachable[:_MOST_PINGED]
    return [people.OWNER_ID]


def _visible(command: str) -> str:
    """Spell out the characters that could hide a part of the command or reorder it."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char)[0] == "C" and char not in "\n\t" else char
        for char in command
    )
