"""What has been said of a job, for a terminal that follows it."""

from pydantic import Field
from sqlmodel import col, or_, select

from core.api import events, jobs
from core.api.operations import reads
from core.jobs import reports
from core.model.context import Context
from core.model.views import JobView, MessageView, View
from storage.tables import Conversation, Message, Turn
from storage.transaction import Transaction


class JobStory(View):
    seq: int
    job: JobView
    summary: str
    messages: list[MessageView]
    told: bool = Field(description="It has ended, and nothing more will be said of it.")
    delivered: bool = Field(description="None of these messages is in the outbox.")
    undeliverable: str | None = Field(description="Why the latest did not reach its platform.")


@reads
def of_job(ctx: Context, tx: Transaction, job_id: str) -> JobStory:
    """Show a job with the messages about it, and whether they have been delivered."""
    seq, job = events.latest_seq(tx), jobs.find(tx, job_id)
    here = job.conversation_id
    turns = tx.all(select(Turn).where(Turn.conversation_id == here, Turn.job_id == job.id))
    about = or_(Message.subject_id == job.id, col(Message.turn_id).in_([t.id for t in turns]))
    shown = (Message.conversation_id == here, Message.kind != "progress", ~col(Message.deleted))
    said = tx.all(select(Message).where(about, *shown).order_by(col(Message.number)))
    speaking = any(turn.status in ("queued", "running") for turn in turns)
    conversation = tx.get(Conversation, here)
    gone = conversation.gone if conversation else None
    return JobStory(
        seq=seq,
        job=jobs.view(ctx, job),
        summary=ctx.secrets.redact(
            reports.brief(reports.report(job, ctx.clock.now()), with_output=False)
        ),
        messages=[MessageView.of(message) for message in said],
        told=job.ended_at is not None and not speaking,
        delivered=not any(message.outbox for message in said),
        undeliverable=gone or (said[-1].failure if said else None),
    )
