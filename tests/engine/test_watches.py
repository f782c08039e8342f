"""Watches, probing a real server on loopback."""

import asyncio
import time

import pytest

from core.parsing.watches import read_watch
from runners.probes.access import WatchAccess
from runners.probes.prober import Probes
from storage.tables import Job, Wait
from tests.support.cast import Use, done, waiting
from tests.support.github import RUN_LINK, FakeGitHub, task
from tests.support.waiting import until
from tests.support.world import BEN


async def next_probe_in(world):
    """Waits until the look that is under way has been recorded."""

    async def recorded():
        [watch] = await world.rows(Wait)
        lease = watch.probe_at is not None and watch.probe_at - world.clock.now() in (0, 40)
        return None if lease else watch

    watch = await until(recorded)
    await world.settle()
    return watch.probe_at and watch.probe_at - world.clock.now()


async def probe_again(world, times=1):
    for _ in range(times):
        await world.skip(await next_probe_in(world))
    await next_probe_in(world)


async def test_watch_is_silent_and_free_until_the_url_comes_up(world, site):
    await world.start(check_in_max_chain=1, continuation_limit=1)
    await world.say(f"tell me when {site.url} is up")
    await probe_again(world, 3)
    await world.crash()
    assert (len(site.asked), len(world.posts()), world.pings) == (4, 1, [])
    site.status = 200
    await probe_again(world)
    assert (world.last.pinged, await world.open_check_ins()) == (["ada"], [])
    assert world.posts()[0].buttons == {}


async def test_interval_backs_off_unless_it_is_given(world, site):
    await world.start()
    await world.say(f"/checkin watch {site.url}")
    assert await next_probe_in(world) == 5
    await world.skip(1000)
    assert await next_probe_in(world) == 100
    await world.skip(10_000)
    assert await next_probe_in(world) == 300


async def test_agents_watch_wakes_it_only_when_the_condition_is_met(world, site):
    watch = Use("watch", {"target": site.url, "until": "contains ready", "every_seconds": 30})
    await world.start(watch, waiting("Watching."), done("It is ready."))
    site.status = 200
    await world.say("tell me when it is ready")
    await probe_again(world, 2)
    assert len(world.agent.runs) == 1
    site.body = "ready"
    await probe_again(world)
    assert "Watch ended" in world.agent.runs[1].prompt
    assert (world.last.post.text, world.pings) == ("It is ready.", ["ada"])


@pytest.mark.parametrize("until_it", ["changes", "contains stage from now on"])
@pytest.mark.parametrize("kind", ["url", "file"])
async def test_watch_that_is_set_again_sees_what_happened_while_the_agent_answered(
    world, site, kind, until_it
):
    log, answering = world.folder / "deploy.log", asyncio.Event()

    def show(text):
        site.body = text
        log.write_text(text)

    target = site.url if kind == "url" else str(log)
    watch = Use("watch", {"target": target, "kind": kind, "until": until_it})
    await world.start(watch, waiting("On."), answering, watch, waiting("Canary."), done("Live."))
    site.status = 200
    show("stage running\n")
    await world.say("keep an eye on it")
    delay = await next_probe_in(world)
    show("stage running\nstage canary\n")
    await world.skip(delay)
    await until(lambda: len(world.agent.runs) == 2)
    show("stage running\nstage canary\nstage live\n")
    answering.set()
    assert (await world.expect("Live.")).pinged == ["ada"]


async def test_probe_that_cannot_do_its_work_is_reported_once(world, site):
    await world.start()
    site.status = 200
    await world.say(f"watch {site.url} until state is done every 1s")
    await probe_again(world, 3)
    [notice] = world.posts("cannot watch")
    assert ("state" in notice.text, world.pings) == (True, ["ada"])
    site.body = '{"state": "done"}'
    await probe_again(world)
    assert await world.open_check_ins() == []


async def test_recovery_is_told_once_and_only_the_first_break_pings(world, site):
    await world.start()
    site.status = 200
    await world.say(f"watch {site.url} until state is done every 1s")
    await next_probe_in(world)
    for body in ['{"state": "busy"}', "{}"] * 3:
        site.body = body
        await probe_again(world, 2)
    told = [len(world.posts(text)) for text in ("cannot watch", "I can watch", "broken again")]
    assert (told, len(world.posts()), world.pings) == ([1, 1, 1], 4, ["ada"])


async def test_finding_names_its_subject_and_quotes_a_new_line_across_a_crash(world):
    await world.start()
    log = world.folder / "train.log"
    log.write_text("OOM yesterday\n")
    await world.say("watch ./train.log until it contains Traceback or OOM from now on")
    await next_probe_in(world)
    await world.crash()
    log.write_text("OOM yesterday\nOOM on rank 3\nstep 2\n")
    await probe_again(world)
    finding = await world.expect("./train.log contains “OOM” in the line “OOM on rank 3”.")
    assert finding.pinged == ["ada"]


async def test_time_of_stillness_is_not_taken_for_the_deadline(world):
    await world.start()
    (world.folder / "a.log").write_text("step 7\n")
    await world.say("tell me when ./a.log stops changing for 10m")
    await next_probe_in(world)
    await world.skip(601)
    assert (await world.expect("has not changed for 10 min")).pinged == ["ada"]


async def test_condition_that_is_not_understood_is_refused(world, site):
    await world.start()
    await world.say(f"/checkin watch {site.url} until it contains error and timeout")
    assert ("in quotes" in world.last.text, await world.open_check_ins()) == (True, [])


