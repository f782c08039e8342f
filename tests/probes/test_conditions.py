from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import NotAllowed, Refused
from core.ports.probe import Probe
from runners.probes.conditions import (
    Changes,
    Code,
    Compares,
    Contains,
    State,
    StopsChanging,
    read_condition,
)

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
    Code((200,)): ["200", "it returns 200", "status is 200", "HTTP 200 OK", "status code = 200"],
    Code((3,)): ["exit code 3", "it exits with 3", "exit 3", "exits with code 3"],
    Changes(): ["changes", "it has changed", "the page is updated"],
    Changes("version"): ["version changes", "json .version changes"],
    Contains(("ready",)): ["it contains 'ready'", "contains “ready”", "contains ready.", '"ready"'],
    Contains(("a = b.",)): ['contains "a = b."'],
    Contains(("in stock",), whole_words=True): ["says in stock", "the page shows `in stock`"],
    Contains(("Sold out",), False, True): ["it no longer says Sold out", "doesn't say Sold out"],
    Compares("status", "==", ("done",)): [
        "status is done",
        "status = done",
        "status=done",
        "until the status field is 'done'",
        "its status becomes done",
        '"status": "done"',
        "$.status == done",
    ],
    Compares("status", "==", ("UP",)): ["status is UP"],
    Compares("status", "==", ("3",)): ["status is 3"],
    Compares("a.b[0]", "==", ("3",)): ["json .a.b[0] == 3"],
    Compares("state", "!=", ("pending",)): ["state != pending", "state is no longer pending"],
    Compares("count", ">=", ("10",)): ["count >= 10", "count reaches 10"],
    Code((200, 204)): ["returns 200 or 204", "status is 200 or 204"],
    Contains(("Traceback", "OOM")): [
        "contains Traceback or OOM",
        "the log contains either Traceback OR OOM.",
        "contains Traceback|OOM",
        "contains “Traceback” or 'OOM'",
        'contains "Traceback", "OOM"',
        "contains any of Traceback, OOM",
        "contains Traceback or it contains OOM",
        '"Traceback" or "OOM" appears',
    ],
    Contains(("a", "b c", "d")): ["contains a, b c or d", "contains a, `b c`, or d"],
    Contains(("can't go", "won't go")): ["contains can't go or won't go"],
    Contains(("now or never, a|b and .*",)): ['contains "now or never, a|b and .*"'],
    Contains(("/a|b/",)): ["contains '/a|b/'"],
    Contains(("x from now on",)): ['contains "x from now on"'],
    Contains(("pattern found",)): ["contains pattern found"],
    Contains(("one of us",)): ["contains one of us"],
    Contains(('"count": 3',)): ['contains "count": 3', """contains '"count": 3'"""],
    Contains(("/api/health",)): ["contains /api/health"],
    Contains(("nan",), whole_words=True): ["says nan", "contains the word nan"],
    Contains(("a", "b"), False, True): ["no longer says a or b"],
    Contains(("error",), only_new=True): [
        "contains error from now on",
        "from now on, it contains error",
        "contains 'error' (from now on).",
        "a new line contains error",
    ],
    Contains((r"loss=\d+\.",), regex=True): [
        r"matches /loss=\d+\./",
        r"matches loss=\d+\.",
        r"it matches the regex `loss=\d+\.`",
        r"regex: loss=\d+\.",
        r"contains /loss=\d+\./",
        r"/loss=\d+\./",
    ],
    Contains(("(?i)a or b", "c"), regex=True): ["matches /a or b/i or /c/"],
    Compares("status", "==", ("done", "failed")): [
        "status is done or failed",
        'status = "done" or "failed"',
        "status is done or status is failed",
    ],
    Compares("status", "==", ("idle",)): ["status is idle"],
    Compares("matches", ">", ("3",)): ["matches > 3"],
    Compares("version", "matches", ("^2",)): ["version matches /^2/"],
    StopsChanging(600): [
        "stops changing for 10m",
        "it has stopped growing for ten minutes",
        "the log goes quiet for 10 min",
        "hasn’t changed in 10m",
        "no new output for at least 600s",
        "stops printing for 10m",
    ],
    StopsChanging(60, "step"): [
        "step stops changing for 1m",
        "json .step is unchanged for a minute",
    ],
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
        (Probe("command", "pg_isready"), "“pg_isready” to succeed"),
        (Probe("file", "'my log'", "contains done"), "my log to contain “done”"),
        (Probe("file", "a", "has x or y from now on"), "a to contain “x” or “y” from now on"),
        (Probe("file", "a", "no longer matches x+"), "a to no longer match /x+/"),
        (Probe("file", "a", "stops changing for 10m"), "a to stop changing for 10 min"),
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


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("contains error and timeout", "further condition"),
        ('contains "error" and "timeout"', "further condition"),
        ("contains error but not warning", "further condition"),
        ("contains error 3 times", "further condition"),
        ("contains done or the process exits", "further condition"),
        ("contains done or stops changing for 10m", "further condition"),
        ("status is done or count > 3", "further condition"),
        ("status is done for 5m", "further condition"),
        ("contains Traceback, OOM", "a list or one text"),
        ('contains "done', "which part"),
        ('contains "done" near the top', "which part"),
        ('contains "a","b"', "which part"),
        ("contains neither a nor b", "further condition"),
        ("contains done or", "which part"),
        ("contains loss.*nan", "looks like a regular expression"),
        ("contains (a|b)c", "looks like a regular expression"),
        ("contains /error/", "or a path"),
        ("matches (a", "not a regular expression: missing"),
        ("matches a{99999999999999999999}", "not a regular expression"),
        ("matches [[:digit:]]", "not supported"),
        ("matches /a/ twice", "last slash"),
        ("stops changing", "for how long"),
        ("has not changed for ages", "for how long"),
        ("is up from now on", "goes with a text"),
    ],
)
def test_words_that_would_never_fire_are_refused(words, cause):
    with pytest.raises(Refused, match=cause):
        read_condition(words)


