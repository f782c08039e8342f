"""What is read around an unattended wait. All cases are model-labelled."""

from datetime import datetime

import pytest

from core.parsing.extensions import read_extension
from core.parsing.shell import allowed_arguments, is_inert
from core.parsing.statuses import asks_for_status, says_nothing_new
from core.parsing.times import NeedsZone

NOW = datetime.fromisoformat("2026-10-13T23:00+02:00").timestamp()
PATTERNS = ["squeue *", "kubectl get *", "pwd", "cat logs/*.log"]


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("squeue", ["squeue"]),
        (" squeue  -j 4411\n", ["squeue", "-j", "4411"]),
        ("squeue -o '%i|%T' \"a b\"", ["squeue", "-o", "%i|%T", "a b"]),
        ("kubectl get pods -A", ["kubectl", "get", "pods", "-A"]),
        ("cat logs/a.log", ["cat", "logs/a.log"]),
    ],
)
def test_a_pattern_covers_one_simple_command(command, arguments):
    assert (allowed_arguments(command, PATTERNS), is_inert(command)) == (arguments, True)


@pytest.mark.parametrize(
    "command",
    [
        *(f"squeue {rest}" for rest in ("; id", "&& id", "| id", "&", "> a", "<a", "\nid", "# a")),
        *(f"squeue {rest}" for rest in ("$(id)", "`id`", '"$HOME"', "<(id)", "'open", "a\\")),
        *("./squeue", "squeued", "A=1 squeue", "kubectl delete x", "kubectl", "pwd -P", ""),
        *("cat logs/../../a.log", "cat logs/a.log /etc/passwd"),
    ],
)
def test_a_pattern_covers_nothing_else(command):
    assert allowed_arguments(command, PATTERNS) is None


@pytest.mark.parametrize(
    ("text", "hours", "subject", "is_whole"),
    [
        ("keep checking until 9am", 10, "", True),
        ("Yes please, keep checking till 7:30 tomorrow morning.", 8.5, "", True),
        ("keep checking on the deploy until 9am", 10, "the deploy", True),
        ("keep an eye on it all night", 10, "", True),
        ("All night!", 10, "", True),
        ("keep checking overnight", 10, "", True),
        ("babysit job 4411 overnight with ./squeue. Going to bed.", 10, "job 4411", False),
        ("keep watching for another 3 hours", 3, "", True),
        ("keep checking until 9am and kill it if it hangs", 10, "", False),
        ("Train it. Babysit it all night, I am off to bed", 10, "", False),
    ],
)
def test_an_extension_is_read(text, hours, subject, is_whole):
    found = read_extension(text, NOW, "Europe/Berlin")
    assert ((found.until - NOW) / 3600, found.subject) == (hours, subject)
    assert found.is_whole_message == is_whole


@pytest.mark.parametrize(
    "text",
    [
        "don't keep checking all night",
        "keep checking until it is green",
        "it ran all night",
        "check the overnight build",
        "keep an eye on the overnight",
        "stop checking until 9am",
        "> keep checking until 9am\n\nwho said that?",
    ],
)
def test_other_words_are_no_extension(text):
    assert read_extension(text, NOW, "Europe/Berlin") is None


def test_a_time_of_day_needs_a_zone_and_all_night_does_not():
    assert read_extension("all night", NOW, None).until == NOW + 12 * 3600
    with pytest.raises(NeedsZone):
        read_extension("keep checking until 9am", NOW, None)


def test_counts_that_have_moved_are_news():
    for status in ("0 running, 3 failed", "3 failed"):
        assert not says_nothing_new(status, "3 running, 0 failed")


def test_a_question_for_the_status_is_only_that():
    asked = ["status?", "Status", "how’s it going?", "any news??", "are you still there", "ETA?"]
    assert all(map(asks_for_status, asked))
    assert not any(map(asks_for_status, ["status of the deploy?", "update the docs", "done"]))


@pytest.mark.parametrize(
    ("status", "is_old"),
    [
        ("Job 4411 is running (3:12:40).", True),
        ("Still running after 2h10m, no change.", True),
        ("Nothing new.", True),
        ("Job 4411 is running at 41%.", False),
        ("Job 4411 is not running.", False),
        ("Job 4411 is pending.", False),
    ],
)
def test_a_status_is_new_if_more_than_its_times_are(status, is_old):
    assert says_nothing_new(status, "Job 4411 is running at 40%, 1:02:03 in.") == is_old
