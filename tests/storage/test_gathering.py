"""Many callers, one query."""

import asyncio

import pytest

from storage.gathering import Gathered


class Doubler:
    def __init__(self):
        self.batches = []
        self.go = asyncio.Event()

    async def __call__(self, numbers):
        self.batches.append(list(numbers))
        await self.go.wait()
        if None in numbers:
            raise ValueError("not a number")
        return [2 * number for number in numbers]


async def started(*calls):
    tasks = [asyncio.create_task(call) for call in calls]
    for _ in range(2):
        await asyncio.sleep(0)
    return tasks


async def test_what_is_asked_during_one_run_shares_the_next():
    double = Gathered(work := Doubler())
    calls = [*await started(double(1)), *await started(double(2), double(3))]
    work.go.set()
    assert (await asyncio.gather(*calls), work.batches) == ([2, 4, 6], [[1], [2, 3]])


async def test_failure_reaches_its_batch_and_no_later_one():
    double = Gathered(work := Doubler())
    failing, later = await started(double(1), double(None)), await started(double(2))
    work.go.set()
    for call in failing:
        with pytest.raises(ValueError, match="not a number"):
            await call
    assert await later[0] == 4


async def test_caller_that_leaves_costs_the_others_nothing():
    double = Gathered(work := Doubler())
    running, waiting = await started(double(1), double(2)), await started(double(3), double(4))
    running[0].cancel()
    waiting[0].cancel()
    work.go.set()
    assert (await running[1], await waiting[1], work.batches) == (4, 8, [[1, 2], [4]])