@pytest.mark.parametrize(
    "timing", ["until 9am", "for the night", "over the weekend", "every 30", "for 14", "by 9:00"]
)
def test_a_time_is_never_taken_for_text_unless_it_is_quoted_or_stored(timing):
    for start in ("contains a or b", 'says "a"', "matches a+", "state is a", "is quiet for 5m"):
        with pytest.raises(Refused, match=f"“{timing}” as how long or how often"):
            read_condition(f"{start} {timing}")
    assert read_condition(f'contains "b {timing}" or a') == Contains((f"b {timing}", "a"))
    assert read_condition(f"matches /b {timing}/") == Contains((f"b {timing}",), regex=True)
    stored = read_condition(f"contains a or b {timing}", strict=False)
    assert stored == Contains(("a", f"b {timing}"))


@pytest.mark.parametrize("text", ["Terms and Conditions", "Hello, world", "/tmp/", "a.*b", "/(/"])
async def test_a_doubtful_text_in_a_stored_watch_is_still_a_phrase(watch, tmp_path, text):
    look = watch("file", "a", f"contains {text}")
    (tmp_path / "a").write_text("Terms Hello tmp ab")
    assert (await look()).verdict == "not_yet"
    (tmp_path / "a").write_text(text)
    assert (await look()).verdict == "met"


@pytest.mark.parametrize("kind", ["command", "file", "process"])
async def test_this_machine_is_for_operators(probes, watch, kind):
    with pytest.raises(NotAllowed):
        probes.describe(Probe(kind, "1"), operator=False)
    assert (await watch(kind, "1", operator=False)()).verdict == "refused"


PIECES = [
    *"'\". [0]=<é/|,(\\",
    "it ",
    " is ",
    "json ",
    "says ",
    "up",
    " or ",
    "matches ",
    "either ",
]


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(["", "contains ", "a is "]), st.lists(st.sampled_from(PIECES)))
def test_any_words_are_read_or_refused(start, pieces):
    words = start + "".join(pieces)
    with suppress(Refused):
        condition = read_condition(words)
        assert condition is not None or not words.strip(". ")
        assert read_condition(words, strict=False) == condition
        assert all(getattr(condition, "texts", ()))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"a,|/.*'", " or ", " and ", " from now on"]), min_size=1))
def test_quotes_make_any_text_literal(pieces):
    text = " ".join("".join(pieces).split())
    assert read_condition(f'contains "{text}"') == Contains((text,))
