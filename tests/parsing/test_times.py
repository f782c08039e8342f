import pytest

from core.errors import Refused
from core.parsing.times import NeedsZone, When, read_when, read_whens
from tests.parsing.tables import BERLIN, NOW, cases, moment

NEW_YORK = "America/New_York"


@pytest.mark.parametrize(
    ("text", "expected"),
    cases("""
    in 7 minutes => 06-10 10:27
    IN 45 SECS. => 06-10 10:20:45
    20m => 06-10 10:40
    in a minute => 06-10 10:21
    in forty-five mins => 06-10 11:05
    in about 2h15 => 06-10 12:35
    in ~10 min or so => 06-10 10:30
    in two and a half hours => 06-10 12:50
    in 2 hours and a half => 06-10 12:50
    in a quarter of an hour => 06-10 10:35
    in three quarters of an hour => 06-10 11:05
    in 1 hour, 5 minutes and 3 seconds => 06-10 11:25:03
    in 2,5 hours => 06-10 12:50
    in .5h => 06-10 10:50
    in 1½ hours => 06-10 11:50
    in an hour and a quarter => 06-10 11:35
    this time tomorrow => 06-11 10:20
    after 10 minutes => 06-10 10:30
    in another 5 minutes => 06-10 10:25
    in an hour's time => 06-10 11:20
    an hour from now => 06-10 11:20
    in 2 weeks => 06-24 10:20
    in a month => 07-10 10:20
    in a year => 2027-06-10 10:20
    in 2 days at 4pm => 06-12 16:00
    a week from tomorrow => 06-18 09:00
    at 11 => 06-10 11:00
    at 10 => 06-10 22:00
    at 4 => 06-10 16:00
    at 12 => 06-10 12:00
    at 12am => 06-11 00:00
    12 p.m. => 06-10 12:00
    at 08:15 => 06-11 08:15
    at 4:45 => 06-10 16:45
    at 10:20am => 06-11 10:20
    @ 5p => 06-10 17:00
    530pm => 06-10 17:30
    at 1730 => 06-10 17:30
    at 17h30 => 06-10 17:30
    at 17.30 => 06-10 17:30
    at five thirty => 06-10 17:30
    at six o’clock => 06-10 18:00
    quarter to 5 => 06-10 16:45
    at ten past three => 06-10 15:10
    at 20 to 1 => 06-10 12:40
    quarter to midnight => 06-10 23:45
    12 noon => 06-10 12:00
    around 3ish => 06-10 15:00
    at 7 in the morning => 06-11 07:00
    at 11 at night => 06-10 23:00
    at 5\u202fPM sharp => 06-10 17:00
    today at 8 => 06-10 20:00
    this evening => 06-10 18:00
    tonight => 06-10 20:00
    tonight at 1 => 06-11 01:00
    tonight at 12 => 06-11 00:00
    8 tonight => 06-10 20:00
    midnight tonight => 06-11 00:00
    end of day => 06-10 17:00
    tomorrow => 06-11 09:00
    tommorow 8 => 06-11 08:00
    tomorrow at 2 => 06-11 14:00
    tomorrow, 6:30 am => 06-11 06:30
    tomorrow evening at 7 => 06-11 19:00
    tomorrow afternoon => 06-11 15:00
    first thing tomorrow => 06-11 09:00
    3pm tomorrow => 06-11 15:00
    the day after tomorrow => 06-12 09:00
    frıday => 06-12 09:00
    Fri. at 10 => 06-12 10:00
    friday at midnight => 06-13 00:00
    on wednesday => 06-17 09:00
    wednesday 4pm => 06-10 16:00
    wednesday 8am => 06-17 08:00
    next wednesday at 4pm => 06-17 16:00
    next thursday => 06-18 09:00
    this coming monday => 06-15 09:00
    saturday night at 9 => 06-13 21:00
    friday next week => 06-19 09:00
    next week on tuesday at 3 => 06-16 15:00
    next week => 06-15 09:00
    this weekend => 06-13 09:00
    July 4th => 07-04 09:00
    on the 4th of July at noon => 07-04 12:00
    at 3 jul 5 => 07-05 15:00
    Friday, June 12, 2026 at 4:00 PM => 06-12 16:00
    2 Feb => 2027-02-02 09:00
    29 feb => 2028-02-29 09:00
    on the 31st => 07-31 09:00
    on the 1st => 07-01 09:00
    on the twenty-first => 06-21 09:00
    july third => 07-03 09:00
    end of the month => 06-30 09:00
    6/25 at 3pm => 06-25 15:00
    25/6/27 => 2027-06-25 09:00
    03.07.2026 14:00 => 07-03 14:00
    2026-07-01 => 07-01 09:00
    2026-07-01 03:00 => 07-01 03:00
    2026-07-01T03:00:00.000Z => 07-01 03:00Z
    2026-07-01T03:00-08:00 => 07-01 03:00-08:00
    2026-07-01 at 3pm UTC => 07-01 15:00Z
    9am EST => 06-10 09:00-04:00
    at 9 pacific time => 06-10 09:00-07:00
    5pm (Asia/Tokyo) => 06-11 17:00+09:00
    5pm in New York => 06-10 17:00-04:00
    14:00 UTC+5:30 => 06-10 14:00+05:30
    14:00 GMT-3 => 06-10 14:00-03:00
    3pm tomorrow PT => 06-11 15:00-07:00
    at 2026-07-01T03:00:00-08:00 => 07-01 03:00-08:00
    at 17h => 06-10 17:00
    3pm my time => 06-10 15:00
    in 3 business days => 06-15 10:20
    in five working days at 2pm => 06-17 14:00
    3 business days from today => 06-15 09:00
    in one hundred and twenty minutes => 06-10 12:20
    in two hundred hours => 06-18 18:20
    a hundred minutes from now => 06-10 12:00
    a business day from now => 06-11 10:20
    the next business day => 06-11 09:00
    2 business days after friday => 06-16 09:00
    2 business days before the 16th => 06-12 09:00
    the last business day of october => 10-30 09:00
    the first business day of next month => 07-01 09:00
    3 days after Tuesday => 06-19 09:00
    three days after last monday at 4pm => 06-11 16:00
    the day before July 4th => 07-03 09:00
    a week on friday => 06-19 09:00
    30 minutes before noon tomorrow => 06-11 11:30
    the monday after july 6 => 07-13 09:00
    the second monday of july => 07-13 09:00
    the last friday of the month => 06-26 09:00
    monday the week after next => 06-22 09:00
    the 5th of next month => 07-05 09:00
    end of next month => 07-31 09:00
    end of the week => 06-12 09:00
    january twenty fourth one thirty p m => 2027-01-24 13:30
    january twenty fourth one thirty => 2027-01-24 13:30
    july second twenty twenty seven at nine oh five a m => 2027-07-02 09:05
    the second of july at seventeen hundred hours => 07-02 17:00
    tomorrow at oh five hundred => 06-11 05:00
    friday seven in the evening => 06-12 19:00
    """),
)
def test_a_phrase_is_read(text, expected):
    when = read_when(text, NOW, BERLIN)
    assert (when.due_at, when.rule) == (moment(expected), None)