@pytest.mark.parametrize(
    ("text", "condition", "limit"),
    [
        ("watch ./a until it stops changing for 10m for 2h", "it stops changing for 10m", 7200),
        ("watch ./a for 2h until it is quiet for 10m every 5s", "it is quiet for 10m", 7200),
        ("wait for ./a to stop growing for 1 min", "stop growing for 1 min", None),
        ("ping me if ./a stops changing for 10m", "stops changing for 10m", None),
        ("tell me when ./a goes quiet for 5m", "goes quiet for 5m", None),
        ("watch ./a until state is idle for 2h", "state is idle", 7200),
        ("watch ./a until it says no changes for 2h", "it says no changes", 7200),
        ("From now on, tell me if ./a contains x or y", "contains x or y from now on", None),
        ("watch ./a from now on until it says x for 1h", "it says x from now on", 3600),
        ('watch ./a until it says "from now on"', 'it says "from now on"', None),
        ('watch ./a for "__main__" or `*x*`, thanks', '"__main__" or `*x*`', None),
        ("watch ./a until it matches /_x_ for 5m,?/i.", "it matches /_x_ for 5m,?/i", None),
        ("watch ./a until it contains OOM for the night", "it contains OOM", None),
        (
            'watch ./a until it says "watch ./b till morning"',
            'it says "watch ./b till morning"',
            None,
        ),
        ("watch ./a until it has /tmp/x for 5m", "it has /tmp/x", 300),
        ("watch ./a until it contains done and then ping me", "it contains done", None),
    ],
)
def test_what_people_type_reaches_the_condition_whole(text, condition, limit):
    request = read_watch(text)
    assert (request.probe.until, request.give_up_after) == (condition, limit)


async def test_deadline_ends_the_watch_with_what_was_last_seen(world, site):
    await world.start()
    await world.say(f"watch {site.url} for 2h")
    await next_probe_in(world)
    await world.skip(7200)
    last = await world.expect("deadline passed")
    assert ("503" in last.text, last.pinged) == (True, ["ada"])


async def test_stop_checking_ends_the_probes_and_done_does_not(world, site):
    await world.start(done("Four."))
    await world.say(f"/checkin watch {site.url} every 1s")
    await next_probe_in(world)
    await world.say("2 + 2?")
    assert len(await world.open_check_ins()) == 1
    await world.say("stop checking")
    await world.skip(60)
    assert (len(site.asked), await world.open_check_ins()) == (1, [])


@pytest.mark.parametrize("target", ["{url}", "file /etc/hostname", "pid 1", "command `true`"])
async def test_member_cannot_watch_what_is_private(world, site, target):
    await world.start()
    await world.say(f"/checkin watch {target.format(url=site.url)}", BEN)
    assert "operator" in world.last.text
    assert (len(site.asked), await world.open_check_ins()) == (0, [])


async def test_models_command_probe_is_approved_like_a_job(world):
    await world.start(Use("watch", {"target": "touch probed", "kind": "command"}), "No then.")
    await world.say("wait for it")
    assert "touch probed" in world.last.text
    await world.press("Reject")
    assert (await world.open_check_ins(), (world.folder / "probed").exists()) == ([], False)


async def test_card_of_a_job_shows_its_progress_its_estimate_and_a_stall(world):
    # A log's times are the file system's. The first line comes some seconds into the job.
    world.clock.jump(time.time() - world.clock.now() - 5)
    await world.start()
    steps = "for n in 10 20 30; do echo $n/40; until [ -e go$n ]; do sleep 0.02; done; done"
    await world.say(f"run {steps}")
    [job] = await world.rows(Job)

    async def has_printed(text):
        return text in (await world.ctx.jobs.output(job.id, 100)).text

    async def card_shows(text):
        await world.skip(2)
        return world.posts(text)

    try:
        await until(lambda: has_printed("10/40"))
        await until(lambda: card_shows("25%"))
        assert " left" in world.last.text
        (world.folder / "go10").touch()
        await until(lambda: has_printed("20/40"))
        await until(lambda: card_shows("▰▰▰▰▰▱▱▱▱▱ 50%"))
        await until(lambda: _skip_until_stalled(world))
        assert (len(world.posts("possibly stalled: it has")), world.pings) == (1, ["ada"])
    finally:
        for gate in ("go10", "go20", "go30"):
            (world.folder / gate).touch()


async def _skip_until_stalled(world):
    await world.skip(300)
    return world.posts("possibly stalled: it has")


async def test_page_that_is_up_at_once_is_not_passed_off_as_a_result(world, site):
    site.status = 200
    await world.start()
    await world.say(f"keep an eye on {site.url}")
    asked = await world.expect("It was up already, so nothing is being watched. What should I")
    assert ("✅" in asked.text, "❌" in asked.text, asked.pinged) == (False, False, ["ada"])
    assert await world.open_check_ins() == []
    await world.say(f"watch {site.url} until it changes")
    assert "Watching for" in world.last.text


async def test_run_that_had_already_passed_is_a_result(world, monkeypatch):
    async with FakeGitHub() as github:
        github.set_run("success", task("test", "success"))
        probes = Probes(world.clock, {}, WatchAccess(github_api_url=github.url))
        monkeypatch.setattr("tests.support.world.Probes", lambda *_, **__: probes)
        await world.start()
        await world.say(f"keep an eye on {RUN_LINK}")
        assert "up already" not in (await world.expect("CI passed")).text
