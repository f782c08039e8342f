import pytest

from core.errors import Refused
from core.parsing.expectations import Expectation, read_expectation

MIDNIGHT = 1_800_057_600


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
    ],
)
def test_what_is_expected_and_when(text, expected):
    assert read_expectation(text, MIDNIGHT, "UTC") == expected


@pytest.mark.parametrize("text", ["", "every 24h", "the export every so often", "it within 0s"])
def test_what_cannot_be_read_is_refused(text):
    with pytest.raises(Refused):
        read_expectation(text, MIDNIGHT, "UTC")
