"""Words carry the rights of whoever wrote them, wherever they travel."""

import asyncio
from dataclasses import replace

import pytest

from core.api import members, messages
from core.model.people import Access
from storage.backup import back_up, restore
from storage.tables import ConversationRow, Job, Person, Schedule
from tests.support.cast import Think, Use, check_in, job, waiting
from tests.support.world import ADA, BEN

LOOK = Use("list_check_ins", {})


def work(text, when="every 5 minutes"):
    return Use("create_schedule", {"text": text, "when": when, "kind": "work"})


async def open_schedules(world):
    return [row.text for row in await world.rows(Schedule, Schedule.status == "armed")]


async def test_models_words_never_reach_the_built_in_agents_shell(world):
    await world.start(work("run touch unapproved"), "It is set.")
    await world.say("look after the nightly tests")
    await world.say("/checkin agent checkback", BEN)
    await world.skip(300)
    assert (await world.rows(Job), "with no model" in world.last.text) == ([], True)


async def test_member_cannot_turn_an_operators_queued_words_into_a_command(world):
    await world.start(asyncio.Event())
    await world.say("think hard")
    await world.say("run the tests that matter")
    await world.say("/checkin agent checkback", BEN)
    assert (await world.rows(Job), "Only an operator" in world.last.text) == ([], True)


@pytest.mark.parametrize(("author", "is_asked"), [(BEN, True), (ADA, False)])
async def test_long_turn_message_has_its_authors_name_and_rights(world, author, is_asked):
    quick = {"long_turn_quiet_time": 5, "long_turn_countdown": 0, "approvals": "auto"}
    await world.start(Think(6), LOOK, job("true"), asyncio.Event(), **quick)
    await world.say("/checkin settings message Now run my thing", author)
    await world.say("think hard")
    await world.live_through(6)
    assert world.agent.steering == [f"{author.name} [Automatic check-in]: Now run my thing"]
    assert bool(world.posts("May I run")) == is_asked


async def test_stop_holds_against_scheduled_work(world):
    looking = asyncio.Event()
    await world.start(looking, work("report on it"), "Ok.")
    await world.say("build it")
    await world.say("stop checking")
    looking.set()
    await world.settle()
    assert (world.agent.results[-1].failed, await open_schedules(world)) == (True, [])


@pytest.mark.parametrize("stop", ["stop checking", "stop checking on the deploy"])
async def test_stop_ends_scheduled_work_that_checks(world, stop):
    await world.start(work("check the deploy"), work("write the digest"), "Both are set.")
    await world.say("sort it out")
    await world.say(stop, BEN)
    assert await open_schedules(world) == ["write the digest"]
    assert "Stopped" in world.last.text


async def test_stop_that_ends_nothing_names_the_work_that_goes_on(world):
    await world.start(work("write the digest"), "It is set.")
    await world.say("sort it out")
    await world.say("stop checking")
    assert world.last.text.startswith("Nothing was stopped")
    await world.press("Cancel: write the digest")
    assert await open_schedules(world) == []


async def test_programs_post_resets_no_limit(world):
    await world.start(check_in(60), waiting("On."), check_in(60), "Hm.", check_in_max_chain=1)
    await world.say("build it")
    [row] = await world.rows(ConversationRow)
    await messages.post(world.ctx, row.id, messages.NewPost(text="Stage two began."))
    await world.skip(60)
    assert world.agent.results[-1].failed


async def test_unpaired_persons_waits_and_schedules_end_at_once(world):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it", BEN)
    await world.say("remind me every 2 hours to drink", BEN)
    await world.ctx.db.write(lambda tx: setattr(tx.get(Person, "chat:ben"), "role", "member"))
    await members.remove(replace(world.ctx, access=Access()), "chat:ben")
    await world.settle()
    assert (await world.waited_on(), await open_schedules(world)) == ([], [])
    assert "since Ben is no longer let in" in world.last.text


@pytest.mark.parametrize("seconds", [600, 7200])
async def test_nothing_fires_for_a_person_whom_the_settings_no_longer_let_in(world, seconds):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it", BEN)
    await world.say("remind me every 2 hours to drink", BEN)
    world.access = Access([], ["chat:ada"])
    await world.crash(down_for=seconds)
    assert (await world.waited_on(), await open_schedules(world)) == ([], [])
    assert (world.pings, len(world.agent.runs)) == ([], 1)


async def test_after_a_restore_only_a_stop_is_repeated(world, tmp_path):
    await world.start(check_in(600), waiting("On."), asyncio.Event())
    await world.say("build it")
    await world.say("now deploy it")
    back_up(world.database_url, tmp_path / "then.db")
    await world.go_down()
    restore(world.database_url, tmp_path / "then.db")
    world.clock.jump(-world.clock.now() + 1e9)  # the restore is marked with the real time
    await world.come_back()
    assert (len(world.agent.runs), list(world.last.buttons)) == (2, ["Retry"])
    await world.say("/checkin run touch twice", sent_at=1e9)
    assert ("I skipped" in world.last.text, await world.rows(Job)) == (True, [])
    await world.say("stop checking", sent_at=1e9)
    assert await world.waited_on() == []
