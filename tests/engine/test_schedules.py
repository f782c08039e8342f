"""Schedules that an agent makes, and work that comes round by itself."""

from datetime import datetime

from storage.tables import Schedule
from tests.support.cast import Use
from tests.support.world import BEN, CAL


def schedule(text, when, kind="work", **more):
    return Use("create_schedule", {"text": text, "when": when, "kind": kind, **more})


async def test_work_is_a_fresh_turn_with_the_askers_rights_and_may_be_silent(world):
    await world.start(schedule("read the logs", "every 2 hours"), "I will.", "NO_REPLY", "Errors!")
    await world.say("look at the logs now and then", BEN)
    await world.skip(7200)
    assert [post.text for post in world.posts()] == ["I will."]
    await world.skip(7200)
    run = world.agent.runs[-1]
    assert (run.occasion.operator, "read the logs" in run.prompt) == (False, True)
    assert (world.last.text, world.pings, await world.open_check_ins()) == ("Errors!", [], [])


async def test_promise_that_a_schedule_keeps_needs_no_backup(world):
    await world.start(schedule("tea", "in 3 days", "words"), "I'll remind you in 3 days.")
    await world.say("sort out my tea thing")
    assert (await world.open_check_ins(), len(world.agent.runs)) == ([], 1)


async def test_time_without_an_offset_is_the_askers(world):
    await world.start(schedule("call", "2026-10-20T14:00", "words"), "Set.")
    await world.say("sort out the call", BEN)
    [made] = await world.rows(Schedule)
    assert made.due_at == datetime.fromisoformat("2026-10-20T14:00+02:00").timestamp()
    assert "14:00" in world.agent.results[0].text


async def test_agent_is_told_to_ask_for_a_zone_that_is_not_known(world):
    at_nine = ("call", "0 9 * * 1-5", "words")
    await world.start(schedule(*at_nine), schedule(*at_nine, zone="Tokyo"), "Set.")
    await world.say("sort out the call", CAL)
    assert "time zone is not known" in world.agent.results[0].text
    assert [made.zone for made in await world.rows(Schedule)] == ["Asia/Tokyo"]


async def test_agent_lists_changes_and_cancels_only_what_the_asker_may(world):
    await world.start(schedule("old", "in 1 hour"), "Set.")
    await world.say("sort it out")
    [made] = await world.rows(Schedule)
    change = Use("change_schedule", {"id": made.id, "text": "new", "when": "in 2 hours"})
    world.agent.will(change, "No.", change, Use("list_schedules", {}), "Changed.")
    await world.say("change hers", BEN)
    assert world.agent.results[-1].failed
    await world.say("change mine")
    assert world.agent.results[-1].text.endswith(": new")
    assert [row.due_at - made.due_at for row in await world.rows(Schedule)] == [3600]
    world.agent.will(Use("cancel_schedule", {"id": made.id}), "Cancelled.")
    await world.say("drop it")
    await world.skip(7200)
    assert world.last.text == "Cancelled."


async def test_recurring_work_where_nobody_writes_is_held_with_one_notice(world):
    await world.start(
        schedule("report", "every hour"), "Set.", "One.", "Two.", "Hello.", "Three.",
        continuation_limit=2,
    )  # fmt: skip
    await world.say("report hourly")
    for _ in range(6):
        await world.skip(3600)
    assert (len(world.posts("was due")), world.pings, len(world.agent.runs)) == (1, ["ada"], 3)
    await world.skip(60)
    await world.say("hello")
    assert world.last.text == "Hello."
    await world.skip(3540)
    assert world.last.text == "Three."


async def test_every_turn_tells_each_members_time(world):
    await world.start("Hi.", "Hi.", "Hi.")
    for who in (BEN, CAL):
        await world.say("hello", who)
    await world.say("hello")
    prompt = world.agent.runs[-1].prompt
    for fact in ("Tuesday", "09:12", "-07:00", "America/Los_Angeles", "+02:00", "Europe/Berlin"):
        assert fact in prompt
    assert "Cal: time zone not known" in prompt


async def test_agent_can_ping_a_member_by_name_but_not_in_code_or_a_stranger(world):
    await world.start("Hi.", "@Ben, please look. `@Ada` @Eve @everyone")
    await world.say("hello", BEN)
    await world.say("get Ben")
    assert world.pings == ["ben"]