@pytest.mark.parametrize(
    "text",
    cases("""
    soon
    5
    in 5
    in a few minutes
    in -5 minutes
    in 5 to 10 minutes
    in 5-10 minutes
    in 5 10 minutes
    in 2 hours at 5pm
    at 5 or 6
    at 5pm and 6pm
    9-10
    9 to 5
    9am-10am
    9:00 - 10:00
    9:00 -10:00
    half 4
    at 42
    3.11
    on 3/4
    friday 13
    may
    today
    this week
    next month
    tomorrow friday monday
    tomorrow morning at 8pm
    tomorrow after lunch
    5pm Narnia time
    before 5pm
    London time
    every
    every so often
    every 2 hours at 9
    every day at 9:00 and 17:30
    every day until 5pm
    every day until friday 3 times
    3 times every day
    3 times
    until friday
    tomorrow 3 times
    monday of the following week
    3 days after 5pm
    2 hours before friday
    january twenty five ten pm
    every 30 minutes on weekdays
    every 5 months
    """),
)
def test_what_cannot_be_read_in_full_is_not_read(text):
    assert read_when(text, NOW, BERLIN) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    cases("""
    yesterday at 5pm => 17:00 yesterday .* is in the past
    today at 8am => 08:00 today .* is in the past
    this morning at 7 => in the past
    last friday => in the past
    monday this week => in the past
    June 9 => in the past
    1 Jan 2020 => in the past
    2026-06-10T08:00Z => in the past
    0001-01-01T00:00 => in the past
    in 0 minutes => in the past
    5 minutes ago => in the past
    at 24:30 => no such time as 24:30
    at 9:75 => no such time as 9:75
    14am => no such time
    June 31 => June has no day 31
    29 Feb 2027 => February 2027 has no day 29
    on the 32nd => no day 32
    2026-13-01 => no month 13
    2026-02-30T10:00 => no such time
    Monday June 12 => is a Friday, not a Monday
    in 99999 years => further away
    in 999999999 hours => further away
    3 days before friday => in the past
    every day until yesterday => in the past
    every monday until friday => end before its first time, which is Mon 15 Jun
    every hour 0 times => at least once
    every 0 minutes => some time between
    61 * * * * => bad minute
    0 0 30 2 * => bad day
    """),
)
def test_a_past_or_impossible_time_is_refused_with_the_reason(text, reason):
    with pytest.raises(Refused, match=reason):
        read_when(text, NOW, BERLIN)


