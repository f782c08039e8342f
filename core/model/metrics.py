"""What this node has done since it started. Only work that was committed counts."""

from typing import Literal

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics

from core.clock import Clock
from storage.tables import Charge, Turn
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
        self._cached = self._counter(
            "cached_tokens", "Input tokens that were cached.", "agent", "kind"
        )
        self._cost = self._counter("cost_dollars", "What models cost.", "agent", "model")

    def timer_fired(self, tx: Transaction, clock: Clock, kind: TimerKind, due_at: float) -> None:
        """Record how late a timer was, counting up to the commit that fired it."""
        tx.after_commit(lambda: self._lateness[kind].observe(max(0.0, clock.now() - due_at)))

    def turn_ended(self, tx: Transaction, turn: Turn) -> None:
        labels = turn.cause, turn.status
        tx.after_commit(lambda: self._turns.labels(*labels).inc())

    def charged(self, tx: Transaction, charge: Charge) -> None:
        def count() -> None:
            self._tokens.labels(charge.agent_id, "input").inc(charge.tokens_in)
            self._tokens.labels(charge.agent_id, "output").inc(charge.tokens_out)
            self._cached.labels(charge.agent_id, "read").inc(charge.tokens_cached)
            self._cached.labels(charge.agent_id, "written").inc(charge.tokens_cache_written)
            if charge.cost is not None:
                self._cost.labels(charge.agent_id, charge.model).inc(charge.cost)

        tx.after_commit(count)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"checkback_{name}", meaning, labels, registry=self.registry)
