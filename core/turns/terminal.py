"""A turn of a terminal's agent. The open terminal takes it, or else a copy of its session does."""

import json
from dataclasses import replace
from functools import partial

from core import wording
from core.jobs import output
from core.model import agents, terminals
from core.model.conversation import Conversation
from core.model.terminals import Link
from core.ports.runner import Agent, Exchange, Original, ToolUse
from core.ports.terminal import PROGRAMS, RECAP, Terminals, WakeUp
from core.turns import briefing, prompts
from core.turns.context_block import describe_wait
from core.turns.live import LiveTurn
from core.turns.tools import approvals
from core.waits import lifecycle as waits
from storage.states import Cause, TurnStatus
from storage.tables import Job, Turn

_WOKEN = (
    "Checkback woke you for your user, who may be away from this terminal. What they write in "
    "chat comes to you this way, after their name. Your final reply is posted in that chat. If you "
    "need them, ask with `ask_questions` or end with `State: blocked`, or they may not be pinged."
)
_MOST_TURNS_MISSED, _MOST_WAITS = 60, 10
# Claude Code passes on no more than 10,000 characters of a hook's output.
_MOST_CHARS_MISSED, _MOST_CHARS_EACH = 6000, 1200


async def answer(live: LiveTurn, reach: Terminals) -> str | None:
    """The open terminal's reply. After None, the turn is ready to run on a copy."""
    ctx, job_id = live.ctx, live.turn.job_id
    job = await ctx.db.read(lambda tx: tx.get(Job, job_id)) if job_id else None
    tail = await output.tail(ctx, job) if job else None
    link, agent, text = await live.write(partial(_news, reach, tail))
    wake_up = WakeUp(
        key=f"{live.turn.conversation_id}-{live.turn.id}",
        text=ctx.secrets.redact(text),
        approve=partial(approvals.refusal_of_access, live),
        approve_command=partial(approvals.refusal_of_command, live, agent),
    )
    live.handed_over = True
    reply = await reach.wake(link.session, wake_up)
    if reply is None:
        live.handed_over, live.restarts = False, live.restarts + 1
        live.note_activity()
        await live.write(partial(_carry_on, link, reach.length(link.session)))
        live.repeating = True  # the terminal may have begun
        return None
    await live.write(lambda here, turn: mark_told(here, turn.agent_id, turn.started_at))
    return ctx.secrets.redact(reply)


def original(here: Conversation, turn: Turn) -> Original | None:
    link = terminals.link_of(here, turn.agent_id)
    if link is None or not link.copied_length:
        return None
    unseen = [exchange(here, earlier) for earlier in missed(here, turn.agent_id, link)]
    return Original(link.session.transcript, unseen)


def missed(here: Conversation, agent_id: str, link: Link) -> list[Turn]:
    """The agent's turns that its session knows nothing of, oldest first."""
    ended = here.tx.turns.ended_for(here.id, agent_id, link.told_until, _MOST_TURNS_MISSED)
    return [turn for turn in reversed(ended) if turn.cause != Cause.ESTIMATE]


def exchange(here: Conversation, turn: Turn) -> Exchange:
    steps = here.tx.steps.of_turn(turn.id)
    tools = (ToolUse(s.tool, s.arguments, wording.clip(s.result, _MOST_CHARS_EACH)) for s in steps)
    return Exchange(turn.prompt, tuple(tools), turn.reply)


def recap(here: Conversation, turns: list[Turn]) -> str:
    """The latest of these turns, as many as fit."""
    lines: list[str] = []
    left = _MOST_CHARS_MISSED
    for number, turn in enumerate(reversed(turns)):
        line = _line(exchange(here, turn), was_stopped=turn.status == TurnStatus.CANCELLED)
        if lines and len(line) > left:
            lines.append(f"({wording.counted(len(turns) - number, 'earlier turn')} left out)")
            break
        lines.append(line)
        left -= len(line)
    return "\n".join([RECAP, *reversed(lines)]) if lines else ""


def mark_told(here: Conversation, agent_id: str, until: float | None) -> None:
    terminals.change(here, agent_id, told_until=until or 0.0)


def open_waits(here: Conversation, agent_id: str) -> str:
    """A session does not see the chat, where somebody may have stopped or moved what it set."""
    theirs = [wait for wait in waits.open_waits(here) if wait.agent_id == agent_id]
    listed = [f"Open check-in {describe_wait(here, wait)}" for wait in theirs[:_MOST_WAITS]]
    return "\n".join(listed) or "You have no open check-in or watch."


def _line(past: Exchange, *, was_stopped: bool) -> str:
    calls = (f"{use.name} {json.dumps(use.arguments, ensure_ascii=False)}" for use in past.tools)
    parts = {
        "prompt": past.prompt,
        "you_called": "\n".join(wording.shorten(call, 300) for call in calls),
        "you_replied": past.reply,
        "then": "This turn was stopped in chat." if was_stopped else "",
    }
    said = {name: wording.clip(text, _MOST_CHARS_EACH) for name, text in parts.items() if text}
    return json.dumps(said, ensure_ascii=False)


def _news(
    reach: Terminals, job_tail: str | None, here: Conversation, turn: Turn
) -> tuple[Link, Agent, str]:
    link = _current_link(reach, here, turn.agent_id)
    told = briefing.brief(here, turn, job_tail)
    attached = [f"Attached: {file.name}, at {file.path}" for file in told.files]
    parts = [
        _WOKEN,
        recap(here, missed(here, turn.agent_id, link)),
        open_waits(here, turn.agent_id) if turn.cause == Cause.PERSON else "",
        prompts.resumption(here.tx.steps.of_turn(turn.id)),
        "\n".join([turn.prompt, *attached]),
    ]
    return link, told.agent, "\n\n".join(filter(None, parts))


def _current_link(reach: Terminals, here: Conversation, agent_id: str) -> Link:
    """If somebody has opened our copy in a terminal, that is the session from now on."""
    link, participant = terminals.link_of(here, agent_id), agents.participant(here, agent_id)
    assert link
    if copy := reach.opened((participant.session or "").partition(":")[2]):
        link = replace(link, session=copy, told_until=here.now, copied_length=None)
        terminals.keep(here, agent_id, link)
        participant.session = None
    return link


def _carry_on(link: Link, length: int, here: Conversation, turn: Turn) -> None:
    """A copy lasts until the session itself goes on."""
    if length == link.copied_length:
        return
    agents.participant(here, turn.agent_id).session = None
    terminals.change(here, turn.agent_id, copied_length=length)
    title = PROGRAMS[link.session.program].title
    closed = f"{title}'s terminal is closed or does not answer, so {wording.code(turn.agent_id)}"
    if not length:
        here.notice(f"{closed} carries on here. Its history is gone, and it knows only this chat.")
    elif not missed(here, turn.agent_id, link):  # an earlier missed turn has said this already
        here.notice(
            f"{closed} carries on here, with its history. To take it back to a terminal:\n\n"
            + wording.fenced(link.resume_command, "sh")
        )
