from datetime import datetime

import pytest
from aiohttp import web

from runners.probes.access import WatchAccess, read_repos
from tests.support.github import PULL_LINK, RUN_LINK, STARTED, TOKEN, FakeGitHub, task

LINT = task("lint", "success", id=1, run=7)
TESTING = task("test", "in_progress", task("Set up", "success"), task("Run", "in_progress"), id=2)
BROKE = task("test", "failure", task("Set up", "success"), task("Run pytest", "failure"), id=2)


@pytest.fixture
async def github():
    async with FakeGitHub(page_size=2) as github:
        github.set_run("in_progress", LINT, TESTING)
        yield github


@pytest.fixture
def probes(make_probes, github):
    return make_probes(access=WatchAccess(TOKEN, github.url))


async def test_a_run_is_followed_to_its_end_across_pages(github, watch):
    look = watch("url", RUN_LINK, operator=False)
    github.set_run("in_progress", LINT, TESTING, task("ship", "queued"))
    reading = await look()
    assert (reading.verdict, reading.fraction) == ("not_yet", 0.5)
    assert reading.summary == "CI: 1 of 3 jobs done, 2 left (test, ship)."
    github.set_run("success", LINT, task("test", "success"), task("ship", "skipped"))
    reading = await look()
    assert (reading.verdict, reading.summary) == (
        "met",
        "Run 7 of acme/shop: CI passed: 3 of 3 jobs done.",
    )
    assert reading.series == "github:acme/shop:5"
    assert reading.started_at == datetime.fromisoformat(STARTED).timestamp()


async def test_a_run_that_was_already_over_teaches_no_duration(github, watch):
    github.set_run("success", LINT)
    reading = await watch("url", RUN_LINK)()
    assert (reading.verdict, reading.series) == ("met", None)


async def test_a_failure_names_its_step(github, watch):
    github.set_run("failure", task("docs", "cancelled"), BROKE)
    reading = await watch("url", RUN_LINK)()
    assert (reading.verdict, reading.summary) == (
        "failed",
        "Run 7 of acme/shop: CI failed. “test” failed at “Run pytest”.",
    )


async def test_a_link_to_a_job_watches_that_job(watch):
    reading = await watch("url", f"{RUN_LINK}/job/2#step:3:1")()
    assert reading.summary == "test: 1 of 2 steps done, 1 left (Run)."


async def test_an_unchanged_run_costs_only_conditional_requests(github, watch):
    github.set_run("in_progress", LINT, TESTING, LINT)
    look = watch("url", RUN_LINK)
    assert await look() == await look()
    assert github.statuses == [200] * 3 + [304] * 3


async def test_a_run_stalls_when_nothing_moves_and_recovers(github, watch, clock):
    look = watch("url", RUN_LINK)
    for seconds, verdict in [(0, "not_yet"), (3000, "not_yet"), (700, "stalled")]:
        clock.advance(seconds)
        assert (await look()).verdict == verdict
    github.set_run("in_progress", LINT, task("test", "success"), task("ship", "queued"))
    assert (await look()).verdict == "not_yet"


@pytest.mark.parametrize(
    ("status", "headers", "pause"), [(403, {"Retry-After": "30"}, 30), (429, {}, 60)]
)
async def test_a_rate_limit_silences_every_watch(github, watch, clock, status, headers, pause):
    github.interruptions = [web.Response(status=status, headers=headers)]
    for link in (RUN_LINK, PULL_LINK):
        reading = await watch("url", link)()
        assert (reading.verdict, reading.not_before) == ("not_yet", clock.now() + pause)
    assert len(github.requests) == 1
    clock.advance(pause)
    assert "1 of 2 jobs" in (await watch("url", RUN_LINK)()).summary


async def test_a_secondary_limit_that_persists_doubles_the_pause(github, watch, clock):
    for pause in (60, 120, 240):
        message = {"message": "You have exceeded a secondary rate limit."}
        github.interruptions = [web.json_response(message, status=403)]
        assert (await watch("url", RUN_LINK)()).not_before == clock.now() + pause
        clock.advance(pause)


async def test_the_last_allowed_request_is_the_last_until_the_reset(github, watch, clock):
    reset = int(clock.now()) + 900
    github.headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(reset)}
    assert (await watch("url", RUN_LINK)()).not_before == reset
    assert len(github.requests) == 1


@pytest.mark.parametrize(
    ("token", "said"),
    [("expired", "refused the token"), (TOKEN, "lacks access"), (None, "needs GITHUB_TOKEN")],
)
async def test_what_github_will_not_show_is_broken(github, watch, make_probes, token, said):
    probes = make_probes(access=WatchAccess(token, github.url))
    reading = await watch("url", PULL_LINK, probes=probes)()
    assert (reading.verdict, said in reading.summary) == ("broken", True)


