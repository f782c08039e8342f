"""The tools for waiting: check-ins and watches."""

from functools import partial

from pydantic import Field

from core.errors import NotFound, OverLimit, Refused
from core.jobs import records
from core.model.conversation import Room
from core.model.views import iso
from core.parsing.durations import say_duration
from core.ports.probe import Probe, ProbeKind
from core.turns import prompts
from core.turns.queue import Mandate
from core.turns.tools import approvals
from core.turns.tools.calls import Arguments, Call, ToolSpec, in_one_step
from core.waits import arming, cards, check_ins, limits, watches
from storage.tables import Turn


class ScheduleCheckIn(Arguments):
    """Be woken after a delay, to look at something that you are waiting on and report. Call it
    whenever you say that you will check back."""

    delay_seconds: float = Field(description="Your estimate from evidence, plus a modest margin.")
    waiting_on: str = Field(min_length=1, max_length=2000, description="Such as 'the deploy'.")
    reason: str = Field("", max_length=2000, description="The evidence behind that delay.")
    job_id: str | None = Field(None, description="The job whose exit makes it needless, if any.")


class ListCheckIns(Arguments):
    """List your open check-ins and watches in this conversation."""


class CancelCheckIn(Arguments):
    """Cancel one of your check-ins or watches."""

    id: str


class Watch(Arguments):
    """Be woken when a condition is met, the thing fails or stalls, or a deadline passes. It is
    probed without you, and costs nothing while nothing changes."""

    target: str = Field(
        min_length=1,
        description="A URL (also of a GitHub Actions run or pull request), a shell command that "
        "will exit 0, a file's path, or the id of a process that will end.",
    )
    kind: ProbeKind = "url"
    until: str = Field(
        "",
        description="For a URL: 'up' (the default), 'contains TEXT', 'json FIELD = VALUE' or "
        "'changed'. For a file: 'exists' (the default), 'contains TEXT', 'changed' or 'gone'.",
    )
    every_seconds: float | None = Field(None, gt=0, description="Leave out to back off.")
    deadline_seconds: float | None = Field(None, gt=0, description="A day if left out.")


async def _schedule(call: Call, asked: ScheduleCheckIn) -> str:
    try:
        return await call.commit(partial(_arm, asked, call.live.repeating))
    except OverLimit:
        await call.live.write(_note_limit)
        raise


def _arm(asked: ScheduleCheckIn, repeating: bool, room: Room, turn: Turn) -> str:
    shortest, longest = arming.delay_range(room, turn.agent_id)
    if not shortest <= asked.delay_seconds <= longest:
        raise Refused(
            f"delay_seconds must be from {shortest:g} to {longest:g} ({say_duration(shortest)} to "
            f"{longest / 3600:g} hours). For any other time, use a schedule (create_schedule)."
        )
    job = records.find(room, asked.job_id)
    if asked.job_id and job is None:
        raise NotFound(f"There is no job {asked.job_id} in this conversation.")
    waiting_on, reason = map(room.ctx.secrets.redact, (asked.waiting_on, asked.reason))
    wait = arming.schedule(
        room, turn, asked.delay_seconds, waiting_on, reason, job, repeating=repeating
    )
    return (
        f"Check-in {wait.id} is set for {iso(wait.due_at)}, in {say_duration(asked.delay_seconds)}."
    )


def _note_limit(room: Room, turn: Turn) -> None:
    turn.met_limit = limits.check_ins_left(room, turn.agent_id) <= 0


def _list(room: Room, turn: Turn, _: ListCheckIns) -> str:
    held = check_ins.held_by(room, turn.agent_id)
    return "\n".join(prompts.brief(room, wait) for wait in held) or "You have no open check-ins."


def _cancel(room: Room, turn: Turn, asked: CancelCheckIn) -> str:
    wait = check_ins.find(room, asked.id)
    if wait is None or wait.agent_id != turn.agent_id or wait.status == "ended":
        raise NotFound(f"You have no open check-in {asked.id}. See list_check_ins.")
    check_ins.end(room, wait, check_ins.CANCELLED_BY_AGENT)
    # The reply of the turn that the wait woke pings by itself, and a person who is talking knows.
    told = turn.cause != "estimate" and turn.check_in_id == wait.id
    present = turn.cause == "person" and turn.requester_id == wait.requester_id
    if wait.backup and wait.looks and not (told or present):
        room.post(
            "notice",
            f"The wait on {cards.subject(wait)} is over: the agent has nothing left to check.",
            ping=[wait.requester_id],
            subject_id=wait.id,
        )
    return f"Check-in {wait.id} is cancelled."


async def _watch(call: Call, asked: Watch) -> str:
    probe = Probe(asked.kind, asked.target, asked.until)

    def describe(room: Room, turn: Turn) -> str:
        subject = room.ctx.prober.describe(probe, operator=turn.operator)
        arming.require_not_stopped(turn, subject)
        return subject

    def begin(room: Room, turn: Turn) -> str:
        describe(room, turn)
        wait = watches.begin(
            room, Mandate.of(turn), probe, asked.every_seconds, asked.deadline_seconds, turn.id
        )
        arming.drop_backups(room, turn, wait.waiting_on)
        return f"Watch {wait.id} is set for {wait.waiting_on}, until {iso(wait.due_at)}."

    await call.live.write(describe)
    if probe.kind == "command":
        await approvals.require(call, probe.target)
    return await call.commit(begin)


TOOLS = (
    ToolSpec(arming.TOOL, ScheduleCheckIn, _schedule),
    ToolSpec("list_check_ins", ListCheckIns, in_one_step(_list)),
    ToolSpec("cancel_check_in", CancelCheckIn, in_one_step(_cancel)),
    ToolSpec("watch", Watch, _watch),
)
