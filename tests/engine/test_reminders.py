"""Reminders that people ask for in words, and the zones that they need."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from sqlmodel import select, update

from storage.tables import Message, Schedule
from tests.support.cast import check_in, waiting
from tests.support.world import ADA, BEN, CAL, archive, delete

DAY = 86400


def local(moment, zone):
    return datetime.fromtimestamp(moment, ZoneInfo(zone)).strftime("%a %d %H:%M")


async def armed(world):
    return sorted(await world.rows(Schedule, Schedule.status == "armed"), key=lambda s: s.due_at)


async def test_plain_reminder_needs_no_model_at_either_end_and_pings_the_asker(world):
    await world.start("The model is not asked.")
    await world.say("remind me in 50 minutes to call *the* bank <@here>", CAL)
    assert "in 50 min" in world.last.text
    assert world.pings == []
    await world.crash(down_for=2999)
    await world.skip(1)
    assert (world.last.pinged, list(world.last.buttons)) == (["cal"], ["Snooze", "Done"])
    assert "bank \\<@here>" in world.last.text
    assert (world.agent.runs, await armed(world)) == ([], [])


@pytest.mark.parametrize(("who", "day"), [(ADA, "Tue 13"), (BEN, "Wed 14")])
async def test_ten_am_is_the_askers_and_the_confirmation_says_so(world, who, day):
    await world.start()
    await world.say("remind me about the call at 10am", who)
    [reminder] = await armed(world)
    assert local(reminder.due_at, who.zone) == f"{day} 10:00"
    assert "10:00" in world.last.text
    assert who.zone in world.last.text


@pytest.mark.parametrize("answer", ["I'm in Tokyo", "/checkin tz Tokyo"])
async def test_unknown_zone_is_asked_for_once_and_the_request_is_kept(world, answer):
    await world.start()
    await world.say("remind me about the call at 10am", CAL)
    assert ("time zone" in world.last.text, await armed(world)) == (True, [])
    await world.crash()
    await world.say(answer, CAL)
    await world.say("remind me at 11am to stretch", CAL)
    due = [local(reminder.due_at, "Asia/Tokyo") for reminder in await armed(world)]
    assert due == ["Wed 14 10:00", "Wed 14 11:00"]
    assert len(world.posts("Which time zone")) == 1


async def test_chosen_zone_outranks_the_profile(world):
    await world.start()
    assert "Asia/Tokyo" in await world.slash("tz tokyo")
    assert "no time zone" in await world.slash("tz Atlantis")
    await world.say("remind me about the call at 10am")
    assert [reminder.zone for reminder in await armed(world)] == ["Asia/Tokyo"]


async def test_date_without_a_time_means_nine_and_says_so(world):
    await world.start()
    await world.say("remind me on friday to pay")
    assert "I took 9:00" in world.last.text


async def test_time_in_the_past_is_refused_with_the_reason(world):
    await world.start("The model is not asked.")
    await world.say("remind me today at 8am to wake up")
    assert "past" in world.last.text
    assert (await armed(world), world.agent.runs) == ([], [])


async def test_unreadable_time_goes_to_the_model(world):
    await world.start("When is that?")
    await world.say("remind me to water the plants after the standup")
    assert (world.last.text, await armed(world)) == ("When is that?", [])


async def test_without_a_model_a_missing_time_gets_a_question(world):
    await world.start()
    await world.say("remind me to review PR 42", CAL)
    await world.say("at 4pm", CAL)
    await world.say("Berlin", CAL)
    [reminder] = await armed(world)
    assert (reminder.text, local(reminder.due_at, BEN.zone)) == ("review PR 42", "Wed 14 16:00")


async def test_missed_runs_collapse_into_one_marked_late(world):
    await world.start()
    await world.say("remind me every 2 hours to drink")
    began = world.clock.now()
    await world.crash(down_for=9 * 3600)
    assert (world.pings, "Late" in world.last.text) == (["ada"], True)
    assert [reminder.due_at - began for reminder in await armed(world)] == [10 * 3600]


@pytest.mark.parametrize(
    ("start", "time", "fired"),
    [
        ("2026-10-31T12:00", "1:30am", ["Sun 01 01:30", "Mon 02 01:30"]),
        ("2027-03-13T12:00", "2:30am", ["Sun 14 03", "Mon 15 02:30"]),
    ],
)
async def test_time_that_daylight_saving_repeats_or_skips_fires_once(world, start, time, fired):
    noon = datetime.fromisoformat(start).replace(tzinfo=ZoneInfo(ADA.zone))
    world.clock.jump(noon.timestamp() - world.clock.now())
    await world.start()
    await world.say(f"remind me every day at {time} to look")
    for _ in range(2 * 48):
        await world.skip(1800)
    times = [local(post.at, ADA.zone) for post in world.posts() if post.pinged]
    assert [at[: len(wanted)] for at, wanted in zip(times, fired, strict=True)] == fired


async def test_fired_reminder_is_snoozed_once_by_its_asker_or_done(world):
    await world.start()
    await world.say("remind me in 1 minute to stretch", BEN)
    await world.skip(60)
    snooze = world.action("Snooze")
    assert "Only" in await world.press("Snooze", CAL)
    await world.press("Snooze", BEN)
    await world.press("Snooze", BEN, snooze)
    await world.skip(600)
    await world.press("Done", BEN)
    assert (world.pings, world.last.buttons, await armed(world)) == (["ben", "ben"], {}, [])


@pytest.mark.parametrize("when", ["in 1 minute", "every 15 minutes"])
@pytest.mark.parametrize("archived", [False, True])
async def test_only_the_snooze_that_is_cancelled_loses_its_time(world, when, archived):
    await world.start()
    await world.say(f"remind me {when} to stretch")
    await world.skip(900)
    await world.press("Snooze")
    await world.skip(600)
    await world.press("Snooze")
    if archived:
        await world.write_in(archive)
    else:
        await world.press("Cancel")
    labels = await world.ctx.db.read(
        lambda tx: [m.label for m in tx.all(select(Message).order_by(Message.number))]
    )
    kept, cancelled = (label for label in labels if "Snoozed" in label)
    assert (kept[:13], cancelled) == ("Snoozed until", "Snoozed, then cancelled")


async def test_reminders_are_listed_and_cancelled_by_words_but_not_by_stop_checking(world):
    await world.start()
    for thing in ("about the call", "to call the bank", "to stretch"):
        await world.say(f"remind me in 3 days {thing}")
    await world.say("stop checking")
    await world.say("stop")
    await world.say("cancel the stretch reminder", BEN)
    assert len(await armed(world)) == 3
    await world.say("cancel the call reminder")
    await world.press("the call")
    assert "Stopped the reminder “the call”" in world.last.text
    await world.say("cancel my reminder")
    await world.press("stretch")
    assert "call the bank" in await world.slash("list")
    assert [reminder.text for reminder in await armed(world)] == ["call the bank"]


async def test_reminder_has_no_upper_limit(world):
    await world.start()
    await world.say("remind me in 400 days to renew")
    await world.skip(400 * DAY + 3600)  # the clocks go back in between
    assert world.pings == ["ada"]


async def test_check_again_without_a_model_is_a_reminder(world):
    await world.start()
    await world.say("check again in 50 minutes", CAL)
    await world.skip(3000)
    assert (world.last.post.text, world.last.pinged) == ("⏰ check again", ["cal"])


async def test_check_again_with_a_model_is_the_agents_to_do(world):
    await world.start(check_in(3000), waiting("I will."))
    await world.say("check again in 50 minutes")
    assert (await world.waited_on(), await armed(world)) == (["the build"], [])


@pytest.mark.parametrize("ending", [archive, delete])
async def test_reminders_end_with_their_conversation(world, ending):
    await world.start()
    await world.say("remind me in 1 minute to stretch")
    await world.write_in(ending)
    await world.skip(60)
    assert (await armed(world), world.pings) == ([], [])


async def test_rule_with_no_next_run_ends_its_schedule_and_holds_up_no_other(world):
    await world.start()
    await world.say("remind me every 2 hours to drink")
    await world.say("remind me in 2 hours to stretch")
    never = update(Schedule).where(Schedule.text == "drink").values(rule="cron:0 0 31 2 *")
    await world.ctx.db.write(lambda tx: tx.session.exec(never))
    await world.skip(7200)
    assert (world.pings, await armed(world)) == (["ada", "ada"], [])
    assert len(world.posts("will not repeat")) == 1


@pytest.mark.parametrize(("end", "pings"), [("3 times", 3), ("for 4 hours", 2)])
async def test_recurrence_with_an_end_says_which_is_the_last(world, end, pings):
    await world.start()
    await world.say(f"remind me every hour {end} to drink")
    await world.crash(down_for=3 * 3600)  # missed runs use up the time, but not the count
    for _ in range(4):
        await world.skip(3600)
    is_last = ["last one" in post.text for post in world.posts() if post.pinged]
    assert (is_last, await armed(world)) == ([False] * (pings - 1) + [True], [])


async def test_several_times_are_set_together_and_cancelled_apart(world):
    await world.start()
    await world.say("remind me in 10 minutes and every second to stir")
    assert ("at the most" in world.last.text, await armed(world)) == (True, [])
    await world.say("remind me in 10 minutes to stir and in 20 minutes to serve")
    await world.press("Cancel")
    await world.skip(1200)
    assert [post.post.text for post in world.posts() if post.pinged] == ["⏰ stir"]


async def test_time_that_was_not_understood_is_not_the_text_of_the_reminder(world):
    await world.start()
    await world.say("remind me on monday of the following week to pay")
    await world.say("Oct 26 at 9 and at 3")
    found = [(each.text, local(each.due_at, ADA.zone)) for each in await armed(world)]
    assert found == [("pay", "Mon 26 09:00"), ("pay", "Mon 26 15:00")]
