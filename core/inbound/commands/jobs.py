"""Commands about jobs."""

from core import wording
from core.actions import jobs as actions
from core.actions.common import confirm, require_operator
from core.errors import NotFound, Refused
from core.inbound import routing
from core.inbound.caller import Caller
from core.inbound.stops import MOST_CHOICES
from core.jobs import reports
from core.parsing.subjects import matching
from storage.tables import Job

_MOST_SEARCHED = 200


def run(caller: Caller, command: str) -> bool:
    """Give the command to the built-in agent, so that no model can change it."""
    require_operator(caller.actor, "run commands")
    if not command:
        raise Refused("Say what to run, such as /checkin run make test.")
    routing.give_turns(caller, f"run {command}", steer=False, agent_id=caller.ctx.built_in.id)
    return True


def show(caller: Caller, _: str) -> bool:
    lines, buttons = [], []
    for here in caller.conversations:
        for job in here.tx.jobs.latest_in(here.id):
            if caller.reaches(job.requester_id):
                state = reports.describe_state(reports.report(job, here.now))
                lines.append(f"- {reports.named(job)} {wording.escape(state)}")
                buttons += [reports.kill_button(job)] if _has_processes(job) else []
    caller.tell("\n".join(lines) or "There are no jobs.", buttons[:MOST_CHOICES])
    return True


def _has_processes(job: Job) -> bool:
    return job.ended_at is None or job.left_running > 0


def kill(caller: Caller, words: str) -> bool:
    words = words.strip("`“”\"'. ")
    running = {
        job.id: (here, job)
        for here in caller.conversations
        for job in here.tx.jobs.latest_in(here.id, _MOST_SEARCHED)
        if _has_processes(job) and (words == job.id or caller.reaches(job.requester_id))
    }
    commands = {job_id: job.command for job_id, (_, job) in running.items()}
    everything = words.casefold() in ("", "all", "it", "the job")
    ids = (
        list(running) if everything else [words] if words in running else matching(words, commands)
    )
    if not ids:
        raise NotFound(f"No job like “{words}” is running." if running else "No job is running.")
    if len(ids) > 1 and words.casefold() != "all":
        buttons = [reports.kill_button(running[job_id][1]) for job_id in ids[:MOST_CHOICES]]
        caller.relay(confirm(running[ids[0]][0], caller.actor, "Which one should I kill?", buttons))
        return True
    for here, job in map(running.__getitem__, ids):
        caller.relay(actions.kill(here, caller.actor, job))
    return True
