"""Which words of a reminder are its time. None of them may be left over as its text."""

import random

import pytest

from core.parsing.recurrence import say_rule
from core.parsing.reminders import read_reminder
from tests.parsing.tables import BERLIN, NOW, cases, moment


def read(words):
    return read_reminder(f"remind me {words}", NOW, BERLIN)


@pytest.mark.parametrize(
    ("words", "expected"),
    cases("""
    at 5 to call Ada and at 6 to call Ben => call Ada @ 06-10 17:00 + call Ben @ 06-10 18:00
    to call Ada at 5 and to call Ben at 6 => call Ada @ 06-10 17:00 + call Ben @ 06-10 18:00
    friday at 5 to wash and dry, then at 6 to eat => wash and dry @ 06-12 17:00 + eat @ 06-12 18:00
    at 5 to call. Also remind me on friday to pay => call @ 06-10 17:00 + pay @ 06-12 09:00
    tomorrow at 9 to call and again at 3 => call @ 06-11 09:00 + call @ 06-11 15:00
    on monday and thursday to call at 4 => call @ 06-11 16:00 + call @ 06-15 16:00
    to take 2 pills at 8pm and 10pm => take 2 pills @ 06-10 20:00 + take 2 pills @ 06-10 22:00
    at 5 to buy salt and pepper => buy salt and pepper @ 06-10 17:00
    tomorrow at 7 to call Ben in the evening => call Ben @ 06-11 19:00
    tomorrow at 9am to book dinner in the evening => book dinner in the evening @ 06-11 09:00
    on friday at 9 to call Ben next week => call Ben @ 06-19 09:00
    on monday at 9 to plan for the following week => plan for the following week @ 06-15 09:00
    to call three days after tuesday at 4pm => call @ 06-19 16:00
    to chase it in 3 business days => chase it @ 06-15 10:20
    tomorrow to read chapter two => read chapter two @ 06-11 09:00
    tomorrow about lunch => lunch @ 06-11 09:00
    tomorrow about the 1:1 => the 1:1 @ 06-11 09:00
    at noon lunch => lunch @ 06-10 12:00
    """),
)
def test_each_time_gets_its_own_matter(words, expected):
    pairs = [each.split(" @ ") for each in expected.split(" + ")]
    found = [(text, when.due_at) for text, when in read(words).timed]
    assert found == [(text, moment(due)) for text, due in pairs]


@pytest.mark.parametrize(
    ("words", "matter", "rule"),
    cases("""
    every day to stretch until Friday => stretch => every day at 09:00 until Fri 12 Jun 2026
    to stretch daily at 8 until Jan 5 => stretch => every day at 08:00 until Tue 5 Jan 2027
    every 10 minutes to stir, 3 times => stir => every 10 min, 3 times
    3 times, every 10 minutes, to stir => stir => every 10 min, 3 times
    to stir every 10 minutes three times => stir => every 10 min, 3 times
    every hour to drink for 3 hours => drink => every hour until Wed 10 Jun 2026 13:20
    every hour to walk for 5 minutes => walk for 5 minutes => every hour
    to walk for 30 minutes every day => walk for 30 minutes => every day at 09:00
    """),
)
def test_an_end_belongs_to_the_series_and_a_length_to_the_matter(words, matter, rule):
    reminder = read(words)
    assert (reminder.text, say_rule(reminder.when.rule)) == (matter, rule)


@pytest.mark.parametrize(
    ("words", "matter"),
    cases("""
    on monday of the following week to call => call
    on monday of the following week =>
    to call on monday of the following week => call
    on monday at 9 to call Ben the following week => call Ben
    to call the following monday at 3 => call
    tomorrow to call late afternoon => call
    every day at 9 to pay in january => pay
    every day at 9 to pay from monday => pay
    on monday after next to call => call
    on the fifth of the following month to pay => pay
    on july 5 of next year to renew => renew
    january twenty five ten pm to call => call
    friday seven to call => call
    tomorrow to call Ben one thirty => call Ben
    tomorrow late afternoon to call => call
    at 5pm to call Ben mid july => call Ben
    at 9 to call Ben eastern time => call Ben eastern time
    every day until the build is green to look => look
    3 times a day to stretch => stretch
    every day to knock 3 times => knock 3 times
    to call Ada at 5 and Ben at 6 => call Ada at 5 and Ben at 6
    to move the call to Friday => move the call to Friday
    to pay by Friday => pay by Friday
    """),
)
def test_a_time_that_is_not_read_in_full_is_asked_for_and_is_not_the_text(words, matter):
    reminder = read(words)
    assert (reminder.when, reminder.text) == (None, matter)


DAYS = """
july twenty fourth => 07-24
on july the twenty-second => 07-22
the twenty second of july => 07-22
on the thirty first of july => 07-31
july second => 07-02
on friday july third => 07-03
july twelfth twenty twenty seven => 2027-07-12
july twelfth two thousand and twenty seven => 2027-07-12
on the fifth of next month => 07-05
the day after tomorrow => 06-12
next tuesday => 06-16
tuesday of next week => 06-16
tuesday the week after next => 06-23
two days after friday => 06-14
in three business days => 06-15
"""
CLOCKS = """
one thirty p m => 13:30
at one thirty p.m. => 13:30
at seven forty five p m => 19:45
eleven fifteen a m => 11:15
at six oh five a m => 06:05
at eight o clock p m => 20:00
at half past seven in the evening => 19:30
at quarter to eight at night => 19:45
at twenty past four => 16:20
at nineteen hundred hours => 19:00
at two thirty in the afternoon => 14:30
twelve noon => 12:00
"""
SENTENCES = [
    "{day} {clock} to call the bank",
    "{clock} {day} to call the bank",
    "{day} {clock} call the bank",
    "to call the bank {day} {clock}",
    "to call the bank {clock} {day}",
    "{day} to call the bank {clock}",
    "{clock} to call the bank {day}",
]


def test_a_dictated_time_is_read_whole_or_not_at_all_wherever_it_stands():
    dice, understood = random.Random(7), 0
    for _ in range(300):
        (day, date), (clock, time) = dice.choice(cases(DAYS)), dice.choice(cases(CLOCKS))
        words = dice.choice(SENTENCES).format(day=day, clock=clock)
        if timed := read(words).timed:
            understood += 1
            found = [(text, when.due_at) for text, when in timed]
            assert found == [("call the bank", moment(f"{date} {time}"))], words
    assert understood > 225
