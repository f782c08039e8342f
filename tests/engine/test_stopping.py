"""Stop means stop."""

import asyncio

import pytest

from core import wording
from core.ports.bridge import Reach
from tests.support.cast import check_in, done, waiting
from tests.support.world import BEN, EVE, OTHER_THREAD, THREAD

TWO_WAITS = (check_in(600, "the staging deploy"), check_in(900, "the render"), waiting("On both."))


@pytest.mark.parametrize(
    "words",
    ["Stop checking.", "ok you can stop checking now", "/checkin stop", "checkin stop", "STOP"],
)
async def test_stop_needs_no_model_and_pings_nobody(world, words):
    await world.start(*TWO_WAITS)
    await world.say("watch both")
    await world.say(words, BEN)
    await world.skip(1000)
    assert "Stopped" in world.last.text
    assert (await world.open_check_ins(), len(world.agent.runs), world.pings) == ([], 1, [])
    assert not any(post.buttons for post in world.posts())


@pytest.mark.parametrize("words", ["stop checking on the deployment", "/checkin stop deploy"])
async def test_stop_on_one_thing_matches_by_stem(world, words):
    await world.start(*TWO_WAITS)
    await world.say("watch both")
    await world.say(words)
    assert await world.waited_on() == ["the render"]


async def test_stop_in_another_language_needs_no_model(world):
    await world.start(*TWO_WAITS)
    await world.say("watch both")
    await world.say("Hör bitte auf, den Deploy zu prüfen")
    assert await world.waited_on() == ["the render"]
    await world.say("不用再检查了，谢谢！")
    assert (await world.open_check_ins(), len(world.agent.runs)) == ([], 1)


async def test_several_matches_are_asked_about_with_buttons(world):
    await world.start(check_in(600, "EU deploy"), check_in(900, "US deploy"), waiting("On both."))
    await world.say("watch both")
    await world.say("stop checking on the deploy")
    assert list(world.last.buttons) == ["EU deploy", "US deploy"]
    await world.press("US deploy")
    assert await world.waited_on() == ["EU deploy"]


@pytest.mark.parametrize(
    "words",
    [
        "stop checking on the database",
        "don't stop checking",
        "why did you stop checking?",
        "stop checking if it fails",
    ],
)
async def test_what_is_no_stop_or_matches_nothing_goes_to_the_agent(world, words):
    await world.start(*TWO_WAITS, "Understood.")
    await world.say("watch both")
    await world.say(words)
    assert (len(await world.open_check_ins()), world.last.post.text) == (2, "Understood.")


async def test_stop_skips_the_queue_and_beats_a_check_in_in_flight(world):
    thinking = asyncio.Event()
    await world.start(thinking, check_in(60), waiting("I'll check back."))
    await world.say("build it")
    await world.say("stop checking")
    assert "Stopped" in world.last.text
    thinking.set()
    await world.settle()
    assert world.agent.results[0].failed
    assert (await world.open_check_ins(), len(world.agent.runs)) == ([], 1)


@pytest.mark.parametrize("stop", ["stop checking", "stop checking on the build", "Cancel"])
async def test_stop_beats_a_re_arm_under_any_name(world, stop):
    looking = asyncio.Event()
    await world.start(check_in(60), waiting("On."), looking, check_in(60, "CI"), waiting("Still."))
    await world.say("build it")
    await world.skip(60)
    await (world.press(stop) if stop == "Cancel" else world.say(stop))
    looking.set()
    await world.skip(1000)
    assert (await world.open_check_ins(), len(world.agent.runs), world.pings) == ([], 2, [])


async def test_stop_on_one_thing_lets_the_turn_arm_another(world):
    thinking = asyncio.Event()
    await world.start(
        check_in(600, "the deploy"), thinking,
        check_in(600, "deploying"), check_in(600, "the render"), waiting("On it."),
    )  # fmt: skip
    await world.say("watch both")
    await world.say("stop checking on the deploy")
    thinking.set()
    await world.settle()
    assert await world.waited_on() == ["the render"]


