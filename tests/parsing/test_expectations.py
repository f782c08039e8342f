import pytest

from core.errors import Refused
from core.parsing.expectations import Expectation, read_expectation

MIDNIGHT = 1_800_057_600
DAILY = Expectation("the export", every=86400)
WITH_GRACE = Expectation("the export", every=86400, grace=7200)
BY_NINE = Expectation("the export", 9 * 3600)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the nightly export", Expectation("the nightly export")),
        ("the nightly", Expectation("the nightly")),
        ("the export in staging", Expectation("the export in staging")),
        ("the export in staging in 2 hours.", Expectation("the export in staging", 7200)),
        ("the export by 9am", Expectation("the export", 9 * 3600)),
        ("the  export,\nEvery 24h", Expectation("the export", every=86400)),
        ("the export daily", Expectation("the export", every=86400)),
        ("rsync every hour, with a grace of 5m", Expectation("rsync", every=3600, grace=300)),
        ("the export daily at 2am", DAILY),
        ("the export at 2am every 24h", DAILY),
        ("the export every night at 02:00 UTC", DAILY),
        ("the export once a day", DAILY),
        ("the export every24h", DAILY),
        ("the export on Mondays at 3am", Expectation("the export", every=7 * 86400)),
        ("the export before 9am", BY_NINE),
        ("the export by 9", BY_NINE),
        ("the export tomorrow at 9am", Expectation("the export", 33 * 3600)),
        ("the export daily grace 2h", WITH_GRACE),
        ("the export every 24h with 2h grace", WITH_GRACE),
        ("the export daily at 2am, with a 2 hour grace period", WITH_GRACE),
        ("rsync every 1h 5m grace", Expectation("rsync", every=3600, grace=300)),
        ("shard 2 daily", Expectation("shard 2", every=86400)),
        ("plan A within 1h", Expectation("plan A", 3600)),
        ("rust nightly every 24h", Expectation("rust nightly", every=86400)),
        ("a dump of each database every 24h", Expectation("a dump of each database", every=86400)),
    ],
)
def test_what_is_expected_and_when(text, expected):
    assert read_expectation(text, MIDNIGHT, "UTC") == expected


@pytest.mark.parametrize(
    "name",
    [
        "the backup of each database",
        "the 2am backup",
        "the report for tomorrow",
        "backup 2027-01-15 03:00",
        "the render at 1080p in 3 regions",
        "the nightly on staging",
        '"the export daily at 2am"',
    ],
)
def test_words_that_name_no_time_stay_in_the_name(name):
    assert read_expectation(name, MIDNIGHT, "UTC") == Expectation(name)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "every 24h",
        "the export every so often",
        "it within 0s",
        "the export twice a day",
        "the export monthly",
        "the export twice daily",
        "the export (daily)",
        "the export 0 2 * * *",
        "the export before lunch",
        "the export every weekday at 2am",
        "the export daily at 2am and 3am",
        "the export hourly at night",
        "the export daily except Sundays",
        "the export daily at 2am from staging",
        "by 9am the export",
        "the export on Friday",
        "the export every 1h every 2h",
    ],
)
def test_what_cannot_be_read_is_refused(text):
    with pytest.raises(Refused):
        read_expectation(text, MIDNIGHT, "UTC")
