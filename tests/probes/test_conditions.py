import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import NotAllowed, Refused
from core.ports.probe import Probe
from runners.probes.conditions import Changes, Code, Compares, Contains, State, read_condition

WORDINGS = {
    None: ["", "  "],
    State.UP: [
        "up",
        "is back",
        "it's back up",
        "until it’s UP again.",
        "the site comes back online",
    ],
    State.DOWN: ["down", "it goes down", "stops responding"],
    State.ENDED: ["done", "it finishes", "the build is done", "it exits", "has finished"],
    State.SUCCEEDED: ["the checks pass", "it is green", "succeeds"],
    State.GONE: ["gone", "the file is deleted", "it no longer exists", "goes away"],
    Code(200): ["200", "it returns 200", "status is 200", "HTTP 200 OK", "status code = 200"],
    Code(3): ["exit code 3", "it exits with 3", "exit 3", "exits with code 3"],
    Changes(): ["changes", "it has changed", "the page is updated"],
    Changes("version"): ["version changes", "json .version changes"],
    Contains("ready"): ["it contains 'ready'", "contains “ready”", "contains ready.", '"ready"'],
    Contains("a = b."): ['contains "a = b."'],
    Contains("in stock", whole_words=True): ["says in stock", "the page shows `in stock`"],
    Contains("Sold out", False, True): ["it no longer says Sold out", "doesn't say Sold out"],
    Compares("status", "==", "done"): [
        "status is done",
        "status = done",
        "status=done",
        "until the status field is 'done'",
        "its status becomes done",
        '"status": "done"',
        "$.status == done",
    ],
    Compares("status", "==", "UP"): ["status is UP"],
    Compares("status", "==", "3"): ["status is 3"],
    Compares("a.b[0]", "==", "3"): ["json .a.b[0] == 3"],
    Compares("state", "!=", "pending"): ["state != pending", "state is no longer pending"],
    Compares("count", ">=", "10"): ["count >= 10", "count reaches 10"],
}


@pytest.mark.parametrize("meaning", WORDINGS, ids=str)
def test_everyday_wordings_are_read(meaning):
    assert {words: read_condition(words) for words in WORDINGS[meaning]} == dict.fromkeys(
        WORDINGS[meaning], meaning
    )


@pytest.mark.parametrize(
    ("probe", "description"),
    [
        (Probe("url", "example.com/health"), "https://example.com/health to be up"),
        (Probe("url", "localhost:3000", "down"), "http://localhost:3000 to go down"),
        (Probe("url", "<https://me:pw@example.com>", "200"), "https://example.com to answer 200"),
        (Probe("url", "https://example.com", "n > 3"), "n in https://example.com to be > 3"),
        (Probe("url", "github.com/a/b/pull/3/checks"), "the checks of a/b#3 to finish"),
        (Probe("url", "https://github.com/a/b/actions/runs/9?pr=3"), "run 9 of a/b to finish"),
        (Probe("command", "pg_isready"), "`pg_isready` to succeed"),
        (Probe("file", "'my log'", "contains done"), "my log to contain “done”"),
        (Probe("process", "PID 42"), "process 42 to end"),
    ],
)
async def test_a_probe_says_what_it_waits_on(probes, probe, description):
    assert probes.describe(probe, operator=True) == description


@pytest.mark.parametrize(
    ("probe", "cause"),
    [
        (Probe("url", "https://example.com", "pigs fly"), "can't read “pigs fly”"),
        (Probe("url", "https://example.com", "it is purple"), "can't read"),
        (Probe("url", "https://example.com", "merged"), "A URL can be watched until"),
        (Probe("url", "https://example.com", "n > many"), "not a number"),
        (Probe("url", "ftp://example.com"), "not a web address"),
        (Probe("url", "http://example.com:port"), "not a web address"),
        (Probe("url", "the deploy"), "not a web address"),
        (Probe("command", " "), "Say which command"),
        (Probe("file", "a", "exit 0"), "A file can be watched until"),
        (Probe("process", "-1"), "not a process id"),
    ],
)
async def test_what_cannot_be_watched_is_refused_with_the_reason(probes, probe, cause):
    with pytest.raises(Refused, match=cause):
        probes.describe(probe, operator=True)


@pytest.mark.parametrize("kind", ["command", "file", "process"])
async def test_this_machine_is_for_operators(probes, watch, kind):
    with pytest.raises(NotAllowed):
        probes.describe(Probe(kind, "1"), operator=False)
    assert (await watch(kind, "1", operator=False)()).verdict == "refused"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"'\". [0]=<é", "it ", " is ", "json ", "says ", "up"])))
def test_any_words_are_read_or_refused_with_a_reason(pieces):
    words = "".join(pieces)
    try:
        assert read_condition(words) is not None or not words.strip(". ")
    except Refused as refusal:
        assert "condition" in str(refusal) or "not a number" in str(refusal)
