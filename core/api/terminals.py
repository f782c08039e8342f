"""What the MCP server and the hooks of an agent in a terminal ask of the service."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from core import wording
from core.actions import check_ins
from core.actions import terminals as linking
from core.api import members
from core.api.forms import Form, Name, Serial, Words
from core.api.jobs import unbuffered
from core.api.operations import owner, reads, writes
from core.api.responses import Located, TerminalAdvice, TerminalFile, TerminalResult
from core.errors import Refused
from core.model import agents, people, terminals
from core.model.context import Context
from core.model.conversation import Conversation, lock, open_conversation
from core.model.terminals import Link
from core.parsing.durations import say_duration
from core.parsing.replies import State, read_reply
from core.ports.runner import Agent
from core.ports.terminal import PROGRAMS, ProgramName, Session
from core.turns import terminal, typed
from core.waits import cards
from storage.states import TurnStatus
from storage.tables import ConversationRow, Participant, Turn
from storage.transaction import Transaction

_ME = "me"


class InTerminal(Form):
    program: ProgramName
    session_id: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$")
    folder: Words = Field(max_length=4096)
    transcript: str = Field(max_length=4096)
    model: Name | None = None
    prompt_key: str = Field("", max_length=100, description="Changes with each typed prompt.")
    prompt: str = Field("", max_length=10_000)

    @property
    def session(self) -> Session:
        return Session(self.program, self.session_id, self.folder, self.transcript, self.model)


class ToolCall(InTerminal):
    name: Name
    arguments: dict[str, Any] = Field({})
    turn_id: Serial | None = Field(None, description="The turn that woke the terminal, if one did.")
    to: Name | None = Field(None, description="Where a session that has no chat yet reports.")
    links: bool = Field(True, description="False does nothing for a session that has no chat.")
    environment: dict[Annotated[str, Field(pattern="^[^=]+$")], str] = Field({})


class Ending(InTerminal):
    reply: str
    promise: str = Field("", description="The earlier reply, if that was blocked.")


class Return(InTerminal):
    peek: bool = Field(False, description="The agent is not told yet.")


async def call_tool(ctx: Context, asked: ToolCall) -> TerminalResult:
    """Call a tool for a terminal's session, which what it sets going will wake."""
    link = await _look_up(ctx, asked)
    if not (link or asked.links) or (link and asked.to and _target(asked.to) != link.to):
        return TerminalResult(ran=False, to=link.to if link else None)
    place = None if link else await _place_to_report(ctx, asked.to)
    turn, agent = await _turn_for(ctx, asked, place)
    environment = unbuffered(asked.environment)
    result = await typed.call_tool(ctx, turn, agent, asked.name, asked.arguments, environment)
    files = [TerminalFile(path=str(f.path), media_type=f.media_type) for f in result.files]
    return TerminalResult(ran=True, text=result.text, failed=result.failed, files=files)


async def end_turn(ctx: Context, asked: Ending) -> TerminalAdvice:
    """Block a typed turn that promises a follow-up with no check-in, and then arm a fallback."""
    reply = read_reply(asked.promise or asked.reply)
    promises = reply.promises or reply.state == State.WAITING
    if not promises or (asked.promise and typed.is_withdrawn(read_reply(asked.reply))):
        return TerminalAdvice()
    if await _look_up(ctx, asked):
        return await _keep_promise(ctx, asked, None)
    if asked.promise:
        return await _keep_promise(ctx, asked, await _place_to_report(ctx, None))
    return TerminalAdvice(for_agent=typed.ESTIMATE_NEEDED)  # a false alarm opens no chat


async def catch_up(ctx: Context, asked: Return) -> TerminalAdvice:
    """Tell a terminal's session what it has done in chat while the terminal was closed."""
    return await _catch_up(ctx, asked) if await _look_up(ctx, asked) else TerminalAdvice()


