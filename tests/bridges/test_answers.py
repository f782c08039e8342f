"""When a call that shows an answer is made again."""

import threading
from functools import partial

import pytest

from bridges.answers import Answers
from core.clock import Clock
from core.ports.bridge import Gone, OutcomeUnknown, RetryAfter
from tests.support.waiting import until


class Unwaiting(Clock):
    def __init__(self):
        self.pauses = []

    async def sleep(self, seconds):
        self.pauses.append(seconds)


@pytest.mark.parametrize(
    ("keyed", "error", "pauses"),
    [
        (False, RetryAfter("busy"), [1]),
        (False, RetryAfter("busy", 30), [30]),
        (False, OutcomeUnknown("cut off"), []),
        (True, OutcomeUnknown("cut off"), [1, 2, 4, 8]),
        (True, RetryAfter("busy", 30), [30] * 4),
        (True, Gone("deleted"), []),
    ],
)
async def test_a_call_is_repeated_only_where_that_makes_no_copy(caplog, keyed, error, pauses):
    clock, tries = Unwaiting(), []

    async def fail():
        tries.append(error)
        raise error

    Answers(clock, keyed=keyed).give([fail, fail])
    await until(lambda: f"could not be shown: {error}" in caplog.text)
    assert (clock.pauses, len(tries)) == (pauses, len(pauses) + 1)


async def test_an_answer_is_rendered_off_the_event_loop():
    sent = []

    async def send(number, thread):
        sent.append((number, thread is threading.current_thread()))

    Answers(Unwaiting()).show(
        "Stopped.", lambda _: [threading.current_thread()] * 2, lambda *part: partial(send, *part)
    )
    await until(lambda: len(sent) == 2)
    assert sent == [(0, False), (1, False)]
