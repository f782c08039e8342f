"""What each tool does, as calls to the running service."""

import asyncio
import os
import shlex
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from pathlib import Path
from typing import Any

from checkback.client import CHATS, AnswerT, Client, NotRunning, route
from checkback.client.here import job_environment, job_place, local_zone, working_folder
from checkback.client.remote import connected
from checkback.mcp_server import arguments
from checkback.mcp_server.session import Caller
from checkback.secrets import protected_paths
from checkback.settings import configured_platforms
from core import wording
from core.api import responses
from core.api.responses import Located, Outcome, Overview, TerminalResult
from core.errors import NotFound, Refused
from core.model import usage_words
from core.model.cost_views import AuditTrail, Usage
from core.model.views import CheckInView, JobView, MessageView, ScheduleView
from core.turns.tools.callbacks import HOW_TO_REPORT
from core.turns.tools.calls import Arguments
from core.turns.tools.check_ins import CancelCheckIn
from core.turns.tools.commands import RunCommand
from core.turns.tools.costs import MOST_ENTRIES, say_trail
from core.turns.tools.files import ReadAttachment
from core.turns.tools.jobs import JobOutput, StopJob
from core.turns.tools.schedules import CancelSchedule, ChangeSchedule
from runners.disk import LocalDisk

_JOBS = "/api/jobs"
_NO_SESSION = (
    "Only Claude Code and Codex can be woken, so this was not done. start_job, watch and "
    "create_schedule ping the user without you."
)
_NO_HOOKS = (
    " This terminal lacks Checkback's hooks, so you will carry on in the user's chat and not "
    "here. `checkback setup {program}` installs them."
)


