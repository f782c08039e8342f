"""The metrics' names and meanings. `docs/metrics.md` lists them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from core.api.backlog import Backlog
from core.api.queues import as_faults
from core.api.spending import Spending
from core.model.cost_views import Spent
from core.model.metrics import LATENESS_BOUNDS, Metrics
from core.runtime.engine import Engine


def expose(
    engine: Engine, faults: Collection[str], backlog: Backlog | None, spending: Spending | None
) -> tuple[bytes, str]:
    """The body and its media type. The last two are None while the database cannot be read."""
    return generate_latest(_Scrape(engine, faults, backlog, spending)), CONTENT_TYPE_PLAIN_0_0_4


@dataclass(frozen=True)
class _Scrape(Collector):
    engine: Engine
    faults: Collection[str]
    backlog: Backlog | None
    spending: Spending | None

    def collect(self) -> Iterator[Metric]:
        yield from _done(self.engine.ctx.metrics)
        if self.backlog:
            yield from _left(self.backlog)
        if self.spending:
            yield from _spent(self.spending)
            yield from _budgets(self.spending)
        connected = {name: inbox.health.connected for name, inbox in self.engine.inboxes.items()}
        yield _gauge("bridge_connected", "Whether events can arrive.", "platform", connected)
        faults = {*self.faults, *as_faults(self.backlog.queues if self.backlog else ())}
        yield GaugeMetricFamily("checkback_faults", "Faults that stand.", len(faults))
        yield _gauge("fault", "A fault that stands.", "source", dict.fromkeys(faults, 1))


def _done(metrics: Metrics) -> Iterator[Metric]:
    lateness = HistogramMetricFamily(
        "checkback_timer_lateness_seconds", "From when it was due to its commit.", labels=["kind"]
    )
    bounds = [*map(str, LATENESS_BOUNDS), "+Inf"]
    for kind, seen in metrics.lateness.items():
        buckets = list(zip(bounds, accumulate(seen.counts), strict=True))
        lateness.add_metric([kind], buckets, seen.total_seconds)
    yield lateness
    yield _counter("turns", "Turns that have ended.", ("cause", "outcome"), metrics.turns)
    yield _counter("tokens", "Tokens that models used.", ("agent", "direction"), metrics.tokens)
    yield _counter(
        "cached_tokens", "Input tokens that were cached.", ("agent", "kind"), metrics.cached_tokens
    )
    yield _counter("cost_dollars", "What models cost.", ("agent", "model"), metrics.cost)


def _left(backlog: Backlog) -> Iterator[Metric]:
    depths = {name: outbox.depth for name, outbox in backlog.outboxes.items()}
    ages = {name: outbox.oldest_seconds or 0 for name, outbox in backlog.outboxes.items()}
    yield _gauge("outbox_depth", "Posts, edits and deletions owed.", "platform", depths)
    yield _gauge("outbox_age_seconds", "Of the oldest post not yet sent.", "platform", ages)
    yield _gauge("open_check_ins", "Check-ins and watches.", "status", backlog.check_ins)
    yield _gauge("open_schedules", "Reminders and scheduled work.", "status", backlog.schedules)
    yield _gauge("open_turns", "Turns that have not ended.", "status", backlog.turns)
    yield GaugeMetricFamily("checkback_running_jobs", "Jobs on all hosts.", backlog.jobs)
    waiting = {queue.name: queue.depth for queue in backlog.queues}
    waited = {queue.name: queue.oldest_seconds or 0 for queue in backlog.queues}
    yield _gauge("queue_depth", "Work that is due and has to wait.", "queue", waiting)
    yield _gauge("queue_age_seconds", "How long the oldest has waited.", "queue", waited)


def _spent(spending: Spending) -> Iterator[Metric]:
    labels = ["period", "by", "id"]
    dollars = GaugeMetricFamily("checkback_usage_dollars", "What models cost.", labels=labels)
    tokens = GaugeMetricFamily(
        "checkback_usage_tokens", "What they used.", labels=[*labels, "kind"]
    )

    def add(spent: Spent, *values: str) -> None:
        if spent.cost is not None:
            dollars.add_metric(values, spent.cost)
        tokens.add_metric([*values, "input"], spent.tokens_in)
        tokens.add_metric([*values, "output"], spent.tokens_out)
        tokens.add_metric([*values, "cached"], spent.tokens_cached)
        tokens.add_metric([*values, "cache_written"], spent.tokens_cache_written)

    for name, period in spending.periods.items():
        add(period.total, name, "total", "")
        groups = {"person": period.by_person, "agent": period.by_agent, "wait": period.by_wait}
        for by, shares in groups.items():
            for share in shares:
                add(share, name, by, share.id)
    yield from (dollars, tokens)


def _budgets(spending: Spending) -> Iterator[Metric]:
    shares = {
        budget.scope: budget.used / budget.limit if budget.limit else 1.0
        for budget in spending.budgets
        if budget.used is not None and budget.limit is not None
    }
    yield _gauge("budget_used_ratio", "Of a daily budget, today.", "scope", shares)


def _counter(
    name: str, meaning: str, labels: tuple[str, str], counts: Mapping[tuple[str, str], float]
) -> Metric:
    family = CounterMetricFamily(f"checkback_{name}", meaning, labels=labels)
    for values, count in list(counts.items()):  # a copy, because another thread goes on counting
        family.add_metric(values, count)
    return family


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"checkback_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
