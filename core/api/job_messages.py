"""What has been said of a job, for a terminal that follows it."""

from core.api import jobs
from core.api.operations import reads
from core.api.responses import JobStory
from core.jobs import reports
from core.model import to_view
from core.model.context import Context
from storage.states import TurnStatus
from storage.tables import ConversationRow
from storage.transaction import Transaction


@reads
def of_job(ctx: Context, tx: Transaction, job_id: str) -> JobStory:
    """Show a job with the messages about it, and whether they have been delivered."""
    seq, job = tx.events.latest_seq(), jobs.find(tx, job_id)
    turns = tx.turns.about_job(job.conversation_id, job.id)
    said = tx.messages.about(job.conversation_id, job.id, [turn.id for turn in turns])
    speaking = any(turn.status in (TurnStatus.QUEUED, TurnStatus.RUNNING) for turn in turns)
    row = tx.get(ConversationRow, job.conversation_id)
    gone = (row.gone or row.closed) if row else None
    return JobStory(
        seq=seq,
        job=jobs.view(tx, job),
        summary=reports.brief(reports.report(job, ctx.clock.now()), with_output=False),
        messages=[to_view.message(message) for message in said],
        told=job.ended_at is not None and not speaking,
        delivered=not any(message.outbox for message in said),
        undeliverable=gone or (said[-1].failure if said else None),
    )
