"""A model's command runs only if an operator allows it: now, for this wait, or by a pattern."""

import unicodedata
from collections.abc import Sequence
from functools import partial

from core import wording
from core.actions import allowances
from core.errors import NotAllowed
from core.model import asks, audit, followers, people
from core.model.actor import Actor, Approval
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
_KEPT = "approved for the whole wait"
_BY_PATTERN = "allowed by a pattern in agents.toml"
_HOW_LONG = "Keep allowing covers every look of this wait."
_NOBODY_ANSWERED = (
    "It was not run: no operator answered. Do not ask for it again, and do not guess its result. "
    "Say in a line that you could not look. The wait goes on when an operator allows it."
)


async def require(
    call: Call, command: str, remote: Remote | None = None, *, in_a_shell: bool = False
) -> Approval:
    """Get approval for a command, or raise `NotAllowed`.

    The caller writes the approval to the audit trail, together with what it allowed.
    """
    live = call.live
    patterns, name = (remote.allow, remote.name) if remote else (call.agent.allow, None)
    if call.agent.backend == BUILT_IN:
        return await live.write(_as_typed)
    by_pattern = _by_pattern(live, patterns, command, in_a_shell=in_a_shell)
    verdict = by_pattern or await _verdict(live, command, call, is_command=True, remote=name)
    if isinstance(verdict, str):
        raise NotAllowed(verdict)
    return verdict


async def require_for_server(call: Call, shown: str, *, is_named_by_allow: bool) -> Approval:
    """Get approval for a call of an MCP server's tool, or raise `NotAllowed`."""
    if is_named_by_allow:
        call.live.was_allowed = True
        return Approval(_BY_PATTERN)
    verdict = await _verdict(call.live, shown, call, is_command=False)
    if isinstance(verdict, str):
        raise NotAllowed(verdict)
    return verdict


async def refusal_of_command(live: LiveTurn, agent: Agent, command: str) -> str | None:
    """Why a runner's own shell may not run this command, or None once it is allowed."""
    by_pattern = _by_pattern(live, agent.allow, command, in_a_shell=True)
    verdict = by_pattern or await _verdict(live, command, None, is_command=True)
    return await _refusal(live, verdict, "run", command)


async def refusal_of_access(live: LiveTurn, shown: str, remote: str | None = None) -> str | None:
    """Why an edit, or a read outside the agent's folder, is refused. None once it is allowed."""
    verdict = await _verdict(live, shown, None, is_command=False, remote=remote)
    return await _refusal(live, verdict, "access", audit.on_host(shown, remote))


async def _refusal(live: LiveTurn, verdict: Approval | str, action: str, detail: str) -> str | None:
    """Pass on a refusal, or audit an approval before the runner goes ahead and acts on it."""
    if isinstance(verdict, str):
        return verdict
    await live.write(
        lambda here, turn: audit.record(here, Actor.agent(turn), action, detail, approval=verdict)
    )
    return None


def _as_typed(here: Conversation, turn: Turn) -> Approval:
    """The built-in agent runs what an operator has just typed, and nothing else."""
    if not (turn.operator and turn.cause == Cause.PERSON):
        raise NotAllowed("Only an operator can run commands, by typing them.")
    return _by_person(here, "typed", turn.requester_id)


def _by_person(here: Conversation, how: str, person_id: str | None) -> Approval:
    name = people.name_of(here.tx, person_id) if person_id else "an operator"
    return Approval(f"{how} by {name}", person_id)


def _by_pattern(
    live: LiveTurn, patterns: Sequence[str], command: str, *, in_a_shell: bool
) -> Approval | None:
    arguments = shell.allowed_arguments(command, patterns)
    if arguments is None or (in_a_shell and not shell.is_inert(command)):
        return None
    live.was_allowed = True
    return Approval(_BY_PATTERN, arguments=tuple(arguments))


async def _verdict(
    live: LiveTurn, shown: str, call: Call | None, *, is_command: bool, remote: str | None = None
) -> Approval | str:
    """The approval of a request, or why it is refused. This may wait for an operator."""
    if live.in_terminal:
        return Approval("allowed by the agent's own terminal")
    request = allowances.request_for(shown, is_command=is_command, remote=remote)
    asked = await live.write(partial(_ask, shown, remote, request, call))
    if isinstance(asked, Approval):
        live.was_allowed = True
        return asked
    if asked.status == AskStatus.OPEN:
        waited = say_duration(live.ctx.rules.approval_timeout)
        [asked] = await live.wait_for_people(
            [asked.id], f"Not run: no operator answered within {waited}."
        )
    if asked.status == AskStatus.LAPSED:
        return _NOBODY_ANSWERED if asked.request else f"It was not run. {asked.answer}"
    if asked.answer == asks.REJECT:
        return "It was not run: an operator rejected it. Do not ask for it again."
    live.was_allowed = True
    how, by = _KEPT if asked.answer == asks.KEEP_ALLOWING else "approved", asked.answered_by
    return await live.write(lambda here, _: _by_person(here, how, by))


def _ask(
    shown: str, remote: str | None, request: str, call: Call | None, here: Conversation, turn: Turn
) -> Ask | Approval:
    """Ask an operator, unless a setting or an allowance approves the request already."""
    if here.ctx.rules.approvals == "auto" and turn.operator:
        return Approval("allowed by CHECKBACK_APPROVALS=auto")
    for row in allowances.in_force(here, turn):
        if row.request == request:
            return _by_person(here, _KEPT, row.granted_by)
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
    """The approvals of this request that timed out in this turn or wait, and are not repeated."""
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
