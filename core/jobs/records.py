"""Jobs as rows: starting one, stopping one, and what its exit sets going."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from sqlmodel import col, select

from core.errors import OverLimit, Refused
from core.jobs import reports
from core.model import agents, asks
from core.model.conversation import Room
from core.model.estimates import outlook_from
from core.model.views import JobView
from core.ports.jobs import Exit
from core.turns import queue
from core.turns.queue import EVERYTHING, Mandate
from core.waits import check_ins
from storage.columns import new_id
from storage.tables import CheckIn, Duration, Job, Turn
from storage.transaction import Transaction

_REMEMBERED_RUNS = 10


def find(room: Room, job_id: str | None) -> Job | None:
    job = room.tx.get(Job, job_id) if job_id else None
    return job if job and job.conversation_id == room.id else None


def running(room: Room) -> Sequence[Job]:
    query = select(Job).where(Job.conversation_id == room.id, col(Job.ended_at).is_(None))
    return room.tx.all(query.order_by(col(Job.started_at)))


def latest(room: Room, most: int = 10) -> Sequence[Job]:
    query = select(Job).where(Job.conversation_id == room.id)
    order = (col(Job.ended_at).is_not(None), col(Job.started_at).desc())
    return room.tx.all(query.order_by(*order).limit(most))


def started_in(room: Room, turn_id: int | None) -> Sequence[Job]:
    query = select(Job).where(Job.conversation_id == room.id, Job.turn_id == turn_id)
    return room.tx.all(query.order_by(col(Job.started_at))) if turn_id else []


def backstops(room: Room, job: Job) -> list[CheckIn]:
    """Those that name the job, or else one that the turn scheduled before starting it."""
    waits = check_ins.live(room)
    spare = [w for w in waits if w.turn_id == job.turn_id and not (w.job_id or w.probe or w.looks)]
    return [wait for wait in waits if wait.job_id == job.id] or spare[:1]


def unbacked(room: Room, turn: Turn) -> Job | None:
    """The latest job of this turn that no check-in names yet."""
    backed = {wait.job_id for wait in check_ins.live(room)}
    jobs = started_in(room, turn.id)
    return next((job for job in reversed(jobs) if job.id not in backed), None)


def start(
    room: Room,
    mandate: Mandate,
    command: str,
    workdir: Path,
    turn_id: int | None = None,
    environment: Mapping[str, str] | None = None,
) -> Job:
    """Store the job. It is launched from its row, so that a crash in between loses nothing."""
    if not command.strip() or "\0" in command:
        raise Refused("A command needs some text, and cannot hold a NUL character.")
    most = room.ctx.rules.max_jobs_per_person
    theirs = (Job.requester_id == mandate.requester_id, col(Job.ended_at).is_(None))
    if room.tx.count(Job, *theirs) >= most:
        raise OverLimit(f"One person can have {most} jobs running. Stop one first.")
    job = Job(
        id=new_id("j"),
        conversation_id=room.id,
        turn_id=turn_id,
        command=command,
        workdir=str(workdir),
        environment=room.ctx.secrets.scrub(environment or {}),
        host=room.ctx.host,
        started_at=room.now,
        **mandate.columns(),
    )
    if earlier := earlier_durations(room.tx, series(job)):
        job.outlook = asdict(outlook_from(0, None, earlier))
    _changed(room, room.tx.add(job), "started")
    return job


def stop(room: Room, job: Job, by: str) -> None:
    job.stopping = True
    for wait in backstops(room, job):
        check_ins.end(room, wait, f"its job was stopped by {by}")
    _changed(room, job, "stopping")


def finish(room: Room, job: Job, exit: Exit, tail: str) -> None:
    job.ended_at, job.exit_code, job.exit_signal, job.tail = exit.at, exit.code, exit.signal, tail
    _changed(room, job, "ended")
    if exit.code == 0:
        keep_duration(room.tx, series(job), exit.at - job.started_at)
    end_backstops(room, job)
    if room.conversation.archived or room.conversation.gone or job.stopping:
        post_exit(room, job, ping=False)
    elif agents.speaker(room, job.agent_id) != job.agent_id:
        post_exit(room, job, ping=True)
    else:
        if asks.open_asks(room, "question"):  # the agent may not be free for hours
            post_exit(room, job, ping=False)
        stops = [EVERYTHING] if job.unwatched else []
        queue.enqueue(room, "job", Mandate.of(job), job_id=job.id, stops=stops)


def end_backstops(room: Room, job: Job) -> None:
    for wait in backstops(room, job):
        check_ins.end(room, wait, "its job ended")


def post_exit(room: Room, job: Job, *, ping: bool) -> None:
    """The exit in the engine's own words, for when the agent cannot or will not say it."""
    room.post(
        "reply",
        reports.describe_exit(reports.report(job, room.now)),
        ping=[job.requester_id] if ping else [],
        subject_id=job.id,
        **agents.byline(room, job.agent_id),
    )


def series(job: Job) -> str:
    words = f"{job.workdir}\0{' '.join(job.command.split())}"
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:32]


def keep_duration(tx: Transaction, series: str, seconds: float) -> None:
    tx.add(Duration(series=series, seconds=seconds))
    for old in _runs(tx, series)[_REMEMBERED_RUNS:]:
        tx.session.delete(old)


def earlier_durations(tx: Transaction, series: str) -> list[float]:
    return [run.seconds for run in _runs(tx, series)]


def announce(room: Room, job: Job) -> None:
    view = JobView.of(job).model_dump(mode="json")
    room.emit("chat.job.changed", job=room.ctx.secrets.redact_json(view))


def _runs(tx: Transaction, series: str) -> Sequence[Duration]:
    query = select(Duration).where(Duration.series == series)
    return tx.all(query.order_by(col(Duration.id).desc()))


def _changed(room: Room, job: Job, status: str) -> None:
    room.tx.record(job.id, status, "", room.now)
    room.tx.signal("jobs", job.id)
    announce(room, job)
