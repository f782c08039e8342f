"""A wait can matter to several people."""

import asyncio

import pytest

from core.model.people import Access
from core.ports.bridge import Mentioned, Reach
from storage.tables import AuditEntry, Job, Wait
from tests.support.cast import Use, check_in, done, job, waiting
from tests.support.world import ADA, BEN, CAL, EVE, OTHER_THREAD


async def test_a_follower_is_named_on_the_card_and_pinged_in_the_same_message(world):
    await world.start(check_in(600), waiting("Started."), done("Green."))
    await world.say("build it")
    assert "not allowed" in await world.press("Ping me too", EVE)
    for _ in range(2):
        assert "I will ping Ben" in await world.press("Ping me too", BEN)
    assert "pings Ada, Ben" in world.last.text
    assert "pings Ada, Ben" in await world.slash("list", BEN)
    await world.crash(down_for=600)
    assert (world.last.post.text, world.last.pinged) == ("Green.", ["ada", "ben"])
    assert (world.pings, len(world.agent.runs)) == (["ada", "ben"], 2)


async def test_taking_over_needs_no_model_and_gives_no_right(world):
    await world.start(
        check_in(600), waiting("Started."), "Broke.\n\nState: failed", approvals="auto"
    )
    await world.say("build it")
    await world.say("ping me too, I'm taking over", BEN, reach=Reach.IN_THREAD)
    [wait] = await world.rows(Wait)
    assert (wait.requester_id, wait.operator) == ("chat:ben", False)
    assert "Ben has taken over" in world.last.text and "still ping Ada" in world.last.text
    await world.say("checkin take")
    assert [(w.requester_id, w.operator) for w in await world.rows(Wait)] == [("chat:ada", False)]
    await world.say("stop pinging me")
    await world.skip(600)
    assert (world.pings, len(world.agent.runs)) == (["ben"], 2)


async def test_whoever_takes_a_wait_hears_of_its_job_but_cannot_kill_it(world):
    gate = world.folder / "gate"
    command = f"until [ -e {gate} ]; do sleep 0.05; done"
    steps = job(command), check_in(600, "the job"), waiting("Started."), done("Built.")
    await world.start(*steps, approvals="auto")
    await world.say("build it")
    await world.say("/checkin take", BEN)
    await world.say("/checkin kill", BEN)
    assert "Only an operator" in world.last.text
    await world.say("/checkin unfollow")
    gate.touch()
    assert (await world.expect("Built.")).pinged == ["ben"]
    assert [each.exit_code for each in await world.rows(Job)] == [0]


async def test_a_member_only_follows_a_watch_that_needs_an_operator(world):
    await world.start()
    await world.say("/checkin watch file out.txt")
    await world.say("ping me too, I'm taking over", BEN, reach=Reach.IN_THREAD)
    assert "I will ping Ben" in world.posts("Only an operator can take over")[0].text
    [wait] = await world.rows(Wait)
    assert (wait.requester_id, wait.operator) == ("chat:ada", True)
    assert wait.followers == ["chat:ada", "chat:ben"]


async def test_a_takeover_stops_at_the_limit_of_waits_and_follows_the_rest(world):
    await world.start(max_waits_per_person=2)
    for who, subject in [(ADA, "the export"), (ADA, "the render"), (BEN, "the upload")]:
        await world.say(f"/checkin expect {subject}", who)
    await world.say("I'm taking over", BEN)
    assert "I will ping Ben" in world.posts("One person can have 2")[0].text
    waits = await world.rows(Wait)
    assert sorted(w.requester_id for w in waits) == ["chat:ada", "chat:ben", "chat:ben"]
    assert all("chat:ben" in (w.followers or [w.requester_id]) for w in waits)


async def test_followers_go_with_work_that_has_no_wait_yet_or_gets_a_new_one(world):
    thinking = asyncio.Event()
    first = thinking, check_in(60, "the build"), waiting("Building.")
    await world.start(*first, check_in(60, "the rollout"), waiting("Rolling out."), done("Live."))
    await world.say("ship it")
    await world.say("keep me posted", BEN)
    thinking.set()
    await world.settle()
    await world.live_through(120)
    assert (world.last.post.text, world.pings) == ("Live.", ["ada", "ben"])


