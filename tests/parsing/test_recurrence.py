import pytest

from core.errors import Refused
from core.parsing.recurrence import after_a_run, next_run, next_run_within, say_rule, shortest_gap
from core.parsing.times import read_when, read_whens
from tests.parsing.tables import BERLIN, NOW, cases, moment


@pytest.mark.parametrize(
    ("text", "first", "said"),
    cases("""
    every 2 hours => 06-10 12:20 => every 2 h
    hourly => 06-10 11:20 => every hour
    every half hour => 06-10 10:50 => every 30 min
    every minute => 06-10 10:21 => every minute
    every other day => 06-12 10:20 => every 2 days
    every 4 hours starting at noon => 06-10 12:00 => every 4 h
    every day => 06-11 09:00 => every day at 09:00
    daily at 5 => 06-10 17:00 => every day at 17:00
    at 8am everyday => 06-11 08:00 => every day at 08:00
    every day at 9am and 5pm => 06-10 17:00 => every day at 09:00 and 17:00
    every night at 11 => 06-10 23:00 => every day at 23:00
    every day at midnight => 06-11 00:00 => every day at 00:00
    every day at 8 starting monday => 06-15 08:00 => every day at 08:00
    every weekday at 9 => 06-11 09:00 => every weekday at 09:00
    weekdays 8:30am => 06-11 08:30 => every weekday at 08:30
    mon-fri at 4pm => 06-10 16:00 => every weekday at 16:00
    each business day at noon => 06-10 12:00 => every weekday at 12:00
    every weekend => 06-13 09:00 => every Saturday and Sunday at 09:00
    on Mondays => 06-15 09:00 => every Monday at 09:00
    every Mon, Wed & Fri at 7 => 06-12 07:00 => every Monday, Wednesday and Friday at 07:00
    every friday afternoon at 3 => 06-12 15:00 => every Friday at 15:00
    every sunday at midnight => 06-15 00:00 => every Monday at 00:00
    every week on thursday => 06-11 09:00 => every Thursday at 09:00
    weekly => 06-17 09:00 => every Wednesday at 09:00
    every other friday at 4 => 06-12 16:00 => every 2 weeks on Friday at 16:00
    every 3 days at 8pm => 06-10 20:00 => every 3 days at 20:00
    every day at 9am ET => 06-10 15:00 => every day at 09:00
    0 9 * * 1-5 => 06-11 09:00 => every weekday at 09:00
    `*/15 * * * *` => 06-10 10:30 => every 15th minute of every hour
    """),
)
def test_a_recurrence_has_a_first_run_and_a_rule_in_words(text, first, said):
    when = read_when(text, NOW, BERLIN)
    assert (when.due_at, say_rule(when.rule)) == (moment(first), said)


@pytest.mark.parametrize(
    ("text", "rule"),
    cases("""
    monthly => cron:0 9 10 * *
    every month on the 15th at 2pm => cron:0 14 15 * *
    on the 1st of every month => cron:0 9 1 * *
    the last day of each month => cron:0 9 L * *
    the 31st of every month => cron:0 9 L * *
    first monday of every month => cron:0 9 * * 1#1
    every last friday of the month at 4 => cron:0 16 * * 5L
    every 3 months on the 1st => cron:0 9 1 3,6,9,12 *
    every year on March 3 => cron:0 9 3 3 *
    every June 15 => cron:0 9 15 6 *
    every 15th => cron:0 9 15 * *
    every hour on the hour => cron:0 * * * *
    """),
)
def test_calendar_recurrences_become_cron(text, rule):
    assert read_when(text, NOW, BERLIN).rule == rule
    assert say_rule(rule)


@pytest.mark.parametrize(
    ("rule", "runs"),
    cases("""
    cron:30 2 * * * => 03-28 02:30+01:00, 03-29 03:00+02:00, 03-30 02:30+02:00
    cron:30 2 * * * => 10-24 02:30+02:00, 10-25 02:30+02:00, 10-26 02:30+01:00
    cron:*/30 2 * * * => 10-25 02:00+02:00, 10-25 02:30+02:00, 10-26 02:00+01:00
    cron:0 */2 * * * => 10-25 00:00+02:00, 10-25 02:00+02:00, 10-25 04:00+01:00
    cron:0 * * * * => 10-25 02:00+02:00, 10-25 02:00+01:00, 10-25 03:00+01:00
    every:7200 => 03-29 00:30+01:00, 03-29 03:30+02:00
    days:2 2026-03-27T02:30 => 03-27 02:30+01:00, 03-29 03:30+02:00, 03-31 02:30+02:00
    days:2 2026-03-27T02:30 => 10-23 02:30+02:00, 10-25 02:30+02:00, 10-27 02:30+01:00
    """),
)
def test_a_time_that_the_clocks_skip_or_repeat_fires_once(rule, runs):
    moments = [moment(run) for run in runs.split(", ")]
    assert [next_run(rule, BERLIN, run, run + 1) for run in moments[:-1]] == moments[1:]


