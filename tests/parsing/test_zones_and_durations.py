from zoneinfo import ZoneInfo

import pytest

from core.parsing.durations import read_duration, say_duration
from core.parsing.places import NAMES_BY_ZONE, ZONE_BY_ODD_OFFSET
from core.parsing.zones import read_zone, say_moment, say_now
from tests.parsing.tables import BERLIN, NOW, cases, moment


@pytest.mark.parametrize(
    ("text", "zone"),
    cases("""
    Berlin => Europe/Berlin
    `europe/berlin` => Europe/Berlin
    I’m in New York, thanks! => America/New_York
    america/new york => America/New_York
    my timezone is PST => America/Los_Angeles
    Pacific Standard Time => America/Los_Angeles
    I'm on eastern time => America/New_York
    US/Eastern => US/Eastern
    San Francisco, CA => America/Los_Angeles
    Berlin, Germany => Europe/Berlin
    Toronto, Canada => America/Toronto
    London (BST) => Europe/London
    Portland, Oregon => America/Los_Angeles
    São Paulo => America/Sao_Paulo
    India 🇮🇳 => Asia/Kolkata
    we're based in the Netherlands => Europe/Amsterdam
    the U.K. => Europe/London
    Japan => Asia/Tokyo
    utc => UTC
    UTC+2 => Etc/GMT-2
    GMT −08:00 => Etc/GMT+8
    +0530 => Asia/Kolkata
    """),
)
def test_a_zone_is_read_from_what_people_call_it(text, zone):
    assert read_zone(text) == zone


@pytest.mark.parametrize(
    "text",
    [
        *("", "USA", "Australia", "Portland", "Georgia", "Paris, Texas", "UTC+15", "Mars", "ok"),
        *(
            "../../etc/passwd",
            "book a flight to Berlin",
            "Berlin?",
            "not Berlin",
            "Christmas",
            "+1",
        ),
    ],
)
def test_an_unknown_or_ambiguous_place_is_no_zone(text):
    assert read_zone(text) is None


def test_every_listed_name_leads_to_its_own_real_zone():
    for zone, names in NAMES_BY_ZONE.items():
        assert {ZoneInfo(read_zone(name.strip())).key for name in names.split(",")} == {zone}
    assert all(read_zone(f"UTC{offset}") == zone for offset, zone in ZONE_BY_ODD_OFFSET.items())


@pytest.mark.parametrize(
    ("when", "zone", "said"),
    [
        ("06-10 17:00", BERLIN, "17:00 today (Europe/Berlin)"),
        ("06-11 00:05", BERLIN, "00:05 tomorrow (Europe/Berlin)"),
        ("10-16 17:00", BERLIN, "Fri 16 Oct 17:00 (Europe/Berlin)"),
        ("2027-01-03 09:00", BERLIN, "Sun 3 Jan 2027 09:00 (Europe/Berlin)"),
        ("06-10 17:00", "Etc/GMT-2", "17:00 today (UTC+2)"),
        ("06-10 17:00", None, "Wed 10 Jun 15:00 (UTC)"),
    ],
)
def test_a_moment_is_said_with_its_zone(when, zone, said):
    assert say_moment(moment(when), zone, NOW) == said


def test_now_is_said_with_weekday_offset_and_zone():
    said = say_now(NOW + 0.5, "America/Los_Angeles")
    assert said == "Wednesday 2026-06-10T01:20:00-07:00 (America/Los_Angeles)"


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        *[("20m", 1200), ("1h30m", 5400), ("half an hour", 1800), ("for 2 hours", 7200)],
        *[("1 h 30 min", 5400), ("a day", 86400), ("10 more minutes please", 600), ("0.5s", 0.5)],
        *[(text, None) for text in ("", "20", "-5m", "1 month", "5 mice", "5m 2h", "1e9s")],
    ],
)
def test_a_duration_is_read_in_full_or_not_at_all(text, seconds):
    assert read_duration(text) == seconds


@pytest.mark.parametrize(
    ("seconds", "said"),
    [
        *[(-3, "0 s"), (45, "45 s"), (59.7, "1 min"), (90, "1 min 30 s"), (1085, "18 min")],
        *[(3590, "1 h"), (5400, "1 h 30 min"), (86399, "1 day"), (93600, "1 day 2 h")],
        (259200, "3 days"),
    ],
)
def test_a_duration_is_said_rounded(seconds, said):
    assert say_duration(seconds) == said
