"""Commands that the owner starts from outside a chat."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from core.actions import files, jobs
from core.api.forms import Form, ForPerson, Name, Number, Words
from core.api.operations import owner, program, reads, reads_in, writes, writes_in
from core.api.responses import JobOutput, Jobs, Outcome
from core.errors import NotFound, Refused
from core.model import agents
from core.model.context import Context
from core.model.conversation import Conversation, lock
from core.model.uploads import MAX_FILES
from core.model.views import JobView
from storage.tables import ConversationRow, Job
from storage.transaction import Transaction

# A job's output goes to a pipe, where Python would hold it back until the end.
UNBUFFERED = {"PYTHONUNBUFFERED": "1"}

_MOST_FOLLOWED = 500_000


class NewJob(ForPerson):
    command: Words = Field(max_length=100_000)
    cwd: Words | None = Field(None, max_length=4096)
    environment: dict[Annotated[str, Field(pattern="^[^=]+$")], str] | None = None
    host: Name | None = Field(None, description="A host of agents.toml to run it on.")
    attach: list[Annotated[str, Field(pattern=r"^[^\x00]+$", max_length=4096)]] = Field(
        [], max_length=MAX_FILES, description="Globs of the files to post when it exits."
    )


class OutputRange(Form):
    tail: int = Field(4000, ge=1, le=_MOST_FOLLOWED, description="In characters.")
    offset: Number | None = Field(None, description="Instead, the whole lines from here on.")


@writes_in
def start(here: Conversation, asked: NewJob) -> JobView:
    """Start a job. The built-in agent follows it, and pings when it ends."""
    remote = here.ctx.remote(asked.host)
    if remote is None:
        lead = agents.agent(here, agents.lead(here))
        workdir = Path(asked.cwd) if asked.cwd else lead.workdir
        if asked.cwd or not lead.repository:  # a worktree is made when the job is launched
            _require_folder(workdir)
    elif asked.environment:
        raise Refused("environment: none is sent to a host. Set variables in the command.")
    else:
        cwd = asked.cwd or ""
        workdir = Path(cwd) if cwd.startswith("~") else Path(remote.workdir, cwd)
    environment = unbuffered(asked.environment)
    actor = program(here, asked.person_id)
    job = jobs.start(here, actor, asked.command, workdir, environment, remote)
    files.attach_on_exit(here, job, asked.attach)
    return JobView.of(job)


@reads_in
def list_latest(here: Conversation) -> Jobs:
    """List a conversation's running jobs, then its latest others."""
    return Jobs(jobs=[JobView.of(job) for job in here.tx.jobs.latest_in(here.id, 100)])


@reads
def show(ctx: Context, tx: Transaction, job_id: str) -> JobView:
    """Show a job."""
    return view(tx, find(tx, job_id))


async def output(ctx: Context, job_id: str, asked: OutputRange) -> JobOutput:
    """Read a job's output, as a terminal would have left it."""

    def look_up(tx: Transaction) -> tuple[Job, bool]:
        job = find(tx, job_id)
        return job, _is_of_deleted_conversation(tx, job)

    # The job is read before its log, so that no output can follow an answer that says `ended`.
    job, is_deleted = await ctx.db.read(look_up)
    ended, text = job.ended_at is not None, ""
    if is_deleted:
        return JobOutput(text="", next_offset=asked.offset, ended=ended)
    if job.host == ctx.host:
        most = asked.tail if asked.offset is None else 2 * _MOST_FOLLOWED
        text = ctx.secrets.redact((await ctx.jobs.output(job.leftovers_of or job.id, most)).text)
    # Only the end of a log can be read, so an offset counts while that end is the whole of it.
    if asked.offset is None or len(text) > _MOST_FOLLOWED or (job.tail and not text):
        return JobOutput(text=(text or job.tail)[-asked.tail :], next_offset=None, ended=ended)
    whole_lines = f"{text}\n" if ended and text else text[: text.rfind("\n") + 1]
    return JobOutput(text=whole_lines[asked.offset :], next_offset=len(whole_lines), ended=ended)


@writes
def stop(ctx: Context, tx: Transaction, job_id: str) -> Outcome:
    """Kill a job and all its processes."""
    job = find(tx, job_id)
    return Outcome(message=jobs.kill(lock(ctx, tx, job.conversation_id), owner(tx), job))


def unbuffered(environment: dict[str, str] | None) -> dict[str, str]:
    """Add `UNBUFFERED`, except to an empty environment, which stands for the service's own."""
    return UNBUFFERED | environment if environment else {}


def find(tx: Transaction, job_id: str) -> Job:
    if (job := tx.get(Job, job_id)) is None:
        raise NotFound(f"There is no job {job_id}.")
    return job


def view(tx: Transaction, job: Job) -> JobView:
    """A job outlives its conversation, so that whoever follows it learns how it ended."""
    shown = JobView.of(job)
    return shown.model_copy(update={"tail": ""}) if _is_of_deleted_conversation(tx, job) else shown


def _is_of_deleted_conversation(tx: Transaction, job: Job) -> bool:
    return tx.get(ConversationRow, job.conversation_id) is None


def _require_folder(path: Path) -> None:
    try:
        usable = path.is_absolute() and path.is_dir()
    except OSError as error:
        raise Refused(f"cwd: {error.strerror}.") from None
    if not usable:
        raise Refused(f"cwd: {path} is not the absolute path of a folder on the service's machine.")
