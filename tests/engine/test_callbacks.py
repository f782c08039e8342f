"""Work elsewhere reports in: callbacks and heartbeats."""

import re

import pytest

from core.api.callbacks import Report, take_report
from core.errors import NotFound
from tests.support.cast import Use, check_in, done, waiting
from tests.support.world import BEN, THREAD

HOUR, DAY = 3600, 86400


def key_in(text):
    return re.search(r"/ping/([\w-]{36})", text)[1]


async def expect(world, words, **more):
    return key_in(await world.slash(f"expect {words}", place=THREAD, **more))


async def report(world, key, *what):
    await take_report(world.ctx, key, Report(*what))
    await world.settle()


async def test_failure_is_told_once_with_its_code_and_its_output_as_code(world):
    await world.start()
    key = await expect(world, "the export")
    assert not world.posts(key)
    await world.crash()
    await report(world, key, "start")
    await world.skip(600)
    await report(world, key, "log", "table 10/40")
    assert "25% · table 10/40 (about 30 min left)" in world.posts("Expecting")[0].text
    for _ in range(2):
        await report(world, key, "fail", "# disk [full](x)", 73)
    said = "❌ The export failed: exit 73 after 10 min.\n\n```\ntable 10/40\n# disk [full](x)\n```"
    assert (world.last.post.text, world.pings, await world.waited_on()) == (said, ["ada"], [])


async def test_command_that_is_shown_outlasts_a_restart(world):
    await world.start()
    assert "--retry 5 --retry-connrefused" in await world.slash("expect the export", place=THREAD)


async def test_end_wakes_the_agent_that_asked_for_it(world):
    create = Use("create_callback", {"waiting_on": "the render"})
    await world.start(create, waiting("Add it."), done("It is rendered."))
    await world.say("tell me when the render ends")
    assert await world.waited_on() == ["the render"]
    await report(world, key_in(world.agent.results[0].text), "success", "240 frames", 0)
    assert "finished: exit 0.\n```\n240 frames" in world.agent.runs[1].prompt
    assert (world.last.pinged, await world.waited_on()) == (["ada"], [])


async def test_deadline_pings_and_a_late_result_is_still_told(world):
    await world.start()
    key = await expect(world, "the export within 2h")
    await world.press("Snooze")
    await world.skip(2 * HOUR)
    assert world.pings == []
    await world.skip(600)
    assert world.last.text.startswith("❌ The deadline passed: the export has not reported")
    for _ in range(2):
        await report(world, key, "success")
    assert world.last.text == "✅ After its deadline, the export finished."
    assert world.pings == ["ada", "ada"]


@pytest.mark.parametrize("words", ["the export", "the export every 1h"])
async def test_stop_ends_it_and_its_url(world, words):
    await world.start()
    key = await expect(world, words)
    assert await expect(world, words) == key
    await world.say("stop checking", BEN)
    with pytest.raises(NotFound):
        await report(world, key, "fail")
    await world.skip(2 * DAY)
    assert (world.pings, await world.waited_on()) == ([], [])


async def test_heartbeat_pings_once_for_each_trouble_and_needs_no_turn(world):
    await world.start("Unused.", continuation_limit=1)
    key = await expect(world, "the backup every 10m")
    for _ in range(3):
        await world.skip(659)
        await report(world, key, "success")
    assert (len(world.posts("backup")), world.pings) == (1, [])
    await world.skip(660)
    assert "The backup has not reported for 11 min" in world.last.text
    await world.skip(3 * DAY)
    await report(world, key, "fail")
    await report(world, key, "success")
    assert (world.last.text, world.pings) == ("✅ The backup has recovered.", ["ada"])
    for _ in range(2):
        await report(world, key, "fail", "no space", 1)
    assert "no space" in world.last.text
    assert (world.pings, world.agent.runs) == (["ada", "ada"], [])


@pytest.mark.parametrize(("goes_down_at", "missed_at"), [(12, 25), (23.5, 49.5)])
async def test_only_downtime_while_a_report_was_due_is_no_miss(world, goes_down_at, missed_at):
    await world.start()
    await report(world, await expect(world, "the backup every 24h"), "success")
    await world.skip(goes_down_at * HOUR)
    await world.crash(down_for=HOUR)
    now = goes_down_at + 1
    for hour in sorted({25, missed_at}):
        assert world.pings == []
        await world.skip((hour - now) * HOUR)
        now = hour
    assert world.pings == ["ada"]


@pytest.mark.parametrize("has_reported", [True, False])
async def test_restart_before_a_report_is_due_postpones_nothing(world, has_reported):
    await world.start()
    key = await expect(world, "the backup every 40s grace 20s")
    if has_reported:
        await report(world, key, "success")
    await world.skip(19)
    await world.crash(down_for=3)
    await world.skip(38)
    assert world.pings == ["ada"]
    assert "a report may have been lost" in world.last.text


async def test_downtime_excuses_one_miss_in_a_row(world):
    await world.start()
    key = await expect(world, "the backup every 1h")
    await world.crash(down_for=2 * HOUR)
    await report(world, key, "success")
    await world.crash(down_for=2 * HOUR)
    assert world.pings == []
    await world.crash(down_for=2 * HOUR)
    assert world.pings == ["ada"]


async def test_run_that_hangs_is_told_after_a_named_grace(world):
    await world.start()
    await report(world, await expect(world, "the backup every day with a grace of 2h"), "start")
    await world.skip(2 * HOUR)
    assert "The backup started 2 h ago" in world.last.text


async def test_heartbeat_is_no_follow_up_for_another_promise(world):
    await world.start(waiting("I will check back."), check_in(60), "NO_REPLY")
    await expect(world, "the backup every 24h")
    await world.say("build it")
    assert await world.waited_on() == ["the build", "the backup"]


async def test_removed_persons_heartbeat_ends(world):
    await world.start()
    await expect(world, "the backup every 1h", who=BEN)
    world.access = type(world.access)([], ["chat:ada"])
    await world.crash()
    await world.skip(2 * HOUR)
    assert (world.pings, await world.waited_on()) == ([], [])


@pytest.mark.parametrize(("reply", "goes_on"), [("OK.", False), (waiting("It broke."), True)])
async def test_failure_pings_whatever_state_the_agent_gives_it(world, reply, goes_on):
    await world.start(reply, "NO_REPLY")
    await report(world, await expect(world, "the export"), "fail", "", 2)
    assert (world.pings, bool(await world.waited_on())) == (["ada"], goes_on)
    assert goes_on or world.last.text == "OK.\n❌ The export failed: exit 2."