async def test_the_token_goes_to_the_api_host_alone(github, watch, site):
    site.serve(github.resources["actions/runs/7"])
    github.interruptions = [
        web.Response(status=301, headers={"Location": site.url()}),
        web.json_response({"jobs": []}, headers={"Link": f'<{site.url()}>; rel="next"'}),
    ]
    assert "another host" in (await watch("url", RUN_LINK)()).summary
    await watch("url", site.url(path="/acme/shop/actions/runs/7"))()
    assert [request.headers.get("Authorization") for request in site.requests] == [None, None]
    assert {request.headers["Authorization"] for request in github.requests} == {f"Bearer {TOKEN}"}


async def test_a_pull_request_passes_once_checks_statuses_and_workflows_have(github, watch):
    look = watch("url", f"{PULL_LINK}/files")
    github.set_pull()
    github.set_workflow_runs()
    assert (await look()).summary == "No check has started."
    github.set_pull(LINT, statuses=[("jenkins", "pending")])
    assert (await look()).summary == "1 of 2 checks done, 1 left (jenkins)."
    github.set_run("in_progress", LINT)
    github.set_pull(
        task("lint", "cancelled", run=7), LINT, statuses=[("jenkins", "success")], sha="def"
    )
    assert (await look()).summary == "2 of 3 checks done, 1 left (CI)."
    github.set_run("success", LINT)
    reading = await look()
    assert (reading.verdict, reading.summary) == (
        "met",
        "acme/shop#12: The checks passed: 2 of 2 checks done.",
    )


async def test_a_failed_check_is_reported_at_once_with_its_step(github, watch):
    github.set_run("in_progress", BROKE)
    github.set_pull(task("test", "failure", id=2, run=7), task("docs", "queued", id=3, run=7))
    reading = await watch("url", PULL_LINK)()
    assert reading.verdict == "failed"
    assert reading.summary.startswith("acme/shop#12: “test” failed at “Run pytest”.")


@pytest.mark.parametrize(
    ("state", "merged", "verdict"),
    [("open", False, "not_yet"), ("closed", True, "met"), ("closed", False, "failed")],
)
async def test_a_pull_request_can_be_watched_until_merged(github, watch, state, merged, verdict):
    github.set_pull(LINT, state=state, merged=merged)
    assert (await watch("url", PULL_LINK, "it is merged")()).verdict == verdict


@pytest.mark.parametrize(
    ("listed", "operator", "sees"),
    [
        ("", True, True),
        ("", False, False),
        ("acme/shop2, acme2/*", False, False),
        ("Acme/Shop", False, True),
        ("https://github.com/acme/shop.git", False, True),
        ("acme/*", False, True),
        ("*", False, True),
    ],
)
async def test_a_member_borrows_the_token_only_for_listed_repositories(
    github, watch, make_probes, listed, operator, sees
):
    github.private = True
    probes = make_probes(access=WatchAccess(TOKEN, github.url, read_repos(listed)))
    await watch("url", RUN_LINK, probes=probes)()  # what an operator saw is not shown from a cache
    reading = await watch("url", RUN_LINK, operator=operator, probes=probes)()
    assert ("Authorization" in github.requests[-1].headers) == sees
    assert ("1 of 2 jobs" if sees else "CHECKBACK_GITHUB_REPOS") in reading.summary


@pytest.mark.parametrize(
    "links", [[RUN_LINK], [PULL_LINK], [RUN_LINK, PULL_LINK, PULL_LINK], [f"{RUN_LINK}404"]]
)
async def test_sixty_requests_last_the_hour(github, watch, make_probes, clock, links):
    github.limit(clock, hourly=60)
    github.set_pull(TESTING)
    probes = make_probes(access=WatchAccess(None, github.url))
    due = {watch("url", link, probes=probes): clock.now() for link in links}
    end, longest = clock.now() + 3600, 0
    while (soonest := min(due.values())) < end:
        clock.advance(soonest - clock.now())
        look = min(due, key=due.get)
        due[look] = max(clock.now() + 5, (await look()).not_before or 0)
        longest = max(longest, due[look] - clock.now())
    assert (403 in github.statuses, len(github.statuses) >= 55) == (False, True)
    assert longest < 250 * len(links)


async def test_unchanged_answers_do_not_slow_a_watch_with_a_token(github, watch, clock):
    github.limit(clock, hourly=5000)
    look = watch("url", RUN_LINK)
    assert (await look()).not_before < clock.now() + 2
    clock.advance(2)
    assert (await look()).not_before is None


async def test_a_short_outage_breaks_only_a_watch_that_never_worked(github, watch, clock):
    async def verdict_after(seconds, status):
        clock.jump(seconds)
        github.interruptions = [web.Response(status=status)] if status else []
        return (await look()).verdict

    look = watch("url", RUN_LINK)
    steps = [
        (0, 502, "broken"),
        (0, None, "not_yet"),
        (60, 502, "not_yet"),
        (119, 503, "not_yet"),
        (0, None, "not_yet"),
        (60, 502, "not_yet"),  # A recovery starts the count again.
        (120, 502, "broken"),
        (0, None, "not_yet"),
        (0, 401, "broken"),  # This will not pass by itself.
        (0, 502, "broken"),  # An outage must not look like a recovery.
    ]
    assert [await verdict_after(*step[:2]) for step in steps] == [step[2] for step in steps]
