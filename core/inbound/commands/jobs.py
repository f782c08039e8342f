"""Commands about jobs."""

from core import wording
from core.errors import NotAllowed, NotFound, Refused
from core.inbound import routing
from core.inbound.caller import Caller
from core.jobs import records, reports
from core.parsing.subjects import matching


def run(caller: Caller, command: str) -> bool:
    """The built-in agent runs it, so that no model stands between a person and their command."""
    if not caller.operator:
        raise NotAllowed("Only an operator can run commands.")
    if not command:
        raise Refused("Say what to run, such as /checkin run make test.")
    routing.give_turns(caller, f"run {command}", steer=False, agent_id=caller.ctx.built_in.id)
    return True


def show(caller: Caller, _: str) -> bool:
    jobs = [
        reports.report(job, room.now)
        for room in caller.rooms
        for job in records.latest(room)
        if caller.may_touch(job.requester_id)
    ]
    lines = (
        f"- {wording.code(job.command)} {wording.escape(reports.describe_state(job))} · `{job.id}`"
        for job in jobs
    )
    caller.tell("\n".join(lines) or "There are no jobs.")
    return True


def kill(caller: Caller, words: str) -> bool:
    words = words.strip("`“”\"'. ")
    running = {
        job.id: (room, job)
        for room in caller.rooms
        for job in records.running(room)
        if words == job.id or caller.may_touch(job.requester_id)
    }
    commands = {job_id: job.command for job_id, (_, job) in running.items()}
    everything = words.casefold() in ("", "all", "it", "the job")
    ids = (
        list(running) if everything else [words] if words in running else matching(words, commands)
    )
    if not ids:
        raise NotFound(f"No job like “{words}” is running." if running else "No job is running.")
    if len(ids) > 1 and words.casefold() != "all":
        lines = (
            f"- `checkin kill {job_id}` for {wording.code(commands[job_id])}" for job_id in ids
        )
        caller.tell("Which one?\n\n" + "\n".join(lines))
        return True
    chosen = [running[job_id] for job_id in ids]
    if not (caller.operator or all(job.requester_id == caller.person.id for _, job in chosen)):
        raise NotAllowed("Only an operator, or whoever asked for a job, can kill it.")
    for room, job in chosen:
        records.stop(room, job, caller.person.name)
        caller.confirm(room, f"Stopped the job {wording.code(job.command)}.")
    return True
