"""The tools for durable jobs."""

from dataclasses import replace

from pydantic import Field

from core import wording
from core.actions import check_ins, jobs
from core.errors import NotFound
from core.jobs import lifecycle, output, reports
from core.model.actor import Actor
from core.model.conversation import Conversation
from core.turns.tools import approvals
from core.turns.tools.calls import Arguments, Call, Host, ToolSpec, in_one_step
from storage.tables import Job, Turn, Wait

_NEXT = "To look at it before then, schedule a check-in with this job_id. Then write your reply."


class StartJob(Arguments):
    """Run a shell command in the background. It outlives this turn and any restart, and its exit
    wakes you with the code and the end of its output. An operator may have to approve it."""

    command: str = Field(min_length=1, max_length=100_000)
    host: Host = None


class JobStatus(Arguments):
    """See how a job is doing, with its progress and the time left if they are known."""

    job_id: str | None = Field(None, description="Leave out to list this conversation's jobs.")


class JobOutput(Arguments):
    """Read the end of a job's output."""

    job_id: str
    max_chars: int = Field(output.TAIL_CHARS, ge=1, le=50_000)


class StopJob(Arguments):
    """Stop a job and every process that it started."""

    job_id: str


async def _start(call: Call, asked: StartJob) -> str:
    remote = call.live.ctx.remote(asked.host)
    wanted = (asked.command, remote and remote.name)

    def already_started(here: Conversation, turn: Turn) -> Job | None:
        """After a crash or an error the agent may ask again for what it has already started."""
        same = (job for job in check_ins.jobs_of(here, turn) if (job.command, job.remote) == wanted)
        return next((job for job in same if call.live.repeating or job.ended_at is None), None)

    def start(here: Conversation, turn: Turn) -> str:
        if job := already_started(here, turn):
            return _not_again(job)
        job = jobs.start_approved(here, turn, asked.command, approval, call.agent.workdir, remote)
        job.environment = here.ctx.secrets.scrub({} if remote else call.live.environment)
        lifecycle.announce(here, job)
        outlook = reports.report(job, here.now).outlook
        usual = f" From earlier runs: {outlook.reasoning}." if outlook else ""
        begun = f"is starting on {remote.name}" if remote else "has started"
        return f"Job {job.id} {begun}, and its exit will wake you.{usual} {_NEXT}"

    if earlier := await call.live.write(already_started):
        return await call.commit(lambda *_: _not_again(earlier))
    approval = await approvals.require(call, asked.command, remote)
    return await call.commit(start)


def _not_again(job: Job) -> str:
    return f"Job {job.id} was already started in this turn, and was not started again."


async def _status(call: Call, asked: JobStatus) -> str:
    if asked.job_id is None:
        return await call.commit(_list)
    job = await _find(call, asked.job_id)
    tail = await output.tail(call.live.ctx, job, 1000)
    report = replace(reports.report(job, call.live.ctx.clock.now()), tail=tail)
    return await call.commit(lambda here, turn: reports.brief(report, with_output=True))


def _list(here: Conversation, turn: Turn) -> str:
    latest = (reports.report(job, here.now) for job in here.tx.jobs.latest_in(here.id))
    return (
        "\n".join(reports.brief(job, with_output=False) for job in latest) or "There are no jobs."
    )


async def _output(call: Call, asked: JobOutput) -> str:
    tail = await output.tail(call.live.ctx, await _find(call, asked.job_id), asked.max_chars)
    return await call.commit(lambda *_: wording.fenced(tail) if tail else "It has printed nothing.")


def _stop(here: Conversation, turn: Turn, asked: StopJob) -> str:
    jobs.kill(here, Actor.agent(turn), _require(here, asked.job_id))
    return f"Job {asked.job_id} is being stopped."


async def _find(call: Call, job_id: str) -> Job:
    return await call.live.write(lambda here, turn: _require(here, job_id))


def _require(here: Conversation, job_id: str) -> Job:
    if job := here.find(Job, job_id):
        return job
    mistake = (
        "That is a check-in's id." if here.find(Wait, job_id) else f"There is no job {job_id}."
    )
    ids = ", ".join(job.id for job in here.tx.jobs.latest_in(here.id))
    raise NotFound(f"{mistake} " + (f"The jobs here are: {ids}." if ids else "No job was started."))


TOOLS = (
    ToolSpec("start_job", StartJob, _start),
    ToolSpec("job_status", JobStatus, _status),
    ToolSpec("job_output", JobOutput, _output),
    ToolSpec("stop_job", StopJob, in_one_step(_stop)),
)
