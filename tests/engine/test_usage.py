"""What was used and what it cost, by person, agent and wait."""

import pytest

from core.api import conversations, costs
from core.api.transitions import explain
from core.errors import NotFound
from core.runtime.retention import tidy
from tests.support.cast import Use, check_in, done, spend, waiting
from tests.support.world import BEN, OTHER_THREAD


def usage(world, **scope):
    return costs.show_usage(world.ctx, costs.Scope(**scope))


def shares(found):
    return [(share.name, share.cost) for share in found]


async def test_usage_is_counted_by_day_person_and_wait_and_outlives_its_conversation(world):
    await world.start(spend(0.5), check_in(3600), waiting("On."))
    await world.say("build it", BEN)
    world.agent.will(spend(0.25), check_in(86400, "release 7"), waiting("Now the release."))
    await world.skip(3600)
    world.agent.will(spend(0.125), done("Out."), "Hello.")
    [wait] = await world.open_check_ins()
    await world.skip(86400)
    await world.say("hello", place=OTHER_THREAD)

    found = await usage(world)
    assert found.total.model_dump() == {
        "turns": 4,
        "tokens_in": 3400,
        "tokens_out": 190,
        "tokens_cached": 1800,
        "tokens_cache_written": 300,
        "tokens_unpriced": 440,
        "cost": 0.875,
    }
    assert (found.by_people.cost, found.automatic.cost) == (0.5, 0.375)
    assert shares(found.today.by_person) == [("Ben", 0.125), ("Ada", None)]
    assert shares(found.month.by_agent) == [("assistant", 0.875)]
    assert shares(found.month.by_model) == [("priced", 0.875), ("scripted", None)]
    assert shares(found.month.by_wait) == [("release 7", 0.375)]  # with the wait that it took over
    assert (await usage(world, wait_id=wait.id)).total.cost == 0.375
    assert (await usage(world, person_id="ada")).total.cost is None
    assert "$0.375" in (await world.ctx.db.read(lambda tx: explain(tx, wait.id, 0))).cost
    with pytest.raises(NotFound):
        await usage(world, wait_id="cnone")

    await conversations.remove(world.ctx, wait.conversation_id)
    assert shares((await usage(world)).month.by_wait) == [("", 0.375)]
    await world.skip(400 * 86400)
    await tidy(world.ctx)
    later = await usage(world, conversation_id=wait.conversation_id)
    assert (later.total.cost, later.total.turns, later.month.total.turns) == (0.875, 3, 0)


async def test_chat_and_agents_see_their_own_and_only_an_operator_sees_all(world):
    await world.start("Hello.", spend(0.0042), Use("read_usage", {}), "Little.", daily_budget="2")
    await world.say("hello", place=OTHER_THREAD)
    assert "110 tokens used here." in await world.slash("usage")
    await world.say("what has this cost?", BEN)
    assert "1,050 tokens used in this conversation, for $0.0042." in world.agent.results[0].text

    said = await world.slash("usage", BEN)
    assert "**Today**: 1 turn, 1,100 tokens in (600 cached, 100 written to the cache)" in said
    assert "By person: Ben ($0.0042, 1,160 tokens)\n" in said
    assert "the service: $0.0042 of $2.00 used today" in said
    assert "no dollar budget counts them" in said
    for words in ("usage all", "usage Ada"):
        assert "Only an operator" in await world.slash(words, BEN)
    assert "Ben ($0.0042, 1,160 tokens); Ada (110 tokens)" in await world.slash("usage all")
