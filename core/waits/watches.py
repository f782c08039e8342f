"""A watch is a check-in with a probe. Its own time is the deadline."""

from dataclasses import asdict

from core import wording
from core.errors import Refused
from core.jobs import records
from core.model.conversation import Room
from core.model.estimates import outlook_from
from core.parsing.durations import say_duration
from core.ports.probe import Probe, Reading, Verdict
from core.turns.queue import Mandate
from core.waits import cards, check_ins, limits
from storage.tables import CheckIn

_DEADLINE = 86400.0
_LONGEST_DEADLINE = 30 * 86400.0
_SHORTEST_INTERVAL = {True: 1.0, False: 10.0}  # by whether an operator asks
_FIRST_INTERVAL, _LONGEST_INTERVAL = 5.0, 300.0


def begin(
    room: Room,
    mandate: Mandate,
    probe: Probe,
    every: float | None,
    give_up_after: float | None,
    turn_id: int | None = None,
) -> CheckIn:
    subject = room.ctx.prober.describe(probe, operator=mandate.operator)
    shortest = _SHORTEST_INTERVAL[mandate.operator]
    if every is not None and every < shortest:
        raise Refused(f"A watch of yours can look every {say_duration(shortest)} at the most.")
    if give_up_after is not None and give_up_after > _LONGEST_DEADLINE:
        raise Refused(f"A watch can last {say_duration(_LONGEST_DEADLINE)} at the most.")
    limits.require_room_for_wait(room, mandate.requester_id)
    room.tx.signal("probes")
    return check_ins.begin(
        room,
        mandate,
        room.now + (give_up_after or _DEADLINE),
        waiting_on=room.ctx.secrets.redact(subject),
        reason=f"every {say_duration(every)}" if every else "less often as time goes on",
        probe=asdict(probe),
        probe_every=every,
        probe_at=room.now,
        turn_id=turn_id,
    )


def take_reading(room: Room, watch: CheckIn, reading: Reading) -> None:
    summary = room.ctx.secrets.redact(reading.summary)
    elapsed = room.now - (reading.started_at or watch.created_at)
    if reading.verdict not in (Verdict.NOT_YET, Verdict.BROKEN):
        if reading.verdict == Verdict.MET and reading.series and watch.probe_memory:
            records.keep_duration(room.tx, reading.series, elapsed)
        bad_news = reading.verdict != Verdict.MET
        check_ins.wake(room, watch, "watch", summary, text=summary, bad_news=bad_news)
        return
    if reading.verdict == Verdict.BROKEN and not watch.probe_broken:
        watch.probe_broken = True
        room.post(
            "notice",
            f"⚠️ I cannot watch for {cards.subject(watch)}: {wording.escape(summary)} "
            "I will keep trying.",
            ping=[watch.requester_id],
            subject_id=watch.id,
        )
    if reading.series and (earlier := records.earlier_durations(room.tx, reading.series)):
        summary += f" ({outlook_from(elapsed, reading.fraction, earlier).reasoning})"
    check_ins.show_progress(room, watch, reading.fraction, summary)
    watch.probe_memory = dict(reading.memory)
    watch.probe_at = max(room.now + _interval(room, watch), reading.not_before or 0)
    room.tx.signal("probes")


def expire(room: Room, watch: CheckIn) -> None:
    waited = say_duration(room.now - watch.created_at)
    seen = f" Last seen: {watch.evidence}" if watch.evidence else ""
    text = f"The deadline passed after {waited} of watching for {watch.waiting_on}.{seen}"
    check_ins.wake(room, watch, "watch", "its deadline passed", text=text, bad_news=True)


def _interval(room: Room, watch: CheckIn) -> float:
    """A tenth of the time gone, so that news is never late by more than that share."""
    shortest = max(_FIRST_INTERVAL, _SHORTEST_INTERVAL[watch.operator])
    backed_off = min(max((room.now - watch.created_at) / 10, shortest), _LONGEST_INTERVAL)
    return watch.probe_every or backed_off