@writes
def _catch_up(ctx: Context, tx: Transaction, asked: Return) -> TerminalAdvice:
    here, agent_id, link = _enter(ctx, tx, asked, None)
    if not (turns := terminal.missed(here, agent_id, link)):
        return TerminalAdvice()
    if asked.peek:
        last = wording.shorten(read_reply(turns[-1].reply).text, 300)
        said = f"This session went on in chat for {wording.counted(len(turns), 'turn')}."
        return TerminalAdvice(for_person=f"{said} Its last reply: {last}" if last else said)
    terminal.mark_told(here, agent_id, turns[-1].started_at)
    told = terminal.recap(here, turns), terminal.open_waits(here, agent_id)
    return TerminalAdvice(for_agent="\n".join(told))


@writes
def _keep_promise(
    ctx: Context, tx: Transaction, asked: Ending, place: Located | None
) -> TerminalAdvice:
    here, agent_id, link = _enter(ctx, tx, asked, place)
    turn = linking.typed_turn(here, agent_id, link, asked.prompt_key, asked.prompt)
    if not typed.leaves_a_promise(here, turn, read_reply(asked.promise or asked.reply)):
        return TerminalAdvice()
    if not asked.promise:
        return TerminalAdvice(for_agent=typed.ESTIMATE_NEEDED)
    check_ins.fall_back_unasked(here, turn)
    cards.post_missing(here)
    delay = say_duration(ctx.rules.check_in_backup_delay)
    return TerminalAdvice(for_person=f"The agent named no time, so I will wake it in {delay}.")


@writes
def _turn_for(
    ctx: Context, tx: Transaction, asked: ToolCall, place: Located | None
) -> tuple[Turn, Agent]:
    here, agent_id, link = _enter(ctx, tx, asked, place, _target(asked.to))
    turn = tx.get(Turn, asked.turn_id) if asked.turn_id else None
    if turn is None or (turn.conversation_id, turn.agent_id) != (here.id, agent_id):
        turn = linking.typed_turn(here, agent_id, link, asked.prompt_key, asked.prompt)
    elif turn.status == TurnStatus.QUEUED:
        raise Refused("Checkback has only just restarted. Call this again in a moment.")
    elif turn.status != TurnStatus.RUNNING:
        raise Refused(typed.STOPPED)
    return turn, agents.agent(here, agent_id)


def _enter(
    ctx: Context, tx: Transaction, asked: InTerminal, place: Located | None, to: str = _ME
) -> tuple[Conversation, str, Link]:
    """The session's conversation, its name there, and its link, which is made if need be."""
    if not Path(asked.folder).is_absolute():
        raise Refused(f"folder: {asked.folder} is not an absolute path.")
    if found := _participant(tx, asked):
        here, agent_id = lock(ctx, tx, found.conversation_id), found.agent_id
        if found.terminal_session != asked.session_id:  # somebody has opened our copy
            found.terminal_session, found.session = asked.session_id, None
            terminals.change(here, agent_id, told_until=here.now, copied_length=None)
        terminals.change(here, agent_id, session=asked.session, host=ctx.host)
    else:
        tx.participants.unlink_terminal(asked.session_id)  # from a chat that is gone
        if place:
            here, person_id = lock(ctx, tx, place.conversation_id), place.person_id
        else:
            here = open_conversation(ctx, tx, people.OWNER_PLATFORM)
            person_id = owner(tx).person_id
        agent_id = linking.link(here, asked.session, person_id, to)
    link = terminals.link_of(here, agent_id)
    assert link
    return here, agent_id, link


@reads
def _look_up(ctx: Context, tx: Transaction, asked: InTerminal) -> Link | None:
    found = _participant(tx, asked)
    row = tx.get(ConversationRow, found.conversation_id) if found else None
    return terminals.link_of(Conversation(ctx, tx, row), found.agent_id) if found and row else None


def _participant(tx: Transaction, asked: InTerminal) -> Participant | None:
    copy = f"{PROGRAMS[asked.program].backend}:{asked.session_id}"
    return tx.participants.in_terminal(asked.session_id, copy)


async def _place_to_report(ctx: Context, to: str | None) -> Located | None:
    """Where a new session reports. None means the page, as no operator is on a chat platform."""
    operators = await ctx.db.read(ctx.access.known_operators)
    if to or any(people.platform_of(who) in ctx.bridges for who in operators):
        return await members.locate(ctx, members.Target(to=to or _ME))
    return None


def _target(to: str | None) -> str:
    return (to or _ME).strip().casefold()
