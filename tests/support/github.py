"""A loopback stand-in for the parts of GitHub's REST API that watches read."""

import hashlib
import json

from aiohttp import web
from aiohttp.test_utils import TestServer

TOKEN = "github-test-token"
REPO = "acme/shop"
RUN_LINK = f"https://github.com/{REPO}/actions/runs/7"
PULL_LINK = f"https://github.com/{REPO}/pull/12"
STARTED = "2026-10-13T16:00:00Z"
LATER = "2026-10-13T16:30:00Z"
# The values of a check suite in GitHub's API description, which has those of runs and jobs too.
UNFINISHED = ("queued", "in_progress", "waiting", "requested", "pending")
CONCLUSIONS = (
    *("success", "failure", "neutral", "cancelled", "skipped", "timed_out"),
    *("action_required", "startup_failure", "stale"),
)


def task(name, state, *steps, id=0, run=None, app=1):
    """A job, step or check. `state` is a status, or the conclusion of one that has completed."""
    done = state not in UNFINISHED
    return {
        "id": id,
        "name": name,
        "status": "completed" if done else state,
        "conclusion": state if done else None,
        "started_at": STARTED,
        "steps": list(steps),
        "app": {"id": app},
        "check_suite": {"id": 1000 + run if run else app},
    }


def workflow_run(name, state, id, workflow=5, event="pull_request", attempt=1):
    return task(name, state, id=id) | {
        "workflow_id": workflow,
        "event": event,
        "check_suite_id": 1000 + id,
        "run_attempt": attempt,
        "run_started_at": STARTED if attempt == 1 else LATER,
        "started_at": None,
    }


class FakeGitHub:
    """Use with `async with`. It pages, honours ETags and refuses any token but `TOKEN`."""

    def __init__(self, page_size=100):
        self.page_size = page_size
        self.resources = {}
        self.interruptions = []  # responses that are given first, one for each request
        self.headers = {}  # added to every answer
        self.forbidden = set()  # paths for which the token has no permission
        self.private = False
        self.requests = []
        self.statuses = []
        self._quota = None
        app = web.Application()
        app.router.add_get(f"/repos/{REPO}/{{path:.+}}", self._handle)
        self._server = TestServer(app, host="127.0.0.1")

    async def __aenter__(self):
        await self._server.start_server()
        self.url = str(self._server.make_url(""))
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    def set_run(self, state, *jobs):
        run = workflow_run("CI", state, id=7)
        self.resources["actions/runs/7"] = run
        self.resources["actions/runs/7/jobs"] = {"jobs": list(jobs)}
        self.resources["actions/runs"] = {"workflow_runs": [run]}
        self.resources |= {f"actions/jobs/{job['id']}": job for job in jobs}

    def set_workflow_runs(self, *runs):
        self.resources["actions/runs"] = {"workflow_runs": list(runs)}

    def limit(self, clock, hourly):
        """Keep a quota as GitHub does, where only a caller with a token gets a 304 for free."""
        self._quota = {"clock": clock, "hourly": hourly, "left": 0, "reset": 0}

    def set_pull(self, *checks, statuses=(), state="open", merged=False, sha="abc", **more):
        pull = {"state": state, "merged": merged, "head": {"sha": sha}}
        self.resources["pulls/12"] = pull | more
        self.resources[f"commits/{sha}/check-runs"] = {"check_runs": list(checks)}
        self.resources[f"commits/{sha}/status"] = {
            "statuses": [{"context": name, "state": value} for name, value in statuses]
        }

    async def _handle(self, request):
        self.requests.append(request)
        response = self.interruptions.pop(0) if self.interruptions else self._answer(request)
        if self._quota:
            response = self._charged(request, response)
        response.headers.update(self.headers)
        self.statuses.append(response.status)
        return response

    def _charged(self, request, response):
        quota = self._quota
        if (now := quota["clock"].now()) >= quota["reset"]:
            quota.update(left=quota["hourly"], reset=int(now) + 3600)
        if not quota["left"]:
            response = web.json_response({"message": "API rate limit exceeded"}, status=403)
        elif response.status != 304 or "Authorization" not in request.headers:
            quota["left"] -= 1
        response.headers["X-RateLimit-Remaining"] = str(quota["left"])
        response.headers["X-RateLimit-Reset"] = str(quota["reset"])
        return response

    def _answer(self, request):
        if request.headers.get("Authorization") not in (None, f"Bearer {TOKEN}"):
            return web.json_response({"message": "Bad credentials"}, status=401)
        body = self.resources.get(request.match_info["path"])
        if request.match_info["path"] in self.forbidden:
            message = "Resource not accessible by personal access token"
            return web.json_response({"message": message}, status=403)
        if body is None or (self.private and "Authorization" not in request.headers):
            return web.json_response({"message": "Not Found"}, status=404)
        headers = {}
        if len(body) == 1:
            [(key, items)] = body.items()
            size = min(int(request.query.get("per_page", 30)), self.page_size)
            page = int(request.query.get("page", 1))
            body = {"total_count": len(items), key: items[(page - 1) * size : page * size]}
            if page * size < len(items):
                headers["Link"] = f'<{request.url.update_query(page=page + 1)}>; rel="next"'
        etag = f'W/"{hashlib.sha256(json.dumps(body).encode()).hexdigest()}"'
        if request.headers.get("If-None-Match") == etag:
            return web.Response(status=304, headers={"ETag": etag})
        return web.json_response(body, headers=headers | {"ETag": etag})
