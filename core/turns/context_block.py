"""How things stand. It changes with every turn, so it goes in the prompt and not in the history."""

import platform
from collections.abc import Collection, Sequence

from core import wording
from core.actions import allowances, check_ins
from core.jobs import reports
from core.model import agents, followers, limits, pauses, people
from core.model.conversation import Conversation
from core.model.views import iso
from core.parsing.durations import say_duration
from core.parsing.zones import say_now
from core.ports.runner import Agent
from core.turns import folder, memory
from core.waits import lifecycle as waits
from storage.states import WaitStatus
from storage.tables import Turn, Wait

_OPENING = "<context>\n"
_MOST_LISTED = 30
_RUNS_COMMANDS = ("run_command", "start_job", "shell")


def write(here: Conversation, turn: Turn, agent: Agent, in_history: Collection[int]) -> str:
    lines = [f"Now: {iso(here.now)}", _where(here, agent), *folder.describe(here, turn, agent)]
    for person in here.members()[:_MOST_LISTED]:
        zone = people.zone_during(person, turn)
        local = say_now(here.now, zone) if zone else "time zone not known"
        asker = " (who asked)" if person.id == turn.requester_id else ""
        lines.append(f"Member {person.name}{asker}: {local}")
    if others := agents.others(here, agent.id):
        lines.append(f"Other agents here, who take a turn if you write @name: {', '.join(others)}")
    if any(map(agent.has, _RUNS_COMMANDS)):
        lines += [f"Other host: {r.name}, in {r.workdir}" for r in here.ctx.remotes.values()]
    if any(map(agent.has, _RUNS_COMMANDS)) or agent.mcp_servers:
        lines.append(_what_may_run(here, turn, agent))
    theirs = [wait for wait in waits.open_waits(here) if wait.agent_id == turn.agent_id]
    if agent.has(check_ins.TOOL):
        upcoming = [wait for wait in theirs if wait.status != WaitStatus.LOOKING][:_MOST_LISTED]
        lines += [f"Open check-in {describe_wait(here, wait)}" for wait in upcoming]
        lines.append(_check_ins_left(here, turn))
    for job in here.tx.jobs.running_in(here.id)[:_MOST_LISTED]:
        if job.id != turn.job_id:
            lines.append(reports.brief(reports.report(job, here.now), with_output=False))
    lines += memory.requests(here, turn, theirs, in_history) + memory.earlier_looks(here, turn)
    return _OPENING + "\n".join(lines) + "\n</context>"


def with_lines(prompt: str, lines: Sequence[str]) -> str:
    """For what is learnt outside the transaction that wrote the block."""
    return prompt.replace(_OPENING, _OPENING + "".join(f"{line}\n" for line in lines), 1)


def describe_wait(here: Conversation, wait: Wait) -> str:
    kind = "fallback" if wait.fallback else wait.kind.replace("_", "-")
    due_in = wait.due_at - here.now
    due = f"due in {say_duration(due_in)}" if due_in > 0 else "due now"
    why = wording.shorten("; ".join(filter(None, [wait.reason, wait.evidence])), 300)
    why = "; ".join(filter(None, [why, followers.describe(here, wait)]))
    line = f"{wait.id} ({kind}, {pauses.explain(wait.pause_reason) or due}): {wait.waiting_on}"
    return f"{line} ({why})" if why else line


def _where(here: Conversation, agent: Agent) -> str:
    host = here.ctx.host.partition(":")[0]
    chat = here.row.platform.replace("_", " ")
    return f"Your folder: {agent.workdir}, on the host {host} ({platform.system()}). Chat: {chat}."


def _what_may_run(here: Conversation, turn: Turn, agent: Agent) -> str:
    if here.ctx.rules.approvals == "auto" and turn.operator:
        return "Commands need no approval."
    exact = dict.fromkeys(allowances.named(row, 1000) for row in allowances.in_force(here, turn))
    free = [f"exactly {command}" for command in exact]
    patterns = [wording.code(pattern) for pattern in agent.allow]
    for remote in here.ctx.remotes.values():
        patterns += [wording.command(pattern, remote.name) for pattern in remote.allow]
    free += [f"{pattern} (no pipe, `;`, `$` or redirection)" for pattern in patterns]
    if not free:
        return "Every command needs an operator's approval."
    return f"You may run unasked: {'; '.join(free)}. Anything else needs an operator's approval."


def _check_ins_left(here: Conversation, turn: Turn) -> str:
    if limits.is_extended(here, turn):
        return f"You may set check-ins without count until {iso(turn.extended_until or 0)}."
    left = max(0, limits.check_ins_left(here, turn))
    return f"Check-ins you can still set before a person has to write: {left}."
