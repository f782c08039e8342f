"""Work that is due and has to wait. It is measured by its age, so a stuck queue shows steadily."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from core.api.responses import QueueView
from core.model.context import Context
from core.parsing.durations import say_duration
from core.wording import counted
from storage.queries import pending_pings, schedules, waits
from storage.transaction import Transaction

STUCK_AFTER = 120.0  # seconds; longer than a rate limit's window, or the slowest look

_TIMERS = (waits.ARMED, waits.RETRIES, schedules.ARMED, pending_pings.DUE)


class Delay(NamedTuple):
    """What only this node knows of a queue, since the database does not show it."""

    seconds: float = 0.0
    depth: int = 0  # on top of what the database counts
    why: str = ""


def measure(ctx: Context, tx: Transaction, delays: Mapping[str, Delay]) -> list[QueueView]:
    now = ctx.clock.now()

    def queue(
        name: str, noun: str, found: Iterable[tuple[int, float | None]], why: str = ""
    ) -> QueueView:
        delay, (depths, oldest) = delays.get(name, Delay()), zip(*found, strict=True)
        depth = sum(depths) + delay.depth
        age = max([delay.seconds, *(now - at for at in oldest if at is not None)]) if depth else 0
        waiting = f"{counted(depth, noun)} waiting, the oldest for {say_duration(age)}."
        stuck = f"{waiting} {delay.why or why}".strip() if age >= STUCK_AFTER else None
        return QueueView(name=name, depth=depth, oldest_seconds=age if depth else None, stuck=stuck)

    most = ctx.rules.max_concurrent_turns
    no_slot = f"A node runs {counted(most, 'turn')} at once (CHECKBACK_MAX_CONCURRENT_TURNS)."
    return [
        queue("timers", "timer", (timers.measure_due(tx, now) for timers in _TIMERS)),
        queue("turns", "conversation", [tx.turns.measure_waiting()], no_slot),
        queue("probes", "look", [tx.waits.measure_due_probes(now)]),
        *(
            queue(f"{platform} outbox", "post", [tx.outbox.measure(platform)])
            for platform in ctx.bridges
        ),
    ]


def as_faults(queues: Iterable[QueueView]) -> dict[str, str]:
    return {queue.name: queue.stuck for queue in queues if queue.stuck}
