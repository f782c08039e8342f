"""The code refuses a transition that is not in a lifecycle's table, and so does the database."""

import itertools
import random
from dataclasses import fields

import pytest
from sqlalchemy.exc import IntegrityError

from core.model.lifecycle import IllegalTransition
from core.parsing.replies import State
from core.turns.outcome import Facts, Next, Own, decide
from core.waits import lifecycle
from storage.tables import Schedule, Turn, Wait
from tests.support.cast import check_in, waiting


async def test_wait_that_has_ended_cannot_be_armed_again(world):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it")
    await world.say("stop checking")
    [wait] = await world.rows(Wait)
    with pytest.raises(IllegalTransition, match="wait cannot go from ended to armed"):
        await world.write_in(lambda here: lifecycle.arm(here, here.find(Wait, wait.id), 0, ""))


async def test_database_refuses_an_unknown_state_and_one_without_its_reason(world):
    await world.start(check_in(600), waiting("On."))
    await world.say("build it")
    await world.say("remind me in 2 hours to stretch")
    wrong = [(Wait, "paused"), (Wait, "ended"), (Schedule, "cancelled"), (Turn, "asleep")]
    for table, status in wrong:
        with pytest.raises(IntegrityError):
            await world.ctx.db.write(
                lambda tx, table=table, status=status: setattr(tx.every(table)[0], "status", status)
            )


def many_cases():
    flags = [field.name for field in fields(Facts) if field.type is bool]
    combinations = list(itertools.product([False, True], repeat=len(flags)))
    seeded = random.Random(1)
    for state, own in itertools.product([None, *State], Own):
        for values in seeded.sample(combinations, 1000):
            facts = Facts(state=state, own=own, **dict(zip(flags, values, strict=True)))
            if facts.woken or own == Own.NONE:
                yield facts, decide(facts)


def test_no_reply_leaves_its_wait_without_a_next_step_or_ends_it_without_a_ping():
    for facts, outcome in many_cases():
        if facts.own in (Own.UNSETTLED, Own.FOUND) and not facts.reported:
            assert outcome.next != Next.NOTHING, facts
        if outcome.next == Next.END:
            assert facts.woken and (outcome.ping or facts.asked), facts  # a question has pinged


def test_no_reply_arms_anything_after_a_stop():
    for facts, outcome in many_cases():
        if facts.stopped:
            assert outcome.next not in (Next.FALL_BACK, Next.CONTINUE), facts
