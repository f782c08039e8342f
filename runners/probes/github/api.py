"""GitHub's REST API, used as its documentation asks of a client that polls."""

from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from yarl import URL

from core.clock import Clock
from runners.probes.failures import Broken, Outage
from runners.probes.github.quota import Quota
from runners.probes.web import Web

_MAX_BYTES = 8 << 20
_MAX_PAGES = 10
_MAX_CACHED = 1000
_FINE = ("success", "neutral", "skipped")  # as for a required check; any other is a failure


class Task(BaseModel):
    """A job, a step or a check, which GitHub describes alike."""

    id: int = 0
    name: str | None = None
    status: str | None = None
    conclusion: str | None = None
    started_at: datetime | None = None
    steps: list["Task"] = []
    run_id: int | None = None
    html_url: str | None = None

    @property
    def done(self) -> bool:
        return self.status == "completed" and self.conclusion is not None

    @property
    def failed(self) -> bool:
        return self.done and self.conclusion not in _FINE


class Run(Task):
    workflow_id: int
    event: str = ""
    check_suite_id: int | None = None
    run_attempt: int = 1
    run_started_at: datetime | None = None


class Reference(BaseModel):
    id: int


class CheckRun(Task):
    app: Reference | None = None
    check_suite: Reference | None = None

    def belongs_to(self, run: Run) -> bool:
        return self.check_suite is not None and self.check_suite.id == run.check_suite_id


class Jobs(BaseModel):
    jobs: list[Task]


class Runs(BaseModel):
    workflow_runs: list[Run]


class CheckRuns(BaseModel):
    check_runs: list[CheckRun]


class Status(BaseModel):
    context: str
    state: str
    target_url: str | None = None


class Statuses(BaseModel):
    statuses: list[Status]


class Commit(BaseModel):
    sha: str


class PullRequest(BaseModel):
    state: str
    merged: bool = False
    mergeable_state: str | None = None
    head: Commit


class Hidden(Broken):
    """It does not exist, or the token may not see it."""


Shape = TypeVar("Shape", bound=BaseModel)


class GitHub:
    def __init__(
        self, web: Web, clock: Clock, token: str | None, api_url: str, needs: str = "GITHUB_TOKEN"
    ) -> None:
        """`needs` says what is missing, if there is no token and a repository is private."""
        self.quota = Quota(clock)
        self._web = web
        self._needs = needs
        self._token = (token or "").strip()
        self._root = URL(api_url.strip())
        self._cache: dict[URL, tuple[str, BaseModel, URL | None]] = {}

    @property
    def sites(self) -> set[str]:
        """The hosts whose links this API can answer for."""
        sites = {"github.com", "www.github.com"}
        host = self._root.host or ""
        if host.startswith("api.") or self._root.path.startswith("/api/"):  # GitHub Enterprise
            sites.add(host.removeprefix("api."))
        return sites

    async def get(self, path: str, shape: type[Shape]) -> Shape:
        return (await self._fetch(self._root / path, shape))[0]

    async def jobs(self, run_path: str) -> list[Task]:
        return [job for page in await self.pages(f"{run_path}/jobs", Jobs) for job in page.jobs]

    async def pages(self, path: str, shape: type[Shape], **query: str) -> list[Shape]:
        url = (self._root / path).with_query(per_page=100, **query)
        pages = []
        for _ in range(_MAX_PAGES):
            page, following = await self._fetch(url, shape)
            pages.append(page)
            if following is None:
                return pages
            if following.origin() != self._root.origin():
                raise Broken("GitHub's next page is on another host, which must not get the token.")
            url = following
        raise Broken(f"GitHub lists more than the {_MAX_PAGES * 100:,} items that I read.")

    async def _fetch(self, url: URL, shape: type[Shape]) -> tuple[Shape, URL | None]:
        self.quota.require_open()
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        etag, value, following = self._cache.get(url, ("", None, None))
        if etag:
            headers["If-None-Match"] = etag
        page = await self._web.get(url, trusted=True, headers=headers, max_bytes=_MAX_BYTES)
        # An unchanged answer is free only with a token.
        self.quota.record(page, counted=page.status != 304 or not self._token)
        if page.status == 304 and isinstance(value, shape):
            return value, page.next_page or following
        if page.status != 200:
            raise self._refusal(page.status)
        try:
            value = shape.model_validate_json(page.text)
        except ValidationError:
            raise Broken("GitHub's answer is not what its API documents.") from None
        self._cache.pop(url, None)
        self._cache[url] = (page.headers.get("ETag", ""), value, page.next_page)
        if len(self._cache) > _MAX_CACHED:
            del self._cache[next(iter(self._cache))]
        return value, page.next_page

    def _refusal(self, status: int) -> Broken:
        if status == 401:
            return Broken("GitHub refused the token in GITHUB_TOKEN.")
        if status not in (403, 404):
            return (Outage if status >= 500 else Broken)(f"GitHub answers {status}.")
        if self._token:
            return Hidden(f"GitHub answers {status}: the link is wrong, or the token lacks access.")
        return Hidden(f"GitHub answers {status}. A private repository needs {self._needs}.")
