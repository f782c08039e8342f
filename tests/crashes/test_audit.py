"""The audit passes a sound record, and names each way of spoiling one."""

import re
from dataclasses import replace

import pytest

from tests.crashes.audit import Post, Record, audit, repeats
from tests.crashes.work import Mishap, Request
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


# One request each. A post that begins with ">" is in the direct chat beside the thread.
NOTICE = "> ⚠️ I cannot post in “Deploys”: it is locked."
STORIES = {
    "watch": ("export0001", None, ["I am on export0001.", "@ada All went well with export0001."]),
    "callback": (
        "deploy0001",
        None,
        ["I am on deploy0001.", "@ada All went well with deploy0001."],
    ),
    "heartbeat": (
        "backup0001",
        None,
        [
            "I am on backup0001.",
            "@ada ❌ backup0001 failed.",
            "✅ backup0001 has recovered.",
            "Stopped checking on backup0001.",
        ],
    ),
    "scheduled": ("digest0001", None, ["I am on digest0001.", "All went well with digest0001."]),
    "team": (
        "incident0002",
        None,
        [
            "I am on incident0002.",
            "I will ping Teammate1 about incident0002 too.",
            "Checking on incident0002 now.",
            "@ada @ben Trouble with incident0002.",
            "@ben Nobody has reacted to this: Trouble with incident0002.",
        ],
    ),
    "paused": (
        "build0001",
        Mishap.OUTAGE,
        ["I am on build0001.", "@ada All went well with build0001."],
    ),
    "bare": (
        "deploy0001",
        Mishap.OUTAGE,
        [
            "I am on deploy0001.",
            "@ada ✅ deploy0001 finished: exit 0.",
            "⚠️ I could not say more about it: No capacity for deploy0001",
        ],
    ),
    "retried": (
        "digest0001",
        Mishap.OUTAGE,
        [
            "I am on digest0001.",
            "@ada ⚠️ I could not do the scheduled work: No capacity for digest0001",
            "All went well with digest0001.",
        ],
    ),
    "told": (
        "build0001",
        Mishap.CLOSURE,
        [f"{NOTICE} @ada", "I am on build0001.", "@ada All went well with build0001."],
    ),
    "copied": (
        "build0001",
        Mishap.CLOSURE,
        [
            NOTICE,
            "> @ada All went well with build0001. From “Deploys”",
            "I am on build0001.",
            "All went well with build0001.",
        ],
    ),
}


def story(title, platform="slack"):
    name, mishap, texts = STORIES[title]
    direct_chat = "direct" if mishap == Mishap.CLOSURE else None
    posts = [
        Post(platform, "direct" if text[0] == ">" else "here", text, pings_in(text), number=number)
        for number, text in enumerate(texts)
    ]
    request = Request(name, platform, "here", "ada", "ben", mishap, direct_chat)
    return Record([request], posts, causes={name: 1}, paused={name})


def pings_in(text):
    return tuple(re.findall(r"@(\w+)", text))


EVERY_POST = [(title, n) for title, (*_, texts) in STORIES.items() for n in range(len(texts))]


@pytest.mark.parametrize("title", STORIES)
def test_each_kind_of_work_and_each_mishap_has_a_sound_record(title):
    assert audit(story(title)) == []


@pytest.mark.parametrize(("title", "number"), EVERY_POST)
def test_no_post_of_theirs_can_be_missing_doubled_moved_or_pinged_otherwise(title, number):
    def with_in_its_place(*posts):
        record = story(title)
        record.posts[number : number + 1] = posts
        return set(verdicts(record))

    post = story(title).posts[number]
    is_notice, is_copy = NOTICE in post.text, "From “" in post.text
    missing = "not told once" if is_notice else "wrong pings" if is_copy else "lost"
    assert missing in with_in_its_place()
    assert ("not told once" if is_notice else "repeated") in with_in_its_place(post, post)
    moved = replace(post, room="elsewhere")
    assert ("unexpected" if is_notice else "misplaced") in with_in_its_place(moved)
    for pinged in {(), ("ada", "ada"), (GROUP,)} - {post.pinged}:
        assert with_in_its_place(replace(post, pinged=pinged)) == {"wrong pings"}


def test_report_that_was_copied_to_the_direct_chat_must_not_ping_again():
    record = story("copied")
    record.posts[-1] = replace(record.posts[-1], pinged=("ada",))
    assert verdicts(record) == ["wrong pings"]


@pytest.mark.parametrize("title", ["heartbeat", "team", "bare", "retried"])
def test_later_posts_of_a_request_keep_their_order(title):
    record = story(title)
    record.posts.append(record.posts.pop(-2))
    assert verdicts(record) == ["out of order"]


@pytest.mark.parametrize("title", ["watch", "callback", "heartbeat", "bare"])
def test_report_must_wait_for_its_cause(title):
    record = story(title)
    assert verdicts(replace(record, causes=dict.fromkeys(record.causes, 2))) == ["early"]
    assert verdicts(replace(record, causes={})) == ["early"]


def test_card_must_show_the_pause_in_an_outage():
    assert verdicts(replace(story("paused"), paused=set())) == ["not paused"]


@pytest.mark.parametrize("title", ["bare", "retried", "told", "copied"])
def test_what_a_mishap_explains_is_unexpected_without_it(title):
    record = story(title)
    record.requests = [replace(record.requests[0], mishap=None, direct_chat=None)]
    assert "unexpected" in verdicts(record)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_only_a_notice_in_flight_to_telegram_may_come_again(platform):
    record = story("told", platform)
    record.posts.insert(0, replace(record.posts[0], in_flight=True))
    assert verdicts(record) == ([] if platform == "telegram" else ["not told once"])


@pytest.mark.parametrize(
    ("text", "found"),
    [("Working… 3 s so far", []), ("⏳ Waiting on it", []), ("⚠️ It broke.", ["unexpected"])],
)
def test_post_in_flight_to_telegram_may_be_left_only_if_it_was_to_be_deleted(text, found):
    record = sound("telegram")
    record.posts.append(Post("telegram", "here", text, in_flight=True))
    assert verdicts(record) == found
