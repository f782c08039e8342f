"""Reading what a job has printed."""

from core.model.context import Context
from storage.tables import Job

TAIL_CHARS = 4000


async def tail(ctx: Context, job: Job, max_chars: int = TAIL_CHARS) -> str:
    """The output as it is now, or as it was last stored if the job runs on another host."""
    if job.host != ctx.host:
        return job.tail[-max_chars:]
    # Secrets are removed before the text is cut, since half of one would not be recognised.
    output = await ctx.jobs.output(job.leftovers_of or job.id, max_chars + 500)
    return ctx.secrets.redact(output.text)[-max_chars:] or job.tail[-max_chars:]
