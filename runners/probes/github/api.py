"""GitHub's REST API, used as its documentation asks of a client that polls."""

from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from yarl import URL

from core.clock import Clock
from runners.probes.failures import Broken
from runners.probes.web import Page, Web

_MAX_BYTES = 8 << 20
_MAX_PAGES = 10
_MAX_CACHED = 1000
_FIRST_PAUSE, _LONGEST_PAUSE = 60.0, 3600.0
_FINE = (None, "success", "neutral", "skipped")


class Task(BaseModel):
    """A job, a step or a check, which GitHub describes alike."""

    id: int = 0
    name: str | None = None
    status: str | None = None
    conclusion: str | None = None
    started_at: datetime | None = None
    steps: list["Task"] = []

    @property
    def done(self) -> bool:
        return self.status == "completed"

    @property
    def failed(self) -> bool:
        return self.done and self.conclusion not in _FINE


class Run(Task):
    workflow_id: int
    run_started_at: datetime | None = None


class Jobs(BaseModel):
    jobs: list[Task]


class Runs(BaseModel):
    workflow_runs: list[Run]


class CheckRuns(BaseModel):
    check_runs: list[Task]


class Status(BaseModel):
    context: str
    state: str


class Statuses(BaseModel):
    statuses: list[Status]


class Commit(BaseModel):
    sha: str


class PullRequest(BaseModel):
    state: str
    merged: bool = False
    head: Commit


class RateLimited(Exception):
    """GitHub wants no request before `GitHub.not_before`."""


class Hidden(Broken):
    """It does not exist, or the token may not see it."""


Shape = TypeVar("Shape", bound=BaseModel)


class GitHub:
    def __init__(self, web: Web, clock: Clock, token: str | None, api_url: str) -> None:
        self._web = web
        self._clock = clock
        self._token = (token or "").strip()
        self._root = URL(api_url.strip())
        self._cache: dict[URL, tuple[str, BaseModel, URL | None]] = {}
        self._quiet_until = 0.0
        self._pause = _FIRST_PAUSE

    @property
    def sites(self) -> set[str]:
        """The hosts whose links this API can answer for."""
        sites = {"github.com", "www.github.com"}
        host = self._root.host or ""
        if host.startswith("api.") or self._root.path.startswith("/api/"):  # GitHub Enterprise
            sites.add(host.removeprefix("api."))
        return sites

    @property
    def not_before(self) -> float | None:
        """The limit belongs to the token, so it holds for every watch."""
        return self._quiet_until if self._quiet_until > self._clock.now() else None

    async def get(self, path: str, shape: type[Shape]) -> Shape:
        return (await self._fetch(self._root / path, shape))[0]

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
        if self.not_before:
            raise RateLimited
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        etag, value, following = self._cache.get(url, ("", None, None))
        if etag:
            headers["If-None-Match"] = etag
        page = await self._web.get(url, trusted=True, headers=headers, max_bytes=_MAX_BYTES)
        self._heed_limits(page)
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

    def _heed_limits(self, page: Page) -> None:
        now = self._clock.now()
        reset = page.headers.get("X-RateLimit-Reset", "")
        spent = page.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal()
        if spent:
            self._quiet_until = min(max(float(reset), now + 1), now + _LONGEST_PAUSE)
        told = spent or page.retry_after is not None or "rate limit" in page.text[:500].lower()
        if page.status != 429 and not (page.status == 403 and told):
            self._pause = _FIRST_PAUSE
            return
        if page.retry_after is not None:
            self._quiet_until = max(self._quiet_until, now + page.retry_after)
        elif not spent:
            self._quiet_until = now + self._pause
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        raise RateLimited

    def _refusal(self, status: int) -> Broken:
        if status == 401:
            return Broken("GitHub refused the token in GITHUB_TOKEN.")
        if status not in (403, 404):
            return Broken(f"GitHub answers {status}.")
        if self._token:
            return Hidden(f"GitHub answers {status}: the link is wrong, or the token lacks access.")
        return Hidden(f"GitHub answers {status}. A private repository needs GITHUB_TOKEN.")
