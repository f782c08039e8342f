"""The tools for durable jobs."""

from dataclasses import replace

from pydantic import Field

from core import wording
from core.errors import NotAllowed, NotFound, Refused
from core.jobs import keeper, records, reports
from core.model.conversation import Room
from core.turns.queue import EVERYTHING, Mandate
from core.turns.tools import approvals
from core.turns.tools.calls import Arguments, Call, ToolSpec, in_one_step
from storage.tables import Job, Turn


class StartJob(Arguments):
    """Run a shell command in the background. It outlives this turn and any restart, and its exit
    wakes you with the code and the end of its output. An operator may have to approve it."""

    command: str = Field(min_length=1, max_length=100_000)


class JobStatus(Arguments):
    """See how a job is doing, with its progress and the time left if they are known."""

    job_id: str | None = Field(None, description="Leave out to list this conversation's jobs.")


class JobOutput(Arguments):
    """Read the end of a job's output."""

    job_id: str
    max_chars: int = Field(reports.TAIL_CHARS, ge=1, le=50_000)


class StopJob(Arguments):
    """Stop a job and every process that it started."""

    job_id: str


async def _start(call: Call, asked: StartJob) -> str:
    def already_started(room: Room, turn: Turn) -> Job | None:
        """After a crash or an error the agent may ask again for what it has already started."""
        same = (job for job in records.started_in(room, turn.id) if job.command == asked.command)
        return next((job for job in same if call.live.repeating or job.ended_at is None), None)

    def start(room: Room, turn: Turn) -> str:
        if job := already_started(room, turn):
            return f"Job {job.id} was already started in this turn, and was not started again."
        job = records.start(room, Mandate.of(turn), asked.command, call.agent.workdir, turn.id)
        job.unwatched = EVERYTHING in turn.stops
        outlook = reports.report(job, room.now).outlook
        usual = f" From earlier runs: {outlook.reasoning}." if outlook else ""
        return f"Job {job.id} has started, and its exit will wake you.{usual}"

    if not await call.live.write(already_started):
        await approvals.require(call, asked.command)
    return await call.commit(start)


async def _status(call: Call, asked: JobStatus) -> str:
    if asked.job_id is None:
        return await call.commit(_list)
    job = await _find(call, asked.job_id)
    tail = await keeper.fresh_tail(call.live.ctx, job, 1000)
    report = replace(reports.report(job, call.live.ctx.clock.now()), tail=tail)
    return await call.commit(lambda room, turn: reports.brief(report, with_output=True))


def _list(room: Room, turn: Turn) -> str:
    jobs = (reports.report(job, room.now) for job in records.latest(room))
    return "\n".join(reports.brief(job, with_output=False) for job in jobs) or "There are no jobs."


async def _output(call: Call, asked: JobOutput) -> str:
    tail = await keeper.fresh_tail(call.live.ctx, await _find(call, asked.job_id), asked.max_chars)
    return await call.commit(lambda *_: wording.fenced(tail) if tail else "It has printed nothing.")


def _stop(room: Room, turn: Turn, asked: StopJob) -> str:
    job = _require(room, asked.job_id)
    if not (turn.operator or job.requester_id == turn.requester_id):
        raise NotAllowed("Only an operator, or whoever asked for a job, can stop it.")
    if job.ended_at is not None:
        raise Refused(f"Job {job.id} has already ended.")
    records.stop(room, job, "the agent")
    return f"Job {job.id} is being stopped."


async def _find(call: Call, job_id: str) -> Job:
    return await call.live.write(lambda room, turn: _require(room, job_id))


def _require(room: Room, job_id: str) -> Job:
    if job := records.find(room, job_id):
        return job
    raise NotFound(f"There is no job {job_id} in this conversation.")


TOOLS = (
    ToolSpec("start_job", StartJob, _start),
    ToolSpec("job_status", JobStatus, _status),
    ToolSpec("job_output", JobOutput, _output),
    ToolSpec("stop_job", StopJob, in_one_step(_stop)),
)
