"""Commands about jobs."""

from core import wording
from core.actions import jobs as actions
from core.actions.common import require_operator
from core.errors import NotFound, Refused
from core.inbound import routing
from core.inbound.caller import Caller
from core.jobs import reports
from core.parsing.subjects import matching


def run(caller: Caller, command: str) -> bool:
    """The built-in agent runs it, so that no model stands between a person and their command."""
    require_operator(caller.actor, "run commands")
    if not command:
        raise Refused("Say what to run, such as /checkin run make test.")
    routing.give_turns(caller, f"run {command}", steer=False, agent_id=caller.ctx.built_in.id)
    return True


def show(caller: Caller, _: str) -> bool:
    jobs = [
        reports.report(job, here.now)
        for here in caller.conversations
        for job in here.tx.jobs.latest_in(here.id)
        if caller.reaches(job.requester_id)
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
        job.id: (here, job)
        for here in caller.conversations
        for job in here.tx.jobs.running_in(here.id)
        if words == job.id or caller.reaches(job.requester_id)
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
    for here, job in map(running.__getitem__, ids):
        caller.relay(actions.kill(here, caller.actor, job))
    return True
