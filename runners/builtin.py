"""The agent that needs no model: it runs commands, checks in on them and reports their exit."""

from collections.abc import AsyncGenerator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from core import wording
from core.errors import Refused
from core.jobs import reports
from core.model.estimates import next_look
from core.parsing.commands import TypedCommand, read_run
from core.parsing.links import points_to_a_link, read_watch_of
from core.ports.jobs import JobReport
from core.ports.probe import UNSETTLED
from core.ports.runner import (
    Agent,
    Occasion,
    Replied,
    Run,
    RunEvent,
    ToolFinished,
    ToolResult,
    ToolStarted,
)

_RUN_THIS, _AS_SENT = "Run this", "Run it as sent"
_HELP = """\
No model is set, so I am the built-in agent. I can:
- `run make test`: run a command, check in on it and report how it ends (operators)
- `remind me in 20 minutes to stretch`
- `tell me when https://example.com is up`, or `watch this` under a message with a link

`/checkin help` lists the rest. Set `CHECKBACK_MODEL` for an agent that you can talk to."""


@dataclass(slots=True)
class _ToolCaller:
    """Calls tools, and records the events of those calls."""

    run: Run
    events: list[RunEvent] = field(default_factory=list)

    @property
    def hosts(self) -> list[str]:
        """The other machines that a job can be started on."""
        offers = [t.schema["properties"] for t in self.run.tools if t.name == "start_job"]
        return [host for offer in offers if "host" in offer for host in offer["host"]["enum"]]

    async def use(self, name: str, arguments: Mapping[str, Any]) -> ToolResult:
        tool = next((tool for tool in self.run.tools if tool.name == name), None)
        if tool is None:
            return ToolResult(f"This agent does not have the tool {name}.", failed=True)
        call_id = f"{name}-{len(self.events)}"
        result = await tool.call(arguments)
        self.events += [ToolStarted(call_id, name, arguments), ToolFinished(call_id, result)]
        return result


class BuiltInRunner:
    async def check(self, agent: Agent) -> None:
        """It needs nothing."""

    async def run(self, run: Run) -> AsyncGenerator[RunEvent, None]:
        caller = _ToolCaller(run)
        reply = await _respond(caller, run.occasion)
        for event in (*caller.events, Replied(reply)):
            yield event


async def _respond(caller: _ToolCaller, occasion: Occasion) -> str:
    job = occasion.job
    if occasion.cause == "watch":
        mark, state = ("❌", "failed") if occasion.failed else ("✅", "done")
        if UNSETTLED in occasion.text:
            mark, state = "⚠️", "blocked"
        return f"{mark} {wording.finding(occasion.text)}\n\nState: {state}"
    # The job was started outside chat, and is only to be followed.
    if occasion.cause == "person" and job:
        return await _announce(caller, job)
    if job and job.exit:
        if occasion.cause != "job":
            return "NO_REPLY"  # The turn that reports its exit is next in the queue.
        state = {True: "done", False: "failed", None: ""}[reports.succeeded(job)]
        return f"{reports.describe_exit(job)}\n\nState: {state}" if state else "NO_REPLY"
    if job:
        return await _check_in(caller, job)
    # Text from any other source may be a model's, so it is never run.
    if occasion.cause == "person":
        return await _answer(caller, occasion)
    unchecked = wording.escape(occasion.text)
    return f"It is time for {unchecked}, but with no model I cannot see to it.\n\nState: blocked"


async def _answer(caller: _ToolCaller, occasion: Occasion) -> str:
    try:
        typed = read_run(occasion.text, caller.hosts)
    except Refused as refusal:
        return wording.escape(str(refusal))
    if typed:
        if not typed.command:
            return "Say what to run, such as `run on gpu make test`."
        is_doubtful = typed.in_ascii and occasion.operator
        return await (
            _confirm(caller, typed) if is_doubtful else _start(caller, typed.command, typed.host)
        )
    if not points_to_a_link(occasion.text):
        return _HELP
    if (request := read_watch_of(occasion.text, occasion.quoted)) is None:
        return "I see no link here. Reply to the message that has it, or say `watch LINK`."
    pace = {"every_seconds": request.every, "deadline_seconds": request.give_up_after}
    probe = asdict(request.probe)
    del probe["remote"]  # A link is never watched from another host.
    watching = await caller.use("watch", probe | pace)
    if watching.failed:
        return wording.escape(watching.text.removeprefix("Error: "))
    return "I will keep an eye on it, and tell you when something happens."


async def _confirm(caller: _ToolCaller, typed: TypedCommand) -> str:
    """Ask which form to run.

    A command with a replaced character may do the wrong thing and still succeed.
    """
    question = (
        "Your keyboard may have replaced some characters. In plain ASCII, the command is:\n\n"
        + wording.fenced(typed.in_ascii or "", "sh")
    )
    options = [_RUN_THIS, _AS_SENT, "Cancel"]
    asked = await caller.use(
        "ask_questions", {"questions": [{"question": question, "options": options}]}
    )
    answer = "" if asked.failed else asked.text.rpartition("\nAnswer: ")[2]
    if command := {_RUN_THIS: typed.in_ascii, _AS_SENT: typed.command}.get(answer):
        return await _start(caller, command, typed.host)
    return "I did not run it. In code marks, a command is taken exactly as it is."


async def _start(caller: _ToolCaller, command: str, host: str | None) -> str:
    started = await caller.use("start_job", {"command": command} | ({"host": host} if host else {}))
    if started.failed:
        return wording.escape(started.text.removeprefix("Error: "))
    return await _announce(caller, (await caller.run.started_jobs())[-1])


async def _announce(caller: _ToolCaller, job: JobReport) -> str:
    await _schedule_look(caller, job)
    return f"{'Starting' if job.remote else 'Started'} {reports.named(job)}.\n\nState: waiting"


async def _check_in(caller: _ToolCaller, job: JobReport) -> str:
    await _schedule_look(caller, job)
    state = wording.escape(reports.describe_state(job))
    output = reports.quote_tail(job, 5)
    return f"{reports.named(job)} has been {state}.{output}\n\nState: waiting"


async def _schedule_look(caller: _ToolCaller, job: JobReport) -> None:
    arguments = {
        "delay_seconds": next_look(job.elapsed, job.outlook, caller.run.occasion.delay_range),
        "waiting_on": wording.shorten(job.command, 120),
        "reason": job.outlook.reasoning if job.outlook else "no estimate yet",
        "job_id": job.id,
    }
    await caller.use("schedule_check_in", arguments)
