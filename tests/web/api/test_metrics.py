"""What Prometheus is told."""

import asyncio
import re
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from bridges.web.exposition import expose
from core.api import backlog, spending
from core.ports.bridge import RetryAfter
from core.ports.runner import RunnerError
from core.runtime import timers
from storage.database import StorageError
from tests.support.cast import check_in, done, spend, waiting
from tests.support.service import serving
from tests.support.world import OTHER_THREAD, THREAD

ROOT = Path(__file__).parents[3]
LATENESS = "timer_lateness_seconds"


def samples(text):
    """Values by the name without its prefix, then the labels' values."""
    return {
        (sample.name.removeprefix("checkback_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


async def exposed(world):
    measured = (
        await backlog.measure(world.ctx, world.engine.delays),
        await spending.measure(world.ctx),
    )
    return expose(world.engine, world.engine.faults, *measured)[0].decode()


async def scrape(world):
    return samples(await exposed(world))


async def test_timers_are_counted_by_how_late_they_fired(world):
    await world.start(check_in(600), waiting("Started."), done("Green."))
    await world.say("remind me in 1 minute to stretch")
    await world.say("build it")
    before = await scrape(world)
    assert (before["open_schedules", "armed"], before["open_check_ins", "armed"]) == (1, 1)
    await world.skip(60)
    await world.skip(560)
    after = await scrape(world)
    assert (after["open_schedules", "armed"], after["open_check_ins", "armed"]) == (0, 0)
    assert after[f"{LATENESS}_bucket", "schedule", "0.005"] == 1
    buckets = [after[f"{LATENESS}_bucket", "check_in", bound] for bound in ("5.0", "30.0", "+Inf")]
    assert buckets == [0, 1, 1]
    assert after[f"{LATENESS}_sum", "check_in"] == pytest.approx(20)


async def test_timer_whose_transaction_is_undone_is_not_counted(world):
    await world.start()
    await world.say("remind me in 1 minute to stretch")
    world.clock.jump(60)

    def fire_and_fail(tx):
        assert timers.fire_due(world.ctx, timers.SOONEST.read(tx), tx)
        raise LookupError

    with pytest.raises(LookupError):
        await world.ctx.db.write(fire_and_fail)
    await world.skip(1)
    assert (await scrape(world))[f"{LATENESS}_count", "schedule"] == 1


async def test_turns_are_counted_by_cause_and_outcome_with_their_tokens(world):
    broken = RunnerError("No credit.", retryable=False)
    await world.start(check_in(60), waiting("Started."), broken, asyncio.Event())
    await world.say("build it")
    await world.skip(60)
    await world.say("think hard", place=OTHER_THREAD)
    assert (await scrape(world))["open_turns", "running"] == 1
    await world.say("stop", place=OTHER_THREAD)
    seen = await scrape(world)
    assert {key[1:]: count for key, count in seen.items() if key[0] == "turns_total"} == {
        ("person", "done"): 1,
        ("check_in", "failed"): 1,
        ("person", "cancelled"): 1,
    }
    assert [seen["tokens_total", "assistant", way] for way in ("input", "output")] == [100, 10]


async def test_money_and_budgets_show_and_last_through_a_restart(world):
    await world.start(spend(0.5), "Hello.", daily_budget="2")
    await world.say("hello")
    seen = await scrape(world)
    assert seen["cost_dollars_total", "assistant", "priced"] == 0.5
    assert seen["cached_tokens_total", "assistant", "read"] == 600
    await world.crash()
    seen = await scrape(world)  # the labels come in the order of their names
    assert seen["usage_dollars", "person", "chat:ada", "today"] == 0.5
    assert seen["usage_tokens", "agent", "assistant", "cached", "month"] == 600
    assert seen["budget_used_ratio", "service"] == 0.25


async def test_outbox_shows_its_depth_and_age_until_the_platform_is_back(world):
    await world.start()
    world.chat.failing[THREAD.address] = RetryAfter("It is down.")
    await world.say("remind me in 1 minute to stretch")
    await world.skip(90)
    seen = await scrape(world)
    assert (seen["outbox_depth", "chat"], seen["outbox_age_seconds", "chat"]) == (2, 90)
    world.chat.failing.clear()
    await world.skip(60)
    seen = await scrape(world)
    assert (seen["outbox_depth", "chat"], seen["outbox_age_seconds", "chat"]) == (0, 0)


async def test_running_job_lost_bridge_and_fault_show_and_the_docs_name_every_metric(world):
    await world.start()
    assert (await scrape(world))["bridge_connected", "chat"] == 1
    await world.say("run sleep 60")
    world.inbox.trouble("The socket closed.")
    world.clock.jump(-3600)
    text = await exposed(world)
    await world.say("checkin kill")
    await world.expect("killed by signal")
    seen = samples(text)
    assert (seen["running_jobs",], seen["bridge_connected", "chat"]) == (1, 0)
    assert seen["fault", "clock"] == seen["faults",] == 1
    documented = re.findall(r"^\| `(checkback_\w+)`", (ROOT / "docs/metrics.md").read_text(), re.M)
    assert sorted(documented) == sorted(re.findall(r"^# TYPE (\w+)", text, re.M))


async def test_metrics_need_the_token_and_outlast_the_database(tmp_path, monkeypatch):
    async def away(_):
        raise StorageError("The database is unavailable.")

    async with serving(tmp_path) as api:
        async with api.http.get("/metrics", headers={"Authorization": "Bearer no"}) as refused:
            assert refused.status == 401
        async with api.http.get("/metrics") as answer:
            assert answer.headers["Content-Type"].startswith("text/plain; version=0.0.4")
            assert samples(await answer.text())["running_jobs",] == 0
        monkeypatch.setattr(api.service.engine.ctx.db, "read", away)
        async with api.http.get("/metrics") as answer:
            seen = samples(await answer.text())
        assert ("faults",) in seen
        assert ("running_jobs",) not in seen
