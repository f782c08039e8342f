"""A queue that is stuck shows at every look, in the status and the metrics, until it moves."""

import asyncio
from types import SimpleNamespace
from unittest.mock import patch

from core.api import overview
from core.ports.bridge import OutcomeUnknown, RetryAfter
from core.ports.probe import Reading, Verdict
from tests.storage.test_faults import limit_disk, on_sqlite
from tests.support.world import OTHER_THREAD, THREAD
from tests.web.api.test_metrics import scrape


async def status(world):
    return await overview.status(world.ctx, [], world.engine.faults, world.engine.delays)


async def shows_steadily(world, name):
    """Gives the last reason, after the queue has been looked at for as long as three leases."""
    for _ in range(2):
        await world.skip(59)
        assert (await status(world)).faults == {}
    for waited in range(135, 255, 17):
        await world.skip(17)
        found, seen = await status(world), await scrape(world)
        [queue] = [queue for queue in found.queues if queue.stuck]
        assert (queue.name, queue.oldest_seconds) == (name, waited)
        assert found.faults == {name: queue.stuck}
        assert (seen["queue_age_seconds", name], seen["queue_depth", name]) == (waited, 1)
        assert seen["fault", name] == seen["faults",] == 1
    return queue.stuck


async def test_turn_that_finds_no_slot_shows_but_not_one_behind_its_own_thread(world):
    await world.start(thinking := asyncio.Event(), "1", "2", "3", max_concurrent_turns=1)
    await world.say("think hard")
    await world.say("and then this")
    await world.skip(200)
    await world.say("hello", place=OTHER_THREAD)
    why = await shows_steadily(world, "turns")
    assert why.startswith("1 conversation waiting")
    assert "CHECKBACK_MAX_CONCURRENT_TURNS" in why
    thinking.set()
    await world.settle()
    assert [queue.depth for queue in (await status(world)).queues] == [0, 0, 0, 0]


@on_sqlite
async def test_look_that_does_not_end_shows_although_it_is_claimed_again(world, monkeypatch):
    async def look(*_, **__):
        await answered.wait()
        return Reading(Verdict.NOT_YET, "Not there.", {})

    answered = asyncio.Event()
    await world.start()
    monkeypatch.setattr(world.ctx.prober, "look", look)
    await world.say("/checkin watch file done.txt")
    assert (await shows_steadily(world, "probes")).startswith("1 look waiting")
    answered.set()
    await world.settle()
    assert (await status(world)).faults == {}


@on_sqlite
async def test_post_that_cannot_be_delivered_shows_with_its_cause(world):
    await world.start()
    world.chat.failing[THREAD.address] = RetryAfter("It is down.")
    await world.say("remind me in 1 hour to stretch")
    assert (await shows_steadily(world, "chat outbox")).endswith("It is down.")
    world.chat.failing.clear()
    await world.skip(15)
    assert (await status(world)).faults == {}


@on_sqlite
async def test_edit_that_keeps_failing_shows_too(world):
    await world.start("Hello.")
    await world.say("hello")
    world.chat.failing[THREAD.address] = OutcomeUnknown("It is down.")
    await world.write_in(lambda here: here.edit(here.row.last_message, card="New."))
    assert (await shows_steadily(world, "chat outbox")).endswith("It is down.")


@on_sqlite
async def test_disk_with_room_for_small_writes_only_shows_steadily(world):
    await world.start()
    await world.say("remind me in 1 minute to stretch")
    limit_disk(world, 1)

    def post_too_much(here, _):
        here.notice("long " * 10_000)
        here.tx.flush()

    seen = []
    with patch("core.schedules.firing.fire", post_too_much):
        await world.skip(60)
        await world.live_through(5)
        for _ in range(20):
            await world.skip(0.5)
            seen.append(world.ctx.db.fault)
            assert "disk is full" in (await status(world)).faults["database"]
        assert None in seen  # a small write has succeeded in between
        await world.skip(120)
        assert "1 timer waiting" in (await status(world)).faults["timers"]
    limit_disk(world, 10**6)
    await world.live_through(15)
    assert ((await status(world)).faults, len(world.posts("⏰ stretch"))) == ({}, 1)


@on_sqlite
async def test_full_disk_shows_before_any_write_has_failed(world, monkeypatch):
    await world.start()
    with monkeypatch.context() as full:
        full.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=4096))
        assert "under 1 MB free" in (await status(world)).faults["disk"]
        assert (await scrape(world))["fault", "disk"] == 1
        assert not await overview.can_work(world.ctx)
    assert (await status(world)).faults == {}
