"""How far an agent goes before a person has to speak."""

from tests.support.cast import check_in, done, waiting
from tests.support.world import BEN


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
