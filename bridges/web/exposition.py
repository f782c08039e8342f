"""The metrics' names and meanings. `docs/metrics.md` lists them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import (
    GaugeMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from core.api.backlog import Backlog
from core.runtime.engine import Engine


def expose(engine: Engine, faults: Collection[str], backlog: Backlog | None) -> tuple[bytes, str]:
    """The body and its media type. `backlog` is None while the database cannot be read."""
    return generate_latest(_Scrape(engine, faults, backlog)), CONTENT_TYPE_PLAIN_0_0_4


@dataclass(frozen=True)
class _Scrape(Collector):
    engine: Engine
    faults: Collection[str]
    backlog: Backlog | None

    def collect(self) -> Iterator[Metric]:
        yield from self.engine.ctx.metrics.registry.collect()
        if self.backlog:
            yield from _left(self.backlog)
        connected = {name: inbox.health.connected for name, inbox in self.engine.inboxes.items()}
        yield _gauge("bridge_connected", "Whether events can arrive.", "platform", connected)
        yield GaugeMetricFamily("checkback_faults", "Faults that stand.", len(self.faults))
        yield _gauge("fault", "A fault that stands.", "source", dict.fromkeys(self.faults, 1))


def _left(backlog: Backlog) -> Iterator[Metric]:
    depths = {name: outbox.depth for name, outbox in backlog.outboxes.items()}
    ages = {name: outbox.oldest_seconds or 0 for name, outbox in backlog.outboxes.items()}
    yield _gauge("outbox_depth", "Posts, edits and deletions owed.", "platform", depths)
    yield _gauge("outbox_age_seconds", "Of the oldest post not yet sent.", "platform", ages)
    yield _gauge("open_check_ins", "Check-ins and watches.", "status", backlog.check_ins)
    yield _gauge("open_schedules", "Reminders and scheduled work.", "status", backlog.schedules)
    yield _gauge("open_turns", "Turns that have not ended.", "status", backlog.turns)
    yield GaugeMetricFamily("checkback_running_jobs", "Jobs on all hosts.", backlog.jobs)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"checkback_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
