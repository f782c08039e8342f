"""Everything that a runner needs for one try at a turn, read in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import col, select

from core.jobs import records, reports
from core.model import agents
from core.model.context import Context
from core.model.conversation import Room
from core.ports.runner import Agent, Exchange, File, Occasion
from core.turns import history, prompts
from core.waits import arming, check_ins
from storage.tables import Step, Turn


@dataclass(frozen=True, slots=True)
class Briefing:
    agent: Agent
    prompt: str
    occasion: Occasion
    history: Sequence[Exchange]
    files: Sequence[File]
    session: str | None
    unseen: Sequence[Exchange]


def brief(room: Room, turn: Turn, job_tail: str | None) -> Briefing:
    agent = agents.agent(room, turn.agent_id)
    row = records.find(room, turn.job_id)
    job = replace(reports.report(row, room.now), tail=job_tail or row.tail) if row else None
    redact = room.ctx.secrets.redact
    turn.prompt = turn.prompt or redact(prompts.wake_up(room, turn, agent, job))
    steps = room.tx.all(select(Step).where(Step.turn_id == turn.id).order_by(col(Step.id)))
    parts = [prompts.context_block(room, turn, agent), prompts.resumption(steps), turn.prompt]

    wait = check_ins.find(room, turn.check_in_id)
    occasion = Occasion(
        cause=turn.cause,
        text=turn.text or (wait.waiting_on if wait else ""),
        operator=turn.operator,
        job=job,
        failed=turn.bad_news,
        delay_range=arming.delay_range(room, turn.agent_id),
    )
    past = history.recall(room, turn)
    seat = agents.seat(room, turn.agent_id)
    backend, _, session = (seat.session or "").partition(":")
    return Briefing(
        agent=agent,
        prompt=redact("\n\n".join(filter(None, parts))),
        occasion=occasion,
        history=[entry.exchange for entry in past],
        files=[stored_file(room.ctx, file) for file in turn.files],
        session=session if backend == agent.backend else None,
        unseen=history.after(past, seat.session_turn),
    )


def stored_file(ctx: Context, file: dict[str, str]) -> File:
    return File(file["name"], file["media_type"], ctx.uploads / file["id"])
