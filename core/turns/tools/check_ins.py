"""The tools for waiting: check-ins and watches."""

from functools import partial

from pydantic import Field

from core.actions import cancelled_waits, check_ins, waits
from core.errors import OverLimit
from core.model import limits
from core.model.actor import Actor
from core.model.conversation import Conversation
from core.model.views import iso
from core.parsing.durations import say_duration
from core.ports.probe import Probe, ProbeKind
from core.turns.context_block import describe_wait
from core.turns.tools import approvals
from core.turns.tools.calls import Arguments, Call, Host, ToolSpec, in_one_step
from core.waits import lifecycle
from storage.states import WaitStatus
from storage.tables import Job, Turn

_NEXT = "You will be woken. Set nothing more for this, and write your reply now."


class ScheduleCheckIn(Arguments):
    """Be woken after a delay, to look at something that you are waiting on and report. Call it
    whenever you say that you will check back."""

    delay_seconds: float = Field(description="Your estimate from evidence, plus a modest margin.")
    waiting_on: str = Field(
        min_length=1,
        max_length=2000,
        description="Such as 'the deploy'. The same words again move that check-in.",
    )
    reason: str = Field("", max_length=2000, description="The evidence behind that delay.")
    job_id: str | None = Field(
        None, description="If you are waiting for a job of start_job to exit, its id."
    )


class ListCheckIns(Arguments):
    """List your open check-ins and watches in this conversation."""


class CancelCheckIn(Arguments):
    """End one of your check-ins or watches, because its work is over or nobody wants it."""

    id: str


class Watch(Arguments):
    """Be woken when a condition is met, the thing fails or stalls, or a deadline passes. It is
    probed without you, and costs nothing while nothing changes."""

    target: str = Field(
        min_length=1,
        description="A URL (also of a GitHub Actions run or pull request), a shell command to "
        "run at each look, a file's path, or the id of a process that will end.",
    )
    kind: ProbeKind = "url"
    until: str = Field(
        "",
        description="One condition. For a URL: 'up' (the default), 'down' or 'returns 204'. For "
        "a GitHub link: 'done' (the default) or 'merged'. For a command: 'succeeds' (the default), "
        "'fails' or 'exit code 3'. For a file: 'exists' (the default) or 'gone'. For a process: "
        "'ends'. For the text of a page, a file or a command's output: 'contains A or B' (any "
        "case, also inside words), 'says A or B' (whole words), 'matches /REGEX/' (Python's; /…/i "
        "for any case), 'no longer contains A', 'json FIELD = A or B' (or !=, >, >=, <, <=, "
        "contains, matches), 'changes', 'FIELD changes', 'stops changing for 10m' or 'FIELD stops "
        "changing for 10m'. Put a text in double quotes to have it taken literally. Add 'from now "
        "on' to contains, says or matches to ignore what is already there.",
    )
    every_seconds: float | None = Field(None, gt=0, description="Leave out to back off.")
    deadline_seconds: float | None = Field(None, gt=0, description="A day if left out.")
    host: Host = None


async def _schedule(call: Call, asked: ScheduleCheckIn) -> str:
    try:
        return await call.commit(partial(_arm, asked))
    except OverLimit:
        await call.live.write(_note_limit)
        raise
    finally:
        call.live.armed.set()


def _arm(asked: ScheduleCheckIn, here: Conversation, turn: Turn) -> str:
    job = here.find(Job, asked.job_id)
    wait = check_ins.schedule(here, turn, asked.delay_seconds, asked.waiting_on, asked.reason, job)
    delay = wait.due_at - here.now
    said = f"Check-in {wait.id} is set for {iso(wait.due_at)}, in {say_duration(delay)}."
    if asked.job_id and job is None:
        said += f" There is no job {asked.job_id}, so it is tied to none."
    if own := lifecycle.woke(here, turn, WaitStatus.LOOKING):
        return said + (
            f" It takes the place of your wait on “{own.waiting_on}”. If that goes on beside it, "
            "schedule that too."
        )
    return f"{said} {_NEXT}"


def _note_limit(here: Conversation, turn: Turn) -> None:
    turn.met_limit = limits.check_ins_left(here, turn) <= 0


def _list(here: Conversation, turn: Turn, _: ListCheckIns) -> str:
    upcoming = lifecycle.upcoming(here, turn.agent_id)
    return "\n".join(describe_wait(here, w) for w in upcoming) or "You have no open check-ins."


def _cancel(here: Conversation, turn: Turn, asked: CancelCheckIn) -> str:
    cancelled_waits.cancel(here, turn, asked.id)
    return f"Check-in {asked.id} is cancelled. Set any wait that replaces it, and write your reply."


async def _watch(call: Call, asked: Watch) -> str:
    remote = call.live.ctx.remote(asked.host)
    probe = Probe(asked.kind, asked.target, asked.until, remote.name if remote else None)

    def begin(here: Conversation, turn: Turn) -> str:
        pace = asked.every_seconds, asked.deadline_seconds
        wait = waits.start_watch(here, Actor.agent(turn), probe, *pace, approval)
        return f"Watch {wait.id} is set for {wait.waiting_on}, until {iso(wait.due_at)}. {_NEXT}"

    await call.live.write(
        lambda here, turn: waits.require_watchable(here, Actor.agent(turn), probe)
    )
    approval = None
    if probe.kind == "command":
        approval = await approvals.require(call, probe.target, remote, in_a_shell=True)
    call.live.armed.set()
    return await call.commit(begin)


TOOLS = (
    ToolSpec(check_ins.TOOL, ScheduleCheckIn, _schedule),
    ToolSpec("list_check_ins", ListCheckIns, in_one_step(_list)),
    ToolSpec(cancelled_waits.TOOL, CancelCheckIn, in_one_step(_cancel)),
    ToolSpec("watch", Watch, _watch),
)
