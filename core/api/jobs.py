"""Commands that the owner starts from outside a chat."""

from pathlib import Path
from typing import Annotated

from pydantic import Field
from sqlmodel import col, select

from core import wording
from core.api import waits
from core.api.forms import Form, ForPerson, Number, Outcome, Words
from core.api.operations import owner_in, reads, reads_room, requester, writes, writes_room
from core.errors import NotFound, Refused
from core.jobs import records
from core.model import agents, people
from core.model.context import Context
from core.model.conversation import Room, enter
from core.model.views import JobView, View
from core.turns import queue
from core.turns.queue import Mandate
from storage.tables import Job
from storage.transaction import Transaction

# A job's output goes to a pipe, where Python would hold it back until the end.
UNBUFFERED = {"PYTHONUNBUFFERED": "1"}

_MOST_FOLLOWED = 500_000


class Jobs(View):
    jobs: list[JobView]


class NewJob(ForPerson):
    command: Words = Field(max_length=100_000)
    cwd: Words | None = Field(None, max_length=4096)
    environment: dict[Annotated[str, Field(pattern="^[^=]+$")], str] | None = None


class OutputRange(Form):
    tail: int = Field(4000, ge=1, le=_MOST_FOLLOWED, description="In characters.")
    offset: Number | None = Field(None, description="Instead, the whole lines from here on.")


class JobOutput(View):
    text: str
    next_offset: int | None = Field(description="Null if `text` is the tail.")
    ended: bool


@writes_room
def start(room: Room, asked: NewJob) -> JobView:
    """Start a job. The built-in agent follows it, and pings when it ends."""
    ctx = room.ctx
    workdir = Path(asked.cwd) if asked.cwd else agents.agent(room, agents.lead(room)).workdir
    _require_folder(workdir)
    owner_in(room)
    mandate = Mandate(ctx.built_in.id, requester(room, asked.person_id), operator=True)
    if not room.conversation.title:
        room.conversation.title = wording.shorten(ctx.secrets.redact(asked.command), 80)
        room.changed()
    environment = asked.environment and UNBUFFERED | asked.environment
    job = records.start(room, mandate, asked.command, workdir, environment=environment)
    text = f"run {asked.command}"
    job.turn_id = queue.enqueue(room, "person", mandate, text=text, job_id=job.id).id
    return view(ctx, job)


@reads_room
def list_latest(room: Room) -> Jobs:
    """List a conversation's running jobs, then its latest others."""
    return Jobs(jobs=[view(room.ctx, job) for job in records.latest(room, 100)])


@reads
def show(ctx: Context, tx: Transaction, job_id: str) -> JobView:
    """Show a job."""
    return view(ctx, find(tx, job_id))


async def output(ctx: Context, job_id: str, asked: OutputRange) -> JobOutput:
    """Read a job's output, as a terminal would have left it."""
    job = await show(ctx, job_id)  # first, so that `ended` means that the output is complete
    ended, text = job.ended_at is not None, ""
    if job.host == ctx.host:
        most = asked.tail if asked.offset is None else 2 * _MOST_FOLLOWED
        text = ctx.secrets.redact((await ctx.jobs.output(job.id, most)).text)
    # Only the end of a log can be read, so an offset counts while that end is the whole of it.
    if asked.offset is None or len(text) > _MOST_FOLLOWED or (job.tail and not text):
        return JobOutput(text=(text or job.tail)[-asked.tail :], next_offset=None, ended=ended)
    whole_lines = f"{text}\n" if ended and text else text[: text.rfind("\n") + 1]
    return JobOutput(text=whole_lines[asked.offset :], next_offset=len(whole_lines), ended=ended)


@writes
def stop(ctx: Context, tx: Transaction, job_id: str) -> Outcome:
    """Kill a job and all its processes."""
    job = find(tx, job_id)
    room = enter(ctx, tx, job.conversation_id)
    tx.session.flush()
    tx.session.refresh(job)  # it was read before the lock was ours
    if job.ended_at is not None:
        raise Refused(f"The job {job_id} has already ended.")
    records.stop(room, job, people.OWNER.name)
    return waits.confirm(room, f"Stopped the job {wording.code(job.command)}.")


def running_anywhere(ctx: Context, tx: Transaction, most: int) -> list[JobView]:
    query = select(Job).where(col(Job.ended_at).is_(None)).order_by(col(Job.started_at))
    return [view(ctx, job) for job in tx.all(query.limit(most))]


def view(ctx: Context, job: Job) -> JobView:
    return JobView.of(job).model_copy(update={"command": ctx.secrets.redact(job.command)})


def find(tx: Transaction, job_id: str) -> Job:
    if (job := tx.get(Job, job_id)) is None:
        raise NotFound(f"There is no job {job_id}.")
    return job


def _require_folder(path: Path) -> None:
    try:
        usable = path.is_absolute() and path.is_dir()
    except OSError as error:
        raise Refused(f"cwd: {error.strerror}.") from None
    if not usable:
        raise Refused(f"cwd: {path} is not the absolute path of a folder on the service's machine.")
