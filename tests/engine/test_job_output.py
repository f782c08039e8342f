"""What following a running job costs."""

import pytest

from storage.tables import Event, Job
from tests.support.waiting import until


@pytest.fixture
async def log(world):
    """The log of a job that prints nothing by itself, and has been looked at."""
    await world.start()
    await world.say("run exec sleep 100")
    [job] = await until(lambda: world.rows(Job, Job.launched))
    await world.settle()
    await world.skip(2)
    yield world.ctx.jobs.folder_of(job.id) / "output"
    await world.ctx.jobs.stop(job.id)


async def test_each_output_is_sent_whole_and_only_the_latest_is_kept(world, log):
    before, seen = await world.rows(Event, Event.type == "chat.job.changed"), 0
    for text in ("one", "one\ntwo", "one\ntwo\nthree"):
        log.write_text(text)
        await world.skip(2)
        *kept, latest = sorted(
            await world.rows(Event, Event.type == "chat.job.changed"), key=lambda event: event.seq
        )
        assert (latest.payload["job"]["tail"], latest.seq > seen) == (text, True)
        assert [event.seq for event in kept] == [event.seq for event in before]
        seen = latest.seq


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_silent_job_costs_no_query_and_no_read_of_its_log(world, log, monkeypatch):
    calls, reads = world.ctx.db.calls, []
    monkeypatch.setattr("runners.jobs.host.read_tail", lambda *asked: reads.append(asked))
    await world.live_through(50)
    assert (world.ctx.db.calls, reads) == (calls, [])