async def test_stop_on_another_thing_leaves_a_woken_turn_its_backup(world):
    looking = asyncio.Event()
    await world.start(*TWO_WAITS, looking, "Going on.", "NO_REPLY")
    await world.say("watch both")
    await world.skip(600)
    await world.say("stop checking on the render")
    looking.set()
    await world.settle()
    assert await world.waited_on() == ["the staging deploy"]


async def test_stop_holds_for_a_turn_that_a_crash_cut_off(world):
    await world.start(asyncio.Event(), check_in(60), waiting("On."))
    await world.say("build it")
    await world.say("stop checking")
    await world.crash()
    assert await world.open_check_ins() == []


async def test_later_request_can_wait_again(world):
    await world.start(check_in(60), waiting("On."), check_in(60), waiting("Again."), done("End."))
    await world.say("build it")
    await world.say("stop checking")
    await world.say("actually, do keep an eye on it")
    await world.skip(60)
    assert world.last.post.text == "End."


async def test_stranger_stops_nothing(world):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it")
    await world.say("stop checking", EVE)
    assert "not allowed" in await world.press("Cancel", EVE)
    assert await world.waited_on() == ["the build"]


async def test_overheard_stop_counts_only_where_something_is_waited_on(world):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it")
    await world.say("nice weather", BEN, reach=Reach.OVERHEARD)
    await world.say("stop checking", BEN, reach=Reach.OVERHEARD)
    await world.say("stop checking", BEN, reach=Reach.OVERHEARD)
    assert (len(world.posts("Stopped")), len(world.agent.runs)) == (1, 1)


async def test_command_from_a_channel_acts_on_the_callers_own_waits(world):
    await world.start(
        check_in(600, "her export"), waiting("One."),
        check_in(700, "his render"), waiting("Two."),
        check_in(800, "her upload"), waiting("Three."),
    )  # fmt: skip
    await world.say("export")
    await world.say("render", BEN)
    await world.say("upload", place=OTHER_THREAD)
    listing = await world.slash("list")
    assert ["her export" in listing, "her upload" in listing, "his" in listing] == [1, 1, 0]
    assert "Stopped" in await world.slash("stop")
    assert await world.waited_on() == ["his render"]
    assert [len(world.posts("Stopped", place)) for place in (THREAD, OTHER_THREAD)] == [1, 1]


async def test_stop_in_another_thread_stops_nothing_and_says_where_the_wait_is(world):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it")
    await world.say("stop checking", place=OTHER_THREAD)
    assert "still checking on the build in another thread" in world.last.text
    assert await world.waited_on() == ["the build"]


@pytest.mark.parametrize(("asked", "backups"), [("render it", 1), ("deploy it", 0)])
async def test_stop_that_matches_nothing_forbids_only_a_backup_for_that(world, asked, backups):
    thinking = asyncio.Event()
    await world.start(thinking, waiting("Started."), "Nothing like it.", "NO_REPLY")
    await world.say(asked)
    await world.say("stop checking on the deploy")
    thinking.set()
    await world.settle()
    assert len(await world.open_check_ins()) == backups


async def test_promise_after_a_stop_says_that_nothing_is_set_and_a_queued_one_is_kept(world):
    thinking = asyncio.Event()
    await world.start(check_in(600), waiting("On."), thinking, waiting("Still."), waiting("His."))
    await world.say("build it")
    await world.say("how is it?")
    await world.say("render mine", BEN)
    await world.press("Cancel")
    thinking.set()
    await world.settle()
    assert "No check-in is set" in world.posts("Still.")[0].text
    assert await world.waited_on() == ["“render mine”"]


async def test_a_refusal_shows_a_subject_as_the_card_does(world):
    await world.start(check_in(60, "[prod] *.sql"), waiting("On."), asyncio.Event())
    await world.say("migrate")
    shown, cancel = wording.escape("[prod] *.sql"), world.action("Cancel")
    await world.skip(60)
    await world.say("/checkin snooze")
    assert f"looking at {shown} just now" in world.last.text
    assert f"looking at {shown} just now" in await world.press("Snooze")
    await world.say("stop checking")
    assert f"on {shown} has already ended" in await world.press("Cancel", action=cancel)