async def test_a_follower_is_pinged_for_a_question_and_may_answer_it(world):
    question = Use("ask_questions", {"questions": [{"question": "Which region?"}]})
    await world.start(check_in(60), waiting("Started."), question, done("Done there."))
    await world.say("deploy it")
    await world.press("Ping me too", BEN)
    await world.skip(60)
    assert world.pings == ["ada", "ben"]
    await world.say("the western one", BEN, reach=Reach.IN_THREAD)
    assert world.last.post.text == "Done there."


async def test_the_last_follower_can_leave_and_the_result_is_still_posted(world):
    await world.start(check_in(60), waiting("Started."), done("Green."))
    await world.say("build it")
    await world.say("unfollow")
    assert "posted here with no ping" in world.last.text
    await world.skip(60)
    assert (world.last.post.text, world.pings) == ("Green.", [])


async def test_from_a_channel_one_follows_a_wait_in_any_thread(world):
    await world.start(check_in(60, "the render"), waiting("On."), check_in(90), waiting("On."))
    await world.say("render it")
    await world.say("build it", place=OTHER_THREAD)
    assert "Say which" in await world.slash("follow", BEN)
    assert "I will ping Ben about the render" in await world.slash("follow render", BEN)
    assert "had nothing left" in await world.slash("stop", BEN)
    assert "stopped pinging Ben" in await world.slash("unfollow", BEN)
    assert [wait.followers for wait in await world.rows(Wait)] == [None, None]


async def test_where_threads_can_be_private_a_channel_reaches_only_ones_own(world):
    await world.start(check_in(60, "the layoffs"), waiting("On."), check_in(90), waiting("On."))
    await world.say("plan them")
    await world.say("build it", place=OTHER_THREAD)
    await world.say("/checkin list", BEN, place=OTHER_THREAD)
    for words in ("follow", "take", "follow layoffs", "ping me too"):
        assert "layoffs" not in (await world.slash(words, BEN, may_hide_threads=True) or "")
    assert {wait.waiting_on: wait.followers for wait in await world.rows(Wait)} == {
        "the layoffs": None,
        "the build": ["chat:ben", "chat:ada"],
    }


async def test_the_agent_can_do_it_for_whoever_is_talking_but_not_in_a_look(world):
    follow, unfollow = (Use("set_pings", {"action": verb}) for verb in ("follow", "unfollow"))
    await world.start(check_in(60), waiting("On."), follow, "I will.", unfollow, done("Green."))
    await world.say("build it")
    await world.say("avísame a mí también", BEN)
    await world.skip(60)
    assert world.pings == ["ada", "ben"]


async def test_whoever_is_removed_is_not_pinged_and_the_others_hear_that_it_ended(world):
    await world.start(check_in(60), waiting("Started."))
    await world.say("build it", BEN)
    await world.press("Ping me too", ADA)
    await world.press("Ping me too", CAL)
    world.access = Access([], ["chat:ada"])
    await world.crash(down_for=60)
    assert "no longer let in" in world.last.text
    assert world.pings == ["ada"]


async def test_a_stop_about_ones_own_pings_ends_no_wait_that_others_follow(world):
    await world.start(check_in(600), waiting("Started."))
    await world.say("build it")
    for words in ("deja de avisarme", "I'm off to bed, stop sending me updates"):
        await world.press("Ping me too", BEN)
        await world.say(words, BEN, reach=Reach.IN_THREAD)
        assert "I still ping Ada" in world.last.text
    await world.say("deja de avisarme")
    assert await world.waited_on() == []


async def test_a_wait_can_be_left_by_the_name_of_its_command(world):
    await world.start(
        job("sleep 30"), waiting("Started."), check_in(600, "the nap"), "NO_REPLY", approvals="auto"
    )
    await world.say("run it")
    await world.press("Ping me too", BEN)
    await world.say("stop pinging me about sleep", BEN)
    assert "stopped pinging Ben about the nap" in world.last.text
    await world.say("/checkin kill")


