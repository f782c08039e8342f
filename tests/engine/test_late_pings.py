"""Pings that come again when nobody reacts, and pings that wait for the morning."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from core.api.callbacks import Report, take_report
from core.model.pings import PingReason, quiet_until
from core.ports.bridge import Place, Reach, Sender
from storage.tables import AuditEntry, CallbackRow, Person
from tests.support.cast import Use, check_in, done, job, waiting
from tests.support.world import BEN, CAL, OTHER_THREAD

FAILED = "The build broke.\n\nState: failed"
ADAS, BENS = Place("ada", "ada", direct=True), Place("ben", "ben", direct=True)
HOUR = 3600


def coming_hours(world, hours):
    now = datetime.fromtimestamp(world.clock.now(), ZoneInfo("America/Los_Angeles"))
    return f"{now:%I:%M%p}-{now + timedelta(hours=hours):%I:%M%p}"


async def test_a_failure_pings_once_unless_escalation_is_set(world):
    await world.start(check_in(60), waiting("On."), FAILED)
    await world.say("build it")
    await world.live_through(HOUR)
    assert (world.pings, world.last.buttons) == (["ada"], {})


async def test_a_failure_pings_again_then_a_second_person_and_then_no_more(world):
    await world.start(check_in(60), waiting("On."), FAILED)
    await world.say("/checkin list", BEN)
    await world.say("/checkin escalate after 10m to @Ben")
    await world.say("build it")
    await world.skip(60)
    await world.crash(down_for=599)
    assert world.pings == ["ada"]
    await world.skip(1)
    assert "Nobody has reacted to this for 10 min" in world.last.text
    assert "The build broke." in world.last.text
    await world.skip(600)
    await world.skip(24 * HOUR)
    assert world.pings == ["ada", "ada", "ben"]


@pytest.mark.parametrize("reaction", ["press", "write"])
async def test_a_reaction_ends_the_escalation_of_an_approval(world, reaction):
    await world.start(job("make"), "I could not.", approval_timeout=HOUR)
    await world.slash("escalate all every 5m 3 times")
    await world.say("build it")
    await world.skip(300)
    if reaction == "press":
        await world.press("Got it", BEN)
    else:
        await world.say("@Ada looking", BEN, reach=Reach.IN_THREAD, mentions_person=True)
    await world.skip(900)
    assert world.pings == ["ada", "ada"]
    assert [sorted(post.buttons) for post in world.posts("May I run")][-2:] == [
        ["Approve", "Keep allowing", "Reject"],
        [],
    ]


async def test_trouble_that_is_over_is_not_escalated_and_good_news_never_is(world):
    await world.start(check_in(60), waiting("On."), done("Green."))
    await world.say("/checkin escalate 10m")
    await world.say("/checkin expect the export every 24h")
    await world.say("build it")
    [callback] = await world.rows(CallbackRow)
    for signal in ("fail", "success"):
        await take_report(world.ctx, callback.key, Report(signal))
    await world.live_through(HOUR)
    assert [post.pinged for post in world.posts() if post.pinged] == [["ada"], ["ada"]]
    assert not any("Got it" in post.buttons for post in world.posts())


async def test_a_second_person_who_cannot_see_the_chat_is_told_in_their_own(world):
    await world.start(check_in(60), waiting("On."), FAILED)
    await world.say("/checkin list", BEN, BENS)
    await world.say("/checkin escalate after 10m to Ben", place=ADAS)
    await world.say("build it", place=ADAS)
    await world.skip(60)
    await world.crash(down_for=HOUR)
    assert [post.pinged for post in world.posts("Nobody has reacted", BENS)] == [["ben"]]
    assert sorted(world.pings) == ["ada", "ada", "ben"]


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        ("10m to @Eve", "nobody called @Eve"),
        ("10m to @channel", "never to a group"),
        ("5s", "at the soonest"),
        ("5m 99 times", "5 times at the most"),
        ("all 10m", "Only an operator"),
        ("soon", "cannot read"),
    ],
)
async def test_an_escalation_that_cannot_work_is_refused(world, words, refusal):
    await world.start()
    await world.say(f"/checkin escalate {words}", BEN)
    assert refusal in world.last.text.replace("\\", "")


async def test_good_news_is_posted_at_once_and_pings_in_the_morning_as_one_digest(world):
    waits = [step for delay in (60, 120, 180) for step in (check_in(delay), waiting("On."))]
    await world.start(*waits, done("Built."), done("Rendered."), FAILED)
    await world.say(f"/checkin quiet {coming_hours(world, 8)}")
    await world.say("build it")
    await world.press("Ping me too", BEN)
    await world.say("render it", place=OTHER_THREAD)
    await world.say("test it", place=Place("third", "channel"))
    await world.say("remind me in 1 hour to take the pill")
    await world.live_through(180)
    await world.crash(down_for=HOUR)
    pinged = {post.post.text: post.pinged for post in world.posts() if post.pinged}
    assert pinged == {"Built.": ["ben"], "The build broke.": ["ada"], "⏰ take the pill": ["ada"]}
    assert world.posts("Rendered.")
    await world.skip(7 * HOUR)
    [digest] = world.posts("During your quiet hours")
    assert digest.pinged == ["ada"]
    assert "✅ Built." in digest.text and "✅ Rendered." in digest.text


async def test_whoever_chooses_so_sleeps_through_everything_and_no_chat_rings(world):
    await world.start(check_in(60), waiting("On."), check_in(90), waiting("On."), FAILED, FAILED)
    await world.say(f"/checkin quiet {coming_hours(world, 8)} all", place=ADAS)
    await world.say("/checkin escalate all 10m", place=ADAS)
    await world.say("build it", place=ADAS)
    await world.say("build this too")
    await world.live_through(HOUR)
    assert world.pings == []
    assert [post.post.notify for post in world.posts("The build broke.")] == [False, False]
    await world.slash("quiet off")
    [digest] = world.posts("During your quiet hours", ADAS)
    assert (digest.text.count("❌ The build broke."), world.pings) == (2, ["ada"])


async def test_whoever_has_written_in_the_thread_since_needs_no_digest(world):
    await world.start(check_in(60), waiting("On."), done("Built."))
    await world.say(f"/checkin quiet {coming_hours(world, 8)}")
    await world.say("build it")
    await world.skip(60)
    await world.say("/checkin list")
    await world.skip(8 * HOUR)
    assert world.pings == []


async def test_a_wait_that_is_ended_for_a_teammate_wakes_no_follower(world):
    await world.start(check_in(600), waiting("On."))
    await world.say(f"/checkin quiet {coming_hours(world, 8)}")
    await world.say("build it")
    [wait] = await world.open_check_ins()
    world.agent.will(Use("cancel_check_in", {"id": wait.id}), "It was merged already.")
    await world.say("is that still needed?", BEN)
    assert (await world.waited_on(), world.pings) == ([], [])
    await world.skip(8 * HOUR)
    assert world.pings == ["ada"]


async def test_quiet_hours_ask_for_a_zone_that_is_not_known(world):
    await world.start()
    await world.say("don't ping me between 10pm and 7am", CAL)
    await world.say("Tokyo", CAL)
    assert "22:00 to 07:00 (Asia/Tokyo)" in world.last.text


@pytest.mark.parametrize(
    ("now", "end", "until"),
    [
        ("2027-01-10T21:59+01:00", "07:00", None),
        ("2027-01-10T22:00+01:00", "07:00", "2027-01-11T07:00+01:00"),
        ("2027-01-11T07:00+01:00", "07:00", None),
        ("2027-03-27T23:00+01:00", "07:00", "2027-03-28T07:00+02:00"),
        ("2027-10-31T02:10+01:00", "02:30", "2027-10-31T02:30+01:00"),
    ],
)
def test_quiet_hours_follow_the_clock_on_the_wall(now, end, until):
    hours = {"start": "22:00", "end": end, "everything": False}
    person = Person(id="chat:ben", zone="Europe/Berlin", quiet_hours=hours)
    found = quiet_until(person, PingReason.GOOD_NEWS, datetime.fromisoformat(now).timestamp())
    assert found == (until and datetime.fromisoformat(until).timestamp())


async def test_the_second_person_is_named_as_the_people_of_a_reminder_are(world):
    await world.start()
    await world.say("hi", Sender("other", "Ben"))
    await world.say("/checkin list", BEN)
    for words, answer in {
        "to Ben": "I ping Ben 10 min later",
        "to me": "I ping Ada 10 min later",
        "to Zed": "I know nobody called Zed",
    }.items():
        await world.say(f"/checkin escalate after 10m {words}")
        assert answer in world.last.text


async def test_quiet_hours_are_in_the_audit_trail(world):
    await world.start()
    await world.say("/checkin tz UTC")
    await world.say("do not disturb 22:00-7:00")
    await world.say("turn off my quiet hours")
    details = [entry.detail for entry in await world.rows(AuditEntry)]
    assert details[-2:] == ["quiet hours 22:00-07:00", "quiet hours off"]