@pytest.mark.parametrize("text", ["at 5pm", "tomorrow", "2026-07-01T10:00", "daily", "0 9 * * *"])
def test_a_time_on_the_wall_needs_a_zone(text):
    with pytest.raises(NeedsZone):
        read_when(text, NOW, None)


def test_relative_times_and_named_zones_need_none():
    assert read_when("in 3 days", NOW, None) == When(NOW + 3 * 86400, None, None, False)
    assert read_when("every 2h", NOW, None) == When(NOW + 7200, "every:7200", None, False)
    assert read_when("5pm ET", NOW, None) == When(moment("06-10 23:00"), None, NEW_YORK, False)


def test_nine_is_marked_as_assumed_only_when_it_was():
    texts = ["friday", "every monday", "friday at 9", "in 2 days"]
    assert [read_when(t, NOW, BERLIN).assumed_nine for t in texts] == [True, True, False, False]


def test_an_abbreviation_with_several_meanings_is_the_persons_own_first():
    assert read_when("5pm IST", NOW, "Europe/Dublin").zone == "Europe/Dublin"
    assert read_when("5pm IST", NOW, BERLIN).zone == "Asia/Kolkata"


@pytest.mark.parametrize(
    ("now", "text", "expected"),
    cases("""
    06-10 23:00 => at 3 => 06-11 15:00
    06-13 12:00 => in 1 business day => 06-15 12:00
    10-23 12:00 => in 1 business day => 10-26 12:00+01:00
    06-09 08:00 => 3 days after tuesday at 4pm => 06-19 16:00
    07-09 08:00 => the second monday of july => 07-13 09:00
    06-10 23:00 => at 7 => 06-11 07:00
    06-10 23:00 => at 12 => 06-11 00:00
    06-10 23:00 => tomorrow 9am Tokyo time => 06-11 09:00+09:00
    06-11 00:30 => at 2 => 06-11 02:00
    06-11 00:30 => tonight at 2 => 06-11 02:00
    06-11 00:30 => tonight at 9 => 06-11 21:00
    01-31 12:00 => in 1 month => 02-28 12:00
    12-31 12:00 => jan 1 => 2027-01-01 09:00
    03-28 22:00 => in 5 hours => 03-29 04:00+02:00
    03-28 22:00 => in 1 day => 03-29 22:00+02:00
    03-28 22:00 => tomorrow at 8 => 03-29 08:00+02:00
    03-28 22:00 => at 2:30am => 03-29 03:30+02:00
    10-24 22:00 => in 24 hours => 10-25 21:00+01:00
    10-24 22:00 => tomorrow at 8 => 10-25 08:00+01:00
    10-24 22:00 => at 2:30am => 10-25 02:30+02:00
    10-25 02:45+02:00 => at 2:30am => 10-25 02:30+01:00
    10-25 02:45+01:00 => in 10 minutes => 10-25 02:55+01:00
    """),
)
def test_nights_month_ends_and_both_clock_changes(now, text, expected):
    assert read_when(text, moment(now), BERLIN).due_at == moment(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    cases("""
    at 9am and 5pm tomorrow => 06-11 09:00, 06-11 17:00
    tomorrow at 9, 12 and 3 => 06-11 09:00, 06-11 12:00, 06-11 15:00
    Friday, 9am and 5pm => 06-12 09:00, 06-12 17:00
    tomorrow at 9 and again at 3 => 06-11 09:00, 06-11 15:00
    at 5 and tomorrow at 9 => 06-10 17:00, 06-11 09:00
    tomorrow 9am, friday 2pm and monday at 5 => 06-11 09:00, 06-12 14:00, 06-15 17:00
    in 2 hours, in 3 hours and at 5 => 06-10 12:20, 06-10 13:20, 06-10 17:00
    tonight and friday => 06-10 20:00, 06-12 09:00
    tomorrow morning and evening => 06-11 09:00, 06-11 18:00
    on monday and thursday at 4 => 06-11 16:00, 06-15 16:00
    next monday and thursday => 06-15 09:00, 06-18 09:00
    monday and friday next week => 06-15 09:00, 06-19 09:00
    July 5 and 12 at 4pm ET => 07-05 22:00, 07-12 22:00
    the 5th and 12th of August => 08-05 09:00, 08-12 09:00
    in 5, 10 and 15 minutes => 06-10 10:25, 06-10 10:30, 06-10 10:35
    in 1 hour and 3 hours => 06-10 11:20, 06-10 13:20
    in 1 hour and 30 minutes => 06-10 11:50
    at 5pm and 17:00 => 06-10 17:00
    """),
)
def test_several_times_share_what_is_said_once(text, expected):
    found = [(when.due_at, when.rule) for when in read_whens(text, NOW, BERLIN)]
    assert found == [(moment(due), None) for due in expected.split(", ")]
