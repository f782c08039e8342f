"""What this node has done since it started. Only work that was committed counts.

These are plain numbers, so that Prometheus's client is imported only once somebody scrapes them.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

from core.clock import Clock
from storage.tables import Charge, Turn
from storage.transaction import Transaction

TimerKind = Literal["check_in", "schedule"]

LATENESS_BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0, 300.0, 3600.0)


@dataclass(slots=True)
class Lateness:
    """`counts` has one entry for each bound, and a last one for whatever was later still."""

    counts: list[int] = field(default_factory=lambda: [0] * (len(LATENESS_BOUNDS) + 1))
    total_seconds: float = 0

    def observe(self, seconds: float) -> None:
        self.counts[bisect_left(LATENESS_BOUNDS, seconds)] += 1
        self.total_seconds += seconds


class Metrics:
    def __init__(self) -> None:
        self.lateness = {"check_in": Lateness(), "schedule": Lateness()}
        self.turns: Counter[tuple[str, str]] = Counter()  # by cause and outcome
        self.tokens: Counter[tuple[str, str]] = Counter()  # by agent and direction
        self.cached_tokens: Counter[tuple[str, str]] = Counter()  # by agent and kind
        self.cost: dict[tuple[str, str], float] = defaultdict(float)  # by agent and model

    def timer_fired(self, tx: Transaction, clock: Clock, kind: TimerKind, due_at: float) -> None:
        """Record how late a timer was, counting up to the commit that fired it."""
        tx.after_commit(lambda: self.lateness[kind].observe(max(0.0, clock.now() - due_at)))

    def turn_ended(self, tx: Transaction, turn: Turn) -> None:
        labels = str(turn.cause), str(turn.status)
        tx.after_commit(lambda: self.turns.update([labels]))

    def charged(self, tx: Transaction, charge: Charge) -> None:
        def count() -> None:
            self.tokens[charge.agent_id, "input"] += charge.tokens_in
            self.tokens[charge.agent_id, "output"] += charge.tokens_out
            self.cached_tokens[charge.agent_id, "read"] += charge.tokens_cached
            self.cached_tokens[charge.agent_id, "written"] += charge.tokens_cache_written
            if charge.cost is not None:
                self.cost[charge.agent_id, charge.model] += charge.cost

        tx.after_commit(count)
