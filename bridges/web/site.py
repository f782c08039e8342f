"""What every handler needs at hand."""

from collections.abc import Sequence

from aiohttp import web
from yarl import URL

from bridges.web.rate_limit import RateLimit
from core.api import devices
from core.api.responses import Link
from core.runtime.engine import Engine

_FAILED_SIGN_INS_PER_MINUTE = 10
_REPORTS_PER_MINUTE = 120


class Site:
    def __init__(
        self,
        engine: Engine,
        tokens: Sequence[str],
        host: str,
        public_url: URL | None,
        per_minute: int,
    ) -> None:
        self.engine = engine
        self.ctx = engine.ctx
        self.tokens = tokens
        self.host = host  # the name or address that the server listens on
        self.public_url = public_url
        self.requests = RateLimit(self.ctx.clock, per_minute)
        self.reports = RateLimit(self.ctx.clock, _REPORTS_PER_MINUTE)
        self.sign_ins = RateLimit(self.ctx.clock, _FAILED_SIGN_INS_PER_MINUTE)

    async def mint_link(
        self, local_url: str, made_by: str | None = None, *, asked_for: bool = True
    ) -> Link:
        """The code is in the fragment, which reaches no log, proxy or link preview."""
        code = await devices.mint(self.ctx, made_by, asked_for=asked_for)
        root = str(self.public_url or local_url).rstrip("/")
        return Link(url=f"{root}/#code={code.secret}", expires_at=code.expires_at)


SITE = web.AppKey("site", Site)
