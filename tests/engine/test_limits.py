"""How far an agent goes before a person has to speak."""

import pytest

from tests.support.cast import check_in, done, job, waiting
from tests.support.world import BEN, CAL


async def test_twelfth_check_in_is_the_last_and_the_person_is_pinged_once(world):
    await world.start(*[check_in(60), waiting("Going.")] * 13)
    await world.say("build it")
    for _ in range(13):
        await world.skip(60)
    last_allowed = ["last allowed" in run.prompt for run in world.agent.runs]
    assert last_allowed == [False] * 12 + [True]
    assert "limit of 12 check-ins" in world.agent.results[-1].text
    assert "limit of 12 check-ins" in world.last.text
    [wait] = await world.open_check_ins()
    assert (wait.pause_reason, world.pings) == ("check_in_limit", ["ada"])
    assert len(world.posts("paused at the limit")) == 1


async def test_asking_whether_to_go_on_and_the_notice_share_one_ping(world):
    await world.start(
        check_in(60), waiting("On."), "Keep waiting?\n\nState: needs answer", check_in_max_chain=1
    )
    await world.say("build it")
    await world.skip(60)
    assert (len(world.posts("limit of 1 check-in")), world.pings) == (1, ["ada"])


@pytest.mark.parametrize("tries_again", [False, True])
async def test_the_limit_pings_nobody_while_a_jobs_exit_is_still_to_come(world, tries_again):
    gate = world.folder / "gate"
    start = job(f"until [ -e {gate} ]; do sleep 0.05; done"), check_in(60, "it"), waiting("On.")
    last_look = [check_in(60, "it")] * tries_again + [waiting("Half way.")]
    await world.start(*start, *last_look, done("Built."), approvals="auto", check_in_max_chain=1)
    await world.say("build it")
    await world.press("Ping me too", BEN)  # which resets the count
    world.agent.steps.extendleft([waiting("Going."), check_in(60, "it")])
    await world.skip(60)
    await world.skip(60)
    notice = await world.expect("still tell you when the job ends")
    assert "exit will still wake you" in world.agent.runs[-1].prompt
    assert (list(notice.buttons), world.pings) == (["Keep waiting"], [])
    gate.touch()
    await world.expect("Built.")
    assert (world.pings, notice.buttons) == (["ada", "ben"], {})


async def test_a_wait_with_no_job_still_pings_at_the_limit_beside_one_with_a_job(world):
    gate = world.folder / "gate"
    start = job(f"until [ -e {gate} ]; do sleep 0.05; done"), check_in(60, "it")
    looks = waiting("Half way."), waiting("No answer yet.")
    steps = *start, check_in(120, "legal's answer"), waiting("On both."), *looks
    await world.start(*steps, approvals="auto", check_in_max_chain=2)
    await world.say("build it, and wait for legal")
    await world.skip(60)
    notice = await world.expect("still tell you when the job ends")
    await world.skip(60)
    await world.expect("To go on")
    assert world.pings == ["ada"]
    await world.say("stop checking")
    assert notice.buttons == {}
    gate.touch()


@pytest.mark.parametrize("last_look", [waiting("Going."), "Keep waiting?\n\nState: needs answer"])
async def test_each_follower_is_pinged_once_at_the_limit_and_any_may_keep_waiting(world, last_look):
    look = check_in(60), waiting("On.")
    await world.start(*look, *look, last_look, *look, done("Green."), check_in_max_chain=1)
    await world.say("build it")
    for follower in (BEN, CAL):
        await world.press("Ping me too", follower)
    await world.say("/checkin unfollow")
    for _ in range(3):
        await world.skip(60)
    assert (len(world.posts("limit of 1 check-in")), world.pings) == (1, ["ben", "cal"])
    await world.press("Keep waiting", CAL)
    await world.skip(60)
    assert (world.last.post.text, world.pings) == ("Green.", ["ben", "cal"] * 2)


async def test_finishing_on_the_last_check_in_needs_no_notice(world):
    await world.start(check_in(60), waiting("On."), done("Green."), check_in_max_chain=1)
    await world.say("build it")
    await world.skip(60)
    assert (world.posts("limit"), world.pings) == ([], ["ada"])


async def test_any_message_from_a_person_resets_the_counts(world):
    await world.start(
        check_in(60), waiting("On."), check_in(60), waiting("Two."), check_in_max_chain=1
    )
    await world.say("build it")
    await world.say("/checkin list", BEN)
    await world.skip(60)
    assert [result.failed for result in world.agent.results] == [False, False]


async def test_conversations_limit_refuses_within_one_turn_and_says_so(world):
    three = [check_in(600, thing) for thing in ("one", "two", "three")]
    await world.start(*three, waiting("On all."), check_in_max_room=2)
    await world.say("watch them")
    assert [result.failed for result in world.agent.results] == [False, False, True]
    assert len(world.posts("conversation's limit of 2")) == 1


async def test_fallbacks_count_and_none_is_armed_at_the_limit(world):
    await world.start(waiting("On."), "NO_REPLY", "Hm.", "Hm.", check_in_max_chain=2)
    await world.say("build it")
    for _ in range(3):
        await world.skip(600)
    assert (len(world.agent.runs), await world.waited_on()) == (4, ["“build it”"])
    assert world.pings == ["ada"]


async def test_check_in_that_meets_the_turn_limit_is_paused_until_a_message(world):
    await world.start(
        waiting("On."), check_in(60), "NO_REPLY", "Yes.", done("Green."), continuation_limit=1
    )
    await world.say("build it")
    await world.skip(60)
    assert [wait.pause_reason for wait in await world.open_check_ins()] == ["turn_limit"]
    assert "was due" in world.last.text
    assert list(world.last.buttons) == ["Keep waiting"]
    await world.crash(down_for=600)
    assert (len(world.agent.runs), world.pings) == (2, ["ada"])
    await world.say("go on")
    assert world.last.post.text == "Green."


async def test_continuing_for_ever_is_capped(world):
    await world.start(*["More.\n\nState: continuing"] * 40)
    await world.say("go")
    assert (len(world.agent.runs), world.pings) == (31, ["ada"])
    assert "limit of 30 turns" in world.last.text


async def test_one_person_cannot_hold_waits_without_end(world):
    await world.start(check_in(60, "a"), check_in(60, "b"), "Hm.", max_waits_per_person=1)
    await world.say("watch both", BEN)
    assert "Cancel one first" in world.agent.results[1].text
    assert await world.waited_on() == ["a"]


async def test_limit_is_announced_once(world):
    three = [check_in(60, thing) for thing in ("one", "two", "three")]
    await world.start(*three, waiting("On."), "Hm.", "Hm.", check_in_max_chain=2)
    await world.say("watch them")
    await world.skip(60)
    assert (len(world.posts("I have reached")), world.pings) == (1, ["ada"])
