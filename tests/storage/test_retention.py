"""What is removed after a while, and what never is."""

import os

from core.ports.bridge import Upload
from core.runtime import retention
from storage.tables import Event, HandledEvent, Job, Message, Schedule, Transition, Wait
from tests.support.cast import check_in, done, job, waiting
from tests.support.world import OTHER_THREAD, delete

DAY = 86400


async def tidy_after(world, seconds):
    world.clock.jump(seconds)
    await retention.tidy(world.ctx)


async def test_deltas_go_within_hours_and_other_events_after_the_setting(world, monkeypatch):
    monkeypatch.setattr(retention, "_BATCH", 2)
    await world.start("Hello.", retention_days=10)
    await world.say("hello")
    kinds = [event.type for event in await world.rows(Event)]
    await world.skip(3601)
    assert "content_delta" in kinds
    assert sorted(event.type for event in await world.rows(Event)) == sorted(
        kind for kind in kinds if kind != "content_delta"
    )
    latest = max(event.seq for event in await world.rows(Event))
    await tidy_after(world, 10 * DAY)
    assert [event.seq for event in await world.rows(Event)] == [latest]
    assert (await world.rows(HandledEvent), len(await world.rows(Message))) == ([], 2)


async def test_receipts_outlast_a_short_setting_so_that_no_repeat_is_acted_on(world):
    await world.start("Hello.", retention_days=1)
    await world.say("hello")
    await tidy_after(world, 6 * DAY)
    assert len(await world.rows(HandledEvent)) == 1


async def test_only_lives_that_are_long_over_lose_their_transitions(world):
    await world.start(check_in(60), waiting("Started."), done("Green."), retention_days=1)
    await world.say("build it")
    await world.say("remind me in 5 days to stretch")
    await world.skip(60)
    [wait], [reminder] = await world.rows(Wait), await world.rows(Schedule)
    await tidy_after(world, DAY - 30)
    assert len(await world.rows(Transition, Transition.subject_id == wait.id)) == 4
    await tidy_after(world, 60)
    assert [step.subject_id for step in await world.rows(Transition)] == [reminder.id]


async def test_log_of_an_ended_job_is_discarded(world):
    script = [job("echo hello"), check_in(600), waiting("Started."), done("Green.")]
    await world.start(*script, approvals="auto")
    await world.say("build it")
    await world.expect("Green.")
    [ended] = await world.rows(Job)
    await tidy_after(world, ended.ended_at - world.clock.now() + 29 * DAY)
    assert "hello" in (await world.ctx.jobs.output(ended.id, 100)).text
    await tidy_after(world, 2 * DAY)
    assert list((world.folder / "jobs").iterdir()) == []


async def test_upload_goes_once_no_message_has_it(world):
    async def fetch():
        return b"text"

    await world.start("Read.", "Read.")
    upload = Upload("notes.txt", "text/plain", 4, fetch)
    await world.say("read this", uploads=(upload,))
    await world.say("read this", uploads=(upload,), place=OTHER_THREAD)
    kept, orphaned = (run.files[0].path for run in world.agent.runs)
    for path in (kept, orphaned):
        os.utime(path, (world.clock.now(),) * 2)
    await world.write_in(delete, OTHER_THREAD)
    await tidy_after(world, DAY - 1)
    assert orphaned.exists()
    await tidy_after(world, 2)
    assert (kept.exists(), orphaned.exists()) == (True, False)