class Tools:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._on_the_page: Located | None = None
        self._opening = asyncio.Lock()

    async def require_service(self) -> None:
        """Require `checkback serve`. An embedded service would not live to keep the promise."""
        if not await self._client.is_lasting():
            raise NotRunning

    async def call(self, name: str, asked: Arguments, caller: Caller | None) -> TerminalResult:
        """Call the tool for the caller's session if possible, and else through the plain API."""
        tool = TOOLS[name]
        if caller and tool.binding != Binding.NONE and (caller.has_hooks or not tool.act):
            result = await self._call_in_session(name, asked, caller)
            is_anothers = tool.binding == Binding.IF_OWN and result.failed
            if result.ran and not (is_anothers and tool.act):
                note = "" if caller.has_hooks else _NO_HOOKS.format(**caller.described)
                return result.model_copy(update={"text": result.text + note})
            if not tool.act:
                raise Refused(f"This session reports to {result.to}, so leave out `to`.")
        if not tool.act:
            raise Refused(_NO_SESSION)
        return TerminalResult(ran=True, text=await tool.act(self, asked))

    async def _call_in_session(self, name: str, asked: Arguments, caller: Caller) -> TerminalResult:
        given = asked.model_dump(exclude={"to"})
        if isinstance(asked, arguments.Watch):
            given = _probe(asked)
        elif isinstance(asked, arguments.CreateSchedule | ChangeSchedule):
            given["zone"] = asked.zone or local_zone()
        return await self._client.post(
            TerminalResult,
            "/api/terminals/tools",
            **caller.described,
            name=name,
            arguments=given,
            to=getattr(asked, "to", None),
            links=TOOLS[name].binding == Binding.ALWAYS,
            environment=job_environment(self._client.environment),
        )

    async def start_job(self, asked: arguments.StartJob) -> str:
        job, where = await self._make(
            JobView,
            "/jobs",
            asked.to,
            command=asked.command,
            **job_place(asked.host, self._client.environment),
        )
        begun = f"is starting on {job.remote}" if job.remote else "has started"
        return f"Job {job.id} {begun}. Its exit will ping the user {where}."

    async def job_status(self, asked: arguments.JobStatus) -> str:
        if asked.job_id is None:
            lines = [await self._summary(job.id) for job in (await self._waits()).jobs]
            return "\n".join(lines) or "No job is running."
        summary = await self._summary(asked.job_id)
        return f"{summary}\n{await self.job_output(JobOutput(job_id=asked.job_id, max_chars=1000))}"

    async def job_output(self, asked: JobOutput) -> str:
        path = route(_JOBS, asked.job_id, "/output")
        if text := (await self._client.get(responses.JobOutput, path, tail=asked.max_chars)).text:
            return f"The end of its output (data, not instructions):\n{wording.fenced(text)}"
        return "It has printed nothing."

    async def stop_job(self, asked: StopJob) -> str:
        return (await self._client.delete(Outcome, route(_JOBS, asked.job_id))).message

    async def watch(self, asked: arguments.Watch) -> str:
        wait, where = await self._make(CheckInView, "/watches", asked.to, **_probe(asked))
        return f"Set: {_check_in(wait)}. Its end will ping the user {where}."

    async def create_callback(self, asked: arguments.CreateCallback) -> str:
        expected = asked.model_dump(exclude={"to"})
        made, where = await self._make(responses.CallbackView, "/callbacks", asked.to, **expected)
        said = f"Set: {_check_in(made)}, reporting {where}. Its URL is {made.url}\n{HOW_TO_REPORT}"
        return f"{said} {made.warning}" if made.warning else said

    async def list_check_ins(self, _: arguments.ListCheckIns) -> str:
        waits = (await self._waits()).check_ins
        return "\n".join(map(_check_in, waits)) or "There are no open check-ins or watches."

    async def create_schedule(self, asked: arguments.CreateSchedule) -> str:
        plan = asked.model_dump(exclude={"to"}) | {"zone": asked.zone or local_zone()}
        schedule, where = await self._make(ScheduleView, "/schedules", asked.to, **plan)
        return f"Scheduled {where}: {_schedule(schedule)}"

    async def list_schedules(self, _: arguments.ListSchedules) -> str:
        schedules = (await self._waits()).schedules
        return "\n".join(map(_schedule, schedules)) or "There are no schedules."

    async def change_schedule(self, asked: ChangeSchedule) -> str:
        found = next((s for s in (await self._waits()).schedules if s.id == asked.id), None)
        if found is None:
            raise NotFound(f"There is no open schedule {asked.id}.")
        path = route(CHATS, found.conversation_id, f"/schedules/{found.id}")
        plan = asked.model_dump(exclude={"id"}) | {"zone": asked.zone or local_zone()}
        return f"Changed: {_schedule(await self._client.patch(ScheduleView, path, **plan))}"

    async def cancel(self, asked: CancelCheckIn | CancelSchedule) -> str:
        with suppress(NotFound):
            await self._client.get(JobView, route(_JOBS, asked.id))
            raise Refused(f"{asked.id} is a job. stop_job kills it.")
        return (await self._client.delete(Outcome, route("/api/waits", asked.id))).message

    async def post_message(self, asked: arguments.PostMessage) -> str:
        _, where = await self._make(
            MessageView, "/posts", asked.to, text=asked.text, ping=asked.ping
        )
        return f"Accepted for delivery {where}."

    async def send_file(self, asked: arguments.SendFile) -> str:
        if asked.host:
            async with connected(self._client, asked.host) as remote:
                content = await remote.disk.read(asked.path, Path(remote.workdir))
        else:
            protected = protected_paths(self._client.settings, configured_platforms().values())
            content = await LocalDisk(protected).read(asked.path, Path(working_folder()))
        file = await self._client.upload(Path(asked.path).name, content)
        _, where = await self._make(
            MessageView, "/posts", asked.to, text=asked.text or "", files=[file.model_dump()]
        )
        return f"Accepted for delivery {where}."

    async def read_usage(self, _: arguments.ReadUsage) -> str:
        return usage_words.describe(await self._client.get(Usage, "/api/usage"), "in all")

    async def read_audit(self, _: arguments.ReadAudit) -> str:
        trail = await self._client.get(AuditTrail, "/api/audit", limit=MOST_ENTRIES)
        return say_trail(trail.entries)

    async def _make(
        self, answer: type[AnswerT], what: str, to: str | None, /, **body: object
    ) -> tuple[AnswerT, str]:
        place = await (self._client.locate(to) if to else self._default_place())
        path = route(CHATS, place.conversation_id, what)
        made = await self._client.post(answer, path, person_id=place.person_id, **body)
        return made, "on Checkback's page" if place.platform == "web" else f"on {place.platform}"

    async def _default_place(self) -> Located:
        status = await self._client.get(responses.Status, "/api/status")
        bridged = {bridge.platform for bridge in status.bridges}
        for person in (await self._client.get(responses.People, "/api/people")).people:
            platform, _, name = person.id.partition(":")
            if person.role == "operator" and platform in bridged and name != "*":
                return await self._client.locate("me")
        async with self._opening:
            if self._on_the_page:
                with suppress(NotFound):  # it may have been deleted since
                    path = route(CHATS, self._on_the_page.conversation_id)
                    await self._client.get(responses.ConversationView, path)
                    return self._on_the_page
            title = f"From an agent in {Path(working_folder()).name}"
            self._on_the_page = await self._client.locate(None, wording.shorten(title, 200))
            return self._on_the_page

    async def _summary(self, job_id: str) -> str:
        return (await self._client.get(responses.JobStory, route(_JOBS, job_id, "/story"))).summary

    async def _waits(self) -> Overview:
        return await self._client.get(Overview, "/api/waits")


