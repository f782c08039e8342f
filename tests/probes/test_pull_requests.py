"""Which of a commit's checks and workflow runs decide a pull request's result."""

import pytest

from core.errors import Refused
from core.ports.probe import Probe
from runners.probes.access import WatchAccess
from tests.support.github import (
    CONCLUSIONS,
    PULL_LINK,
    TOKEN,
    UNFINISHED,
    FakeGitHub,
    task,
    workflow_run,
)

LABEL = task("label", "success", id=1, run=1)
LABELLER = workflow_run("Labeller", "success", id=1, workflow=9)
VERDICTS = (
    dict.fromkeys(CONCLUSIONS, "failed")
    | dict.fromkeys(("success", "neutral", "skipped"), "met")
    | dict.fromkeys(UNFINISHED, "not_yet")
    | {"yet_to_be_invented": "failed"}
)


@pytest.fixture
async def github():
    async with FakeGitHub(page_size=2) as github:
        yield github


@pytest.fixture
def judge(github, watch, make_probes):
    look = watch("url", PULL_LINK, probes=make_probes(access=WatchAccess(TOKEN, github.url)))

    def judge(checks, runs, **options):
        github.set_pull(*checks, **options)
        github.set_workflow_runs(*runs)
        return look()

    return judge


async def test_a_workflow_with_no_checks_counts_in_every_state(judge):
    runs = {state: [LABELLER, workflow_run("CI", state, id=2)] for state in VERDICTS}
    readings = {state: await judge([LABEL], runs[state]) for state in VERDICTS}
    assert {state: reading.verdict for state, reading in readings.items()} == VERDICTS
    assert "“CI” needs someone's approval" in readings["action_required"].summary
    assert "1 of them skipped (CI)" in readings["skipped"].summary


@pytest.mark.parametrize("earlier", ["success", "failure"])
async def test_the_latest_attempt_of_a_check_decides_in_every_state(judge, earlier):
    checks = {state: [task("a", state, id=3), task("a", earlier, id=2)] for state in VERDICTS}
    assert {state: (await judge(checks[state], [])).verdict for state in VERDICTS} == VERDICTS


@pytest.mark.parametrize(("state", "verdict"), [("queued", "not_yet"), ("success", "met")])
@pytest.mark.parametrize("again", [{"id": 3}, {"id": 2, "attempt": 2}])
async def test_a_failure_is_forgotten_once_its_workflow_runs_again(judge, again, state, verdict):
    runs = {2: workflow_run("CI", "failure", id=2), again["id"]: workflow_run("CI", state, **again)}
    assert (await judge([task("test", "failure", id=2, run=2)], runs.values())).verdict == verdict


async def test_a_re_run_of_an_older_run_is_the_latest(judge):
    runs = [workflow_run("CI", "cancelled", id=3), workflow_run("CI", "success", id=2, attempt=2)]
    assert (await judge([], runs)).verdict == "met"


@pytest.mark.parametrize("other", [{"workflow": 6}, {"event": "push"}])
async def test_a_namesake_in_another_workflow_or_event_hides_no_failure(judge, other):
    checks = [task("test", "failure", id=2, run=2), task("test", "success", id=3, run=3)]
    runs = [workflow_run("CI", "failure", id=2), workflow_run("CI", "success", id=3, **other)]
    said = "acme/shop#12: “test” failed. 2 of 2 checks done. It is in run 2."
    assert (await judge(checks, runs)).summary == said


async def test_a_namesake_from_another_app_hides_no_failure(judge):
    checks = [task("test", "failure", id=2, app=2), task("test", "success", id=3, app=3)]
    assert (await judge(checks, [])).verdict == "failed"


@pytest.mark.parametrize("state", ["error", "failure"])
async def test_a_commit_status_can_fail_it(judge, state):
    assert (await judge([LABEL], [LABELLER], statuses=[("jenkins", state)])).verdict == "failed"


async def test_checks_that_were_all_skipped_are_not_said_to_have_passed(judge):
    assert "No check ran" in (await judge([task("test", "skipped")], [])).summary


async def test_a_fine_grained_token_falls_back_to_workflow_runs(judge, github):
    github.forbidden = {"commits/abc/check-runs"}
    github.set_run("in_progress", task("test", "failure", task("Run pytest", "failure")))
    reading = await judge([], [workflow_run("CI", "in_progress", id=7)])
    assert (reading.verdict, "“test” failed at “Run pytest”" in reading.summary) == ("failed", True)
    github.set_run("success", task("test", "success"))
    reading = await judge([], [workflow_run("CI", "success", id=7)])
    assert (reading.verdict, "cannot see checks from apps" in reading.summary) == ("met", True)
    github.forbidden.add("actions/runs")
    assert (await judge([], [])).verdict == "broken"


CLA = [("license/cla", "success")]


async def test_a_new_commit_gets_time_to_start_the_earlier_checks(judge, clock):
    await judge([task("test", "in_progress", run=2)], [workflow_run("CI", "in_progress", id=2)])
    for seconds, verdict in [(900, "not_yet"), (599, "not_yet"), (1, "met")]:
        clock.advance(seconds)
        reading = await judge([], [], statuses=CLA, sha="def")
        assert reading.verdict == verdict
        assert reading.summary.endswith("Seen earlier, but not on this commit: CI, test.")


@pytest.mark.parametrize("statuses", [CLA, []])
async def test_a_conflict_is_named_once_nothing_runs(judge, statuses):
    assert (await judge([task("a", "queued")], [], mergeable_state="dirty")).verdict == "not_yet"
    reading = await judge([], [], statuses=statuses, sha="def", mergeable_state="dirty")
    assert (reading.verdict, "#12 has a merge conflict" in reading.summary) == ("failed", True)


async def test_a_failure_links_to_the_check_that_caused_it(judge):
    failed = task("test", "failure", id=3) | {"html_url": "https://ci.example/3"}
    reading = await judge([task("docs", "cancelled", id=2), failed], [])
    assert reading.summary.endswith("See https://ci.example/3")


async def test_a_pull_request_takes_either_ending_and_gets_hints_that_suit_it(probes):
    def describe(until):
        return probes.describe(Probe("url", PULL_LINK, until), operator=True)

    for until in ("CI passes or fails", "it is red or green", "the tests pass"):
        assert describe(until) == describe("")
    assert describe("it is merged or closed") == describe("merged")
    for until in ("approved", "it is gone", "green or merged"):
        with pytest.raises(Refused, match="“until merged”"):
            describe(until)