async def test_me_too_follows_only_after_somebody_has_asked_to(world):
    await world.start(check_in(600), waiting("Started."))
    await world.say("build it")
    for who, words in [(BEN, "I hate this test"), (CAL, "me too"), (BEN, "ping me too")]:
        await world.say(words, who, reach=Reach.IN_THREAD)
    assert [wait.followers for wait in await world.rows(Wait)] == [["chat:ada", "chat:ben"]]
    for _ in range(2):
        await world.say("me too please", CAL, reach=Reach.IN_THREAD)
    assert world.posts("pings Ada, Ben, Cal")
    assert [entry.action for entry in await world.rows(AuditEntry)] == ["follow", "follow"]


async def cancelling(world):
    [wait] = await world.open_check_ins()
    return Use("cancel_check_in", {"id": wait.id})


async def test_a_failure_that_a_teammate_finds_pings_the_owner_once(world):
    await world.start(check_in(600, "the deploy"), waiting("On."))
    await world.say("deploy it")
    world.agent.will(await cancelling(world), "It was rolled back.\n\nState: failed")
    await world.say("any news?", BEN)
    assert world.last.post.text == "It was rolled back."
    assert world.last.pinged == world.pings == ["ben", "ada"]


@pytest.mark.parametrize("cancels_first", [True, False])
async def test_a_wait_that_takes_the_place_of_another_keeps_its_followers(world, cancels_first):
    await world.start(check_in(600, "deploy 811"), waiting("On."))
    await world.say("deploy it")
    await world.press("Ping me too", CAL)
    steps = [check_in(60, "deploy 812"), await cancelling(world)]
    world.agent.will(*(steps[::-1] if cancels_first else steps), waiting("Switched."), done("Up."))
    await world.say("that one was superseded, watch 812 instead", BEN)
    assert (await world.waited_on(), world.pings) == (["deploy 812"], [])
    await world.skip(60)
    assert world.pings == ["ben", "ada", "cal"]


async def test_an_unrelated_wait_takes_no_followers_from_a_cancelled_one(world):
    await world.start(check_in(600, "the deploy"), waiting("On."))
    await world.say("deploy it")
    world.agent.will(await cancelling(world), check_in(60, "the invoices"), waiting("On."))
    await world.say("drop that, and see to my invoices", BEN)
    [wait] = await world.open_check_ins()
    assert (wait.followers, world.pings) == (None, ["ada"])


async def test_a_cancelled_wait_is_told_of_even_if_the_turn_is_then_stopped(world):
    await world.start(check_in(600, "the deploy"), waiting("On."))
    await world.say("deploy it")
    world.agent.will(await cancelling(world), asyncio.Event())
    await world.say("is that still needed?", BEN)
    await world.say("stop", BEN)
    assert (await world.expect("Stopped checking on the deploy")).pinged == ["ada"]


@pytest.mark.parametrize(("asked", "due_in"), [(60, 60), (6000, 600)])
async def test_a_teammate_who_asks_for_a_look_joins_the_wait(world, asked, due_in):
    await world.start(check_in(600, "the deploy"), waiting("On."))
    await world.say("deploy it")
    world.agent.will(check_in(asked, "the deploy"), waiting("I will."), done("Green."))
    await world.say("can you look at another time?", BEN)
    [wait] = await world.open_check_ins()
    assert (wait.requester_id, wait.operator) == ("chat:ada", True)
    await world.skip(due_in)
    assert (world.last.post.text, world.pings) == ("Green.", ["ada", "ben"])


async def test_the_agent_can_ping_only_those_outside_the_thread_whom_a_person_mentioned(world):
    await world.start(check_in(60), waiting("On."), "Fine.", done("@Ben @Cal @Eve it is green."))
    await world.say("build it")
    await world.say("/checkin list", CAL, place=OTHER_THREAD)
    mentioned = Mentioned("@Ben", BEN), Mentioned("@Eve", EVE)
    await world.say("tell @Ben and @Eve when it ends", mentioned=mentioned)
    await world.skip(60)
    assert world.pings == ["ada", "ben"]