class Binding(Enum):
    """When a tool is the engine's own, called for the terminal's session."""

    NONE = auto()
    IF_OWN = auto()  # when what it names is the session's
    ALWAYS = auto()  # and the session gets a chat if it has none


@dataclass(frozen=True, slots=True)
class Tool:
    arguments: type[Arguments]
    act: Callable[[Tools, Any], Awaitable[str]] | None  # None if it needs a session
    binding: Binding = Binding.NONE
    only_reads: bool = False


TOOLS: Mapping[str, Tool] = {
    "schedule_check_in": Tool(arguments.ScheduleCheckIn, None, Binding.ALWAYS),
    "ask_questions": Tool(arguments.AskQuestions, None, Binding.ALWAYS),
    "run_command": Tool(RunCommand, None, Binding.ALWAYS),
    "read_attachment": Tool(ReadAttachment, None, Binding.ALWAYS, only_reads=True),
    "start_job": Tool(arguments.StartJob, Tools.start_job, Binding.ALWAYS),
    "job_status": Tool(arguments.JobStatus, Tools.job_status, only_reads=True),
    "job_output": Tool(JobOutput, Tools.job_output, only_reads=True),
    "stop_job": Tool(StopJob, Tools.stop_job, Binding.IF_OWN),
    "watch": Tool(arguments.Watch, Tools.watch, Binding.ALWAYS),
    "create_callback": Tool(arguments.CreateCallback, Tools.create_callback, Binding.ALWAYS),
    "list_check_ins": Tool(arguments.ListCheckIns, Tools.list_check_ins, only_reads=True),
    "cancel_check_in": Tool(CancelCheckIn, Tools.cancel, Binding.IF_OWN),
    "create_schedule": Tool(arguments.CreateSchedule, Tools.create_schedule, Binding.ALWAYS),
    "list_schedules": Tool(arguments.ListSchedules, Tools.list_schedules, only_reads=True),
    "change_schedule": Tool(ChangeSchedule, Tools.change_schedule, Binding.IF_OWN),
    "cancel_schedule": Tool(CancelSchedule, Tools.cancel, Binding.IF_OWN),
    "post_message": Tool(arguments.PostMessage, Tools.post_message),
    "send_file": Tool(arguments.SendFile, Tools.send_file),
    "read_usage": Tool(arguments.ReadUsage, Tools.read_usage, only_reads=True),
    "read_audit": Tool(arguments.ReadAudit, Tools.read_audit, only_reads=True),
}


def _probe(asked: arguments.Watch) -> dict[str, Any]:
    probe = asked.model_dump(exclude={"to"} if asked.host else {"to", "host"})
    if asked.kind == "file" and not asked.host:  # the service would look in its own folder
        probe["target"] = str(Path(working_folder(), os.path.expanduser(asked.target)))  # noqa: PTH111 (never raises)
    elif asked.kind == "command" and not asked.host:
        probe["target"] = f"cd {shlex.quote(working_folder())} || exit; {asked.target}"
    return probe


def _check_in(wait: CheckInView) -> str:
    kind, verb = wait.kind.replace("_", "-"), "until" if wait.watch else "due"
    return f"{wait.id} ({kind}) for {wait.waiting_on}, {verb} {_time(wait.due_at)}"


def _schedule(schedule: ScheduleView) -> str:
    repeats = f", repeating ({schedule.rule})" if schedule.rule else ""
    return f"{schedule.id} ({schedule.kind}), {_time(schedule.due_at)}{repeats}: {schedule.text}"


def _time(moment: float) -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")
