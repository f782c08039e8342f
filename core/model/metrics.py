"""What this node has done since it started. Only work that was committed counts."""

from typing import Literal

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics

from core.clock import Clock
from storage.tables import Turn
from storage.transaction import Transaction

TimerKind = Literal["check_in", "schedule"]

_LATENESS_BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0, 300.0, 3600.0)


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        lateness = Histogram(
            "checkback_timer_lateness_seconds",
            "From when it was due to its commit.",
            ["kind"],
            buckets=_LATENESS_BOUNDS,
            registry=self.registry,
        )
        self._lateness = {kind: lateness.labels(kind) for kind in ("check_in", "schedule")}
        self._turns = self._counter("turns", "Turns that have ended.", "cause", "outcome")
        self._tokens = self._counter("tokens", "Tokens that models used.", "agent", "direction")

    def timer_fired(self, tx: Transaction, clock: Clock, kind: TimerKind, due_at: float) -> None:
        """It is as late as its commit."""
        tx.after_commit(lambda: self._lateness[kind].observe(max(0.0, clock.now() - due_at)))

    def turn_ended(self, tx: Transaction, turn: Turn) -> None:
        labels = turn.cause, turn.status
        tx.after_commit(lambda: self._turns.labels(*labels).inc())

    def tokens_used(self, tx: Transaction, agent_id: str, tokens_in: int, tokens_out: int) -> None:
        tx.after_commit(lambda: self._tokens.labels(agent_id, "input").inc(max(0, tokens_in)))
        tx.after_commit(lambda: self._tokens.labels(agent_id, "output").inc(max(0, tokens_out)))

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"checkback_{name}", meaning, labels, registry=self.registry)
