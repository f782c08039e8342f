"""What this node has done since it started. Only work that was committed counts."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from core.clock import Clock
from storage.tables import Turn
from storage.transaction import Transaction

TimerKind = Literal["check_in", "schedule"]

LATENESS_BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0, 300.0, 3600.0)


@dataclass(slots=True)
class Lateness:
    # For each bound, the timers between the one before and it. The last are over all of them.
    counts: list[int] = field(default_factory=lambda: [0] * (len(LATENESS_BOUNDS) + 1))
    seconds: float = 0.0


class Metrics:
    """Written on the database's writer thread alone, so a reader needs only to copy."""

    def __init__(self) -> None:
        self.lateness: dict[TimerKind, Lateness] = {"check_in": Lateness(), "schedule": Lateness()}
        self.turns: Counter[tuple[str, str]] = Counter()  # by cause and outcome
        self.tokens: Counter[tuple[str, str]] = Counter()  # by agent and direction

    def timer_fired(self, tx: Transaction, clock: Clock, kind: TimerKind, due_at: float) -> None:
        """It is as late as its commit."""
        tx.after_commit(partial(self._observe, clock, kind, due_at))

    def turn_ended(self, tx: Transaction, turn: Turn) -> None:
        tx.after_commit(partial(self.turns.update, {(turn.cause, turn.status): 1}))

    def tokens_used(self, tx: Transaction, agent_id: str, tokens_in: int, tokens_out: int) -> None:
        used = {(agent_id, "input"): tokens_in, (agent_id, "output"): tokens_out}
        tx.after_commit(partial(self.tokens.update, used))

    def _observe(self, clock: Clock, kind: TimerKind, due_at: float) -> None:
        lateness, seconds = self.lateness[kind], max(0.0, clock.now() - due_at)
        lateness.counts[bisect_left(LATENESS_BOUNDS, seconds)] += 1
        lateness.seconds += seconds
