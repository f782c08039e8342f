"""Arming a check-in from a turn: the agent's own, or a backup for one that it forgot."""

from core import wording
from core.errors import OverLimit, Refused
from core.jobs import records
from core.model import agents
from core.model.conversation import Room
from core.parsing.subjects import matching, same_subject
from core.turns import queue
from core.turns.queue import EVERYTHING, Mandate
from core.waits import check_ins, limits
from storage.tables import CheckIn, Job, Turn

TOOL = "schedule_check_in"
_FREE_LOOK = 15.0
_BACKUP_REASON = "no time was given"


def delay_range(room: Room, agent_id: str) -> tuple[float, float]:
    """On the page and in the terminal, a look that needs no model costs nobody anything."""
    rules = room.ctx.rules
    free = not (room.bridged or agents.has_model(room, agent_id))
    shortest = min(rules.check_in_min_delay, _FREE_LOOK) if free else rules.check_in_min_delay
    return shortest, rules.check_in_max_delay


def schedule(
    room: Room,
    turn: Turn,
    delay: float,
    waiting_on: str,
    reason: str,
    job: Job | None,
    *,
    repeating: bool,
) -> CheckIn:
    """`repeating` is for a turn that is being tried again, and may ask for what it already has."""
    check_in = _continued(room, turn, waiting_on, job, repeating)
    require_not_stopped(turn, waiting_on, job.id if job else "", check_in.id if check_in else "")
    # One that has not fired was counted when it was armed.
    if check_in is None or check_in.status == "looking":
        if limits.check_ins_left(room, turn.agent_id) <= 0:
            raise OverLimit(
                f"Not scheduled: you have reached {limits.check_in_limit(room, turn.agent_id)}. "
                "Say where things stand, and ask whether to keep waiting."
            )
        if check_in is None:
            limits.require_room_for_wait(room, turn.requester_id)
        limits.spend_check_in(room, turn.agent_id)
    job = job or records.unbacked(room, turn)
    if job is None and check_in is None and turn.cause == "check_in":
        job = records.find(room, turn.job_id)  # it is renamed, or has ended meanwhile
    fields = {"waiting_on": waiting_on, "reason": reason, "backup": False, "turn_id": turn.id}
    if check_in is None:
        job_id = job.id if job else None
        return check_ins.begin(room, Mandate.of(turn), room.now + delay, job_id=job_id, **fields)
    check_in.sqlmodel_update(fields)
    check_in.job_id = check_in.job_id or (job.id if job else None)
    _rearm(room, turn, check_in, delay)
    return check_in


def require_not_stopped(turn: Turn, subject: str, *ids: str) -> None:
    for stopped in turn.stops:
        if stopped == EVERYTHING or stopped in ids or _alike(stopped, subject):
            raise Refused("Not scheduled: the person said to stop checking. Promise no follow-up.")


def may_back_up(room: Room, turn: Turn, reply: str) -> bool:
    if EVERYTHING in turn.stops or not agents.agent(room, turn.agent_id).has(TOOL):
        return False
    if check_ins.find(room, turn.check_in_id):
        return True  # the wait that woke it was not the one that was stopped
    # A backup has no subject, so after a stop that ended a wait it could be that very wait.
    return not any(
        check_ins.find(room, stopped) or _alike(stopped, turn.text) or _alike(stopped, reply)
        for stopped in turn.stops
    )


def back_up(room: Room, turn: Turn, woken_by: CheckIn | None) -> bool:
    """Arm a backup and ask the agent for a real estimate. False if a limit is in the way."""
    if limits.check_ins_left(room, turn.agent_id) <= 0:
        return False
    limits.spend_check_in(room, turn.agent_id)
    delay = room.ctx.rules.check_in_backup_delay
    asked_last_time = woken_by is not None and woken_by.backup
    job = records.unbacked(room, turn)
    fields = {"reason": _BACKUP_REASON, "backup": True, "turn_id": turn.id}
    if backup := woken_by:
        backup.sqlmodel_update(fields)
        _rearm(room, turn, backup, delay)
    else:
        backup = check_ins.begin(
            room,
            Mandate.of(turn),
            room.now + delay,
            waiting_on=_subject(room, turn, job),
            job_id=job.id if job else None,
            looks=int(turn.cause == "job"),
            **fields,
        )
    if not asked_last_time and agents.has_model(room, turn.agent_id):
        queue.enqueue(room, "estimate", Mandate.of(backup), check_in_id=backup.id)
    return True


def drop_backups(room: Room, turn: Turn, subject: str) -> None:
    """A watch is as real an estimate as a check-in is."""
    for held in check_ins.held_by(room, turn.agent_id):
        if held.backup and (held.id == turn.check_in_id or _alike(held.waiting_on, subject)):
            check_ins.end(room, held, "replaced by a watch")


def _rearm(room: Room, turn: Turn, check_in: CheckIn, delay: float) -> None:
    check_in.operator = check_in.operator and turn.operator
    check_in.probe, check_in.probe_at = {}, None
    check_ins.arm(room, check_in, room.now + delay, check_in.reason)


def _continued(
    room: Room, turn: Turn, waiting_on: str, job: Job | None, repeating: bool
) -> CheckIn | None:
    """The wait that this check-in carries on, if it does not begin one."""
    own = check_ins.find(room, turn.check_in_id)
    seeing_to_it = own and (own.status == "looking" or turn.cause == "continuing")
    if own and seeing_to_it and own.status != "ended" and _alike(own.waiting_on, waiting_on):
        return own
    if own and turn.cause == "estimate" and own.backup and own.status != "ended":
        return own
    for held in check_ins.held_by(room, turn.agent_id):
        if job and held.job_id == job.id:
            return held
        if repeating and held.turn_id == turn.id and held.waiting_on == waiting_on:
            return held
        theirs = held.requester_id == turn.requester_id
        if held.backup and theirs and _alike(held.waiting_on, waiting_on):
            return held
    return None


def _alike(one: str, other: str) -> bool:
    return one == other or same_subject(one, other) or bool(matching(one, {other: other}))


def _subject(room: Room, turn: Turn, job: Job | None) -> str:
    """A backup has no words from the agent, so it goes by the job or the request."""
    if turn.cause == "job" and (ended := records.find(room, turn.job_id)):
        return f"what follows {wording.shorten(ended.command, 100)}"
    words = job.command if job else turn.text
    return f"“{wording.shorten(room.ctx.secrets.redact(words), 120)}”" if words else "its follow-up"
