"""The audit passes a sound record, and names each way of spoiling one."""

from dataclasses import replace

import pytest

from tests.crashes.audit import Post, Record, Request, audit, repeats
from tests.support.chat import GROUP, PLATFORMS

NAMES = ("reminder0001", "reminder0002", "build0003", "job0004")
TEXTS = (
    "I will remind you: “read reminder0001”, in 2 s.",
    "I will remind you: “read reminder0002”, in 2 s.",
    "I am on build0003.",
    "I am on job0004.",
    "build0003 is not there yet.",
    "@Ada ⏰ read reminder0001",
    "@Ada ⏰ read reminder0002",
    "@Ada All went well with build0003.",
    "@Ada All went well with job0004.",
)


def sound(platform="slack"):
    return Record(
        requests=[Request(name, platform, "here", "ada") for name in NAMES],
        posts=[Post(platform, "here", text, ("ada",) * text.count("@Ada")) for text in TEXTS],
        runs=["job0004"],
    )


def verdicts(record):
    return [finding.partition(":")[0] for finding in audit(record)]


def test_sound_record_has_no_findings():
    assert audit(sound()) == []


@pytest.mark.parametrize("number", [0, 2, 3, 5, 7, 8])
def test_missing_acknowledgement_or_report_is_a_loss(number):
    record = sound()
    del record.posts[number]
    assert verdicts(record) == ["lost"]


@pytest.mark.parametrize(
    ("number", "change", "verdict"),
    [
        (5, {"room": "elsewhere"}, "misplaced"),
        (2, {"room": None}, "misplaced"),
        (7, {"pinged": ()}, "wrong pings"),
        (7, {"pinged": ("ada", GROUP)}, "wrong pings"),
        (4, {"pinged": ("ada",)}, "wrong pings"),
        (4, {"text": "⚠️ I could not check on build0003"}, "unexpected"),
        (4, {"text": "build0003 is not there yet.\n\nWorking…"}, "unexpected"),
    ],
)
def test_post_that_is_not_as_promised_is_found(number, change, verdict):
    record = sound()
    record.posts[number] = replace(record.posts[number], **change)
    assert verdicts(record) == [verdict]


@pytest.mark.parametrize("first", [0, 2, 5])
def test_posts_that_changed_places_are_out_of_order(first):
    record = sound()
    record.posts.insert(first, record.posts.pop(first + 1))
    assert verdicts(record) == ["out of order"]


def test_report_ahead_of_its_acknowledgement_is_out_of_order():
    record = sound()
    record.posts.insert(0, record.posts.pop())
    assert verdicts(record) == ["out of order"]


@pytest.mark.parametrize("runs", [[], ["job0004"] * 2])
def test_job_must_run_exactly_once(runs):
    assert verdicts(replace(sound(), runs=runs)) == ["not run once"]


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("in_flight", [False, True])
def test_only_a_post_in_flight_to_telegram_may_come_again(platform, in_flight):
    record = sound(platform)
    record.posts.insert(5, replace(record.posts[5], in_flight=in_flight))
    assert verdicts(record) == ([] if platform == "telegram" and in_flight else ["repeated"])
    assert repeats(record) == {platform: 1}


def test_what_the_harness_saw_go_wrong_is_a_finding():
    assert verdicts(replace(sound(), troubles=["stuck: 3 kills"])) == ["stuck"]
