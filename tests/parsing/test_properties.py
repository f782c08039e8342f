import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Refused
from core.parsing.durations import read_duration
from core.parsing.names import addressed
from core.parsing.recurrence import next_run, say_rule
from core.parsing.replies import read_glance, read_reply
from core.parsing.requests import read_cancel, read_reminder, read_watch
from core.parsing.stops import read_stop
from core.parsing.subjects import same_subject
from core.parsing.times import read_when
from core.parsing.zones import read_zone, say_moment
from tests.parsing.tables import BERLIN, NOW, moment

ZONES = [None, BERLIN, "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati"]
NEAR_CHANGES = [moment(day) for day in ("03-28 00:00", "10-24 00:00", "09-05 00:00", "12-30 00:00")]
PIECES = """in N minutes, in N days, in N months, N years from now, at N, at N:N, Nam, Npm, noon,
    midnight, quarter to N, N past N, today, tonight, tomorrow, yesterday, this morning, at night,
    friday, next sunday, this monday, next week, on the Nth, N feb, dec N, N/N, 2026-N-N, N.N.9999,
    end of the month, every day, every N days, every N months, every N hours, every weekday, weekly,
    every other friday, monthly, yearly, last friday of every month, starting, and N, UTC, ET,
    Tokyo time, N N * * *, 0 0 N N *, 9999-12-31T23:59, on the hour, until, N times, for N days,
    and, in N business days, N days after, N hours before, N business days from,
    the Nth friday of next month"""
NUMBERS = [0, 1, 2, 2, 3, 5, 7, 9, 10, 12, 12, 15, 23, 24, 29, 30, 31, 59, 99, 999999999]


def test_the_grammar_never_crashes_and_never_answers_with_a_past_time():
    dice = random.Random(4)
    pieces = [piece.strip() for piece in PIECES.split(",")]
    answered = 0
    for _ in range(2500):
        pattern = " ".join(dice.choices(pieces, k=dice.randint(1, 3)))
        text = pattern.replace("N ", "{} ").replace("N", "{}").format(*dice.choices(NUMBERS, k=9))
        now = dice.choice(NEAR_CHANGES) + dice.randrange(3 * 96) * 900 + dice.choice([0, 0.5])
        with suppress(Refused):
            if when := read_when(text, now, dice.choice(ZONES)):
                answered += 1
                assert when.due_at > now, text
                assert say_moment(when.due_at, when.zone, now)
                if when.rule:
                    assert say_rule(when.rule)
                    assert next_run(when.rule, when.zone, when.due_at, when.due_at) > when.due_at
    assert answered > 300


def read_in_every_way(text):
    for read in (read_stop, read_cancel, read_duration, read_zone, read_glance, read_watch):
        with suppress(Refused):
            read(text)
    for read in (read_when, read_reminder):
        with suppress(Refused):
            read(text, NOW, BERLIN)
    same_subject(text, "the build")
    addressed(text, ["Ada", "İris"])
    return read_reply(text)


OPENINGS = ["", "remind me ", "remind me at 5 ", "at ", "in ", "watch /x ", "stop checking ", "@"]


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.sampled_from(OPENINGS), st.text(max_size=30))
def test_any_text_can_be_read_and_a_reply_keeps_its_words(opening, text):
    assert read_in_every_way(opening + text).text == opening + text


# A pattern that backtracks would outlast the suite's time limit on these.
@pytest.mark.parametrize(
    "unit", [" ", "a", "1", "*a ", "` ``", "“", " 'a", "ok ", "I'll , ", "@a "]
)
@pytest.mark.parametrize(("opening", "size"), [("", 100_000), ("remind me to ", 1900)])
def test_a_long_repetitive_text_is_read_to_its_end(opening, size, unit):
    text = opening + unit * (size // len(unit)) + "x\n\nState: done"
    assert read_in_every_way(text).state == "done"