def test_a_restart_within_the_repeated_hour_does_not_fire_again():
    fired, now = moment("10-25 02:30+02:00"), moment("10-25 02:10+01:00")
    assert next_run("cron:30 2 * * *", BERLIN, fired, now) == moment("10-26 02:30")


def test_missed_runs_collapse_and_the_phase_is_kept():
    assert next_run("every:600", None, NOW, NOW + 6001) == NOW + 6600
    assert next_run("every:600", None, NOW, NOW + 600) == NOW + 1200
    assert next_run("every:600", None, NOW, NOW - 1) == NOW + 600


@pytest.mark.parametrize(
    ("rule", "gap"),
    [
        ("every:90", 90),
        ("days:14 2026-06-12T09:00", 14 * 86400),
        ("cron:0,59 0,23 * * *", 60),
        ("cron:0 9 * * 1-5", 86400),
        ("cron:0 9 1 * *", 28 * 86400),
    ],
)
def test_the_shortest_gap_is_found_wherever_it_lies(rule, gap):
    assert shortest_gap(rule) == gap


@pytest.mark.parametrize("rule", ["", "every:0", "every:x", "cron:* * *", "cron:0 25 * * *"])
def test_a_rule_that_cannot_be_read_is_refused(rule):
    with pytest.raises(Refused):
        next_run(rule, None, NOW, NOW)


@pytest.mark.parametrize(
    ("text", "count", "last", "said"),
    cases("""
    every 2 hours, three times => 3 => 06-10 16:20 => every 2 h, 3 times
    every friday twice => 2 => 06-19 09:00 => every Friday at 09:00, 2 times
    daily at 8pm until Jun 15 => 6 => 06-15 20:00 => until Mon 15 Jun 2026
    every day until friday at 8 => 2 => 06-12 08:00 => until Fri 12 Jun 2026 08:00
    every hour until 2 => 3 => 06-10 13:20 => until Wed 10 Jun 2026 14:00
    every hour for the next 4 hours => 4 => 06-10 14:20 => until Wed 10 Jun 2026 14:20
    every day for a week => 7 => 06-17 09:00 => until Wed 17 Jun 2026 10:20
    every day starting monday for 3 days => 3 => 06-17 09:00 => until Thu 18 Jun 2026 08:59
    every day from monday to friday => 5 => 06-19 09:00 => until Fri 19 Jun 2026
    weekdays through the end of the month => 14 => 06-30 09:00 => until Tue 30 Jun 2026
    every other friday until the end of october => 11 => 10-30 09:00 => until Sat 31 Oct 2026
    at 5 and then every hour until 7pm => 3 => 06-10 19:00 => until Wed 10 Jun 2026 19:00
    """),
)
def test_a_recurrence_with_an_end_runs_up_to_it(text, count, last, said):
    when = read_when(text, NOW, BERLIN)
    assert say_rule(when.rule).endswith(said)
    rule, runs = when.rule, [when.due_at]
    while run := next_run_within(rule, BERLIN, runs[-1], runs[-1]):
        rule, runs = after_a_run(rule), [*runs, run]
    assert (len(runs), runs[-1]) == (int(count), moment(last))


@pytest.mark.parametrize(
    ("text", "rules"),
    cases("""
    every day at 9:00 and 17:30 => cron:30 17 * * * + cron:0 9 * * *
    every day at 9, 12 and 3 => cron:0 9,12,15 * * *
    the 1st and 15th of every month => cron:0 9 15 * * + cron:0 9 1 * *
    the last business day of every month => cron:0 9 LW * *
    """),
)
def test_what_one_rule_cannot_say_takes_several(text, rules):
    assert [when.rule for when in read_whens(text, NOW, BERLIN)] == rules.split(" + ")
