"""Everything that a runner needs for one try at a turn, read in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.actions import check_ins
from core.jobs import reports
from core.model import agents, terminals
from core.model.conversation import Conversation
from core.ports.runner import Agent, Exchange, File, Occasion
from core.turns import context_block, history, prompts
from storage.states import Cause
from storage.tables import Job, Turn, Wait


@dataclass(frozen=True, slots=True)
class Briefing:
    agent: Agent
    prompt: str
    occasion: Occasion
    history: Sequence[Exchange]
    files: Sequence[File]
    session: str | None
    unseen: Sequence[Exchange]
    of_terminal: bool


def brief(here: Conversation, turn: Turn, job_tail: str | None) -> Briefing:
    agents.require_serves(here, turn.agent_id, operator=turn.operator)
    agent = agents.agent(here, turn.agent_id)
    here.tx.waits.prefetch(here.id)
    row = here.find(Job, turn.job_id)
    job = replace(reports.report(row, here.now), tail=job_tail or row.tail) if row else None
    prompt = turn.prompt or prompts.wake_up(here, turn, agent, job)
    steps = here.tx.steps.of_turn(turn.id)
    past = history.recall(here, turn)
    context = context_block.write(here, turn, agent, {entry.turn_id for entry in past})
    turn.prompt = prompt
    parts = [context, prompts.resumption(steps), prompt]

    wait = here.find(Wait, turn.wait_id)
    occasion = Occasion(
        cause=turn.cause,
        text=turn.text or (wait.waiting_on if wait else ""),
        operator=turn.operator,
        quoted=turn.quoted or _quoted_just_before(here, turn),
        job=job,
        failed=turn.bad_news,
        delay_range=check_ins.delay_range(here, turn.agent_id),
    )
    participant = agents.participant(here, turn.agent_id)
    backend, _, session = (participant.session or "").partition(":")
    seen = here.tx.get(Turn, participant.session_turn) if session else None
    return Briefing(
        agent=agent,
        prompt="\n\n".join(filter(None, parts)),
        occasion=occasion,
        history=[entry.exchange for entry in past],
        files=[here.ctx.stored_file(file) for file in turn.files],
        session=session if backend == agent.backend else None,
        unseen=history.after(past, (seen and seen.started_at) or 0),
        of_terminal=turn.agent_id in terminals.names(here),
    )


def _quoted_just_before(here: Conversation, turn: Turn) -> str:
    """The previous message, for an agent with no model. People forward first, and then ask."""
    if turn.cause != Cause.PERSON or agents.has_model(here, turn.agent_id):
        return ""
    said = [one for one in here.tx.turns.said_since(here.id, 0, 2) if one.id < turn.id]
    return f"{said[0].quoted}\n{said[0].text}" if said else ""
