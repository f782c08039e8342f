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


def task(name, state, *steps, id=0):
    """A job, step or check. `state` is a status, or the conclusion of one that has completed."""
    done = state not in ("queued", "in_progress", "waiting")
    return {
        "id": id,
        "name": name,
        "status": "completed" if done else state,
        "conclusion": state if done else None,
        "started_at": STARTED,
        "steps": list(steps),
    }


class FakeGitHub:
    """Use with `async with`. It pages, honours ETags and refuses any token but `TOKEN`."""

    def __init__(self, page_size=100):
        self.page_size = page_size
        self.resources = {}
        self.interruptions = []  # responses that are given first, one for each request
        self.headers = {}  # added to every answer
        self.requests = []
        self.statuses = []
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
        run = task("CI", state) | {"workflow_id": 5, "run_started_at": STARTED}
        self.resources["actions/runs/7"] = run
        self.resources["actions/runs/7/jobs"] = {"jobs": list(jobs)}
        self.resources["actions/runs"] = {"workflow_runs": [run]}
        self.resources |= {f"actions/jobs/{job['id']}": job for job in jobs}

    def set_pull(self, *checks, statuses=(), state="open", merged=False, sha="abc"):
        self.resources["pulls/12"] = {"state": state, "merged": merged, "head": {"sha": sha}}
        self.resources[f"commits/{sha}/check-runs"] = {"check_runs": list(checks)}
        self.resources[f"commits/{sha}/status"] = {
            "statuses": [{"context": name, "state": value} for name, value in statuses]
        }

    async def _handle(self, request):
        self.requests.append(request)
        response = self.interruptions.pop(0) if self.interruptions else self._answer(request)
        response.headers.update(self.headers)
        self.statuses.append(response.status)
        return response

    def _answer(self, request):
        if request.headers.get("Authorization") not in (None, f"Bearer {TOKEN}"):
            return web.json_response({"message": "Bad credentials"}, status=401)
        body = self.resources.get(request.match_info["path"])
        if body is None:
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
