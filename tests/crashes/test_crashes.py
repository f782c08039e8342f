"""A short run of the crash harness. `python -m tests.crashes.soak` is the long one."""

import itertools

import pytest

from tests.crashes.audit import audit
from tests.crashes.harness import Harness, Plan
from tests.crashes.traps import Moment
from tests.crashes.work import Kind
from tests.support.chat import PLATFORMS


@pytest.mark.timeout(400)
async def test_kills_at_every_boundary_lose_nothing_and_repeat_nothing(tmp_path):
    # The two boundaries that each bridge meets in its own way are tried on every platform.
    at_the_edge = [Moment.EVENT_STORED, Moment.POST_SENT]
    inside = [moment for moment in Moment if moment not in at_the_edge]
    kills = [*itertools.product(at_the_edge, PLATFORMS), *zip(inside, itertools.cycle(PLATFORMS))]
    plan = Plan(kills, pieces=38, rooms_each=3, fault_rate=0.1, seed=7)

    record = await Harness(tmp_path, plan).run(within=360)

    assert audit(record) == []
    assert (set(record.kills), record.kills.total()) == (set(Moment), len(kills))
    assert {request.kind for request in record.requests} == set(Kind)
    assert record.faults.total() > 0
