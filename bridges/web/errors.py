"""Every failure as JSON that names its cause."""

import logging
from collections.abc import Mapping

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from bridges.web.site import SITE
from core.api.operations import StorageError
from core.errors import NotAllowed, NotFound, OverLimit, Refused
from core.model.views import View
from core.ports.bridge import DeliveryError

log = logging.getLogger(__name__)

_MOST_CHARS = 1000  # a cause may quote the request
_STATUSES: Mapping[type[Exception], int] = {
    NotAllowed: 403,
    NotFound: 404,
    OverLimit: 422,
    Refused: 400,
    web.RequestPayloadError: 400,
    ConnectionError: 400,  # the client hung up in mid-request
    DeliveryError: 502,
    StorageError: 503,
}


class Problem(View):
    error: str


class Rejected(Exception):
    """A refusal that is about HTTP itself, and so knows its status."""

    def __init__(self, status: int, why: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(why)
        self.status = status
        self.headers = headers


@web.middleware
async def as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Exception as error:
        rejected = _explain(request, error)
    why = request.app[SITE].ctx.secrets.redact(str(rejected))[:_MOST_CHARS]
    return web.json_response({"error": why}, status=rejected.status, headers=rejected.headers)


def _explain(request: web.Request, error: Exception) -> Rejected:
    match error:
        case Rejected():
            return error
        case web.HTTPMethodNotAllowed():
            allowed = error.headers[hdrs.ALLOW]
            return Rejected(405, f"This route takes {allowed}.", {hdrs.ALLOW: allowed})
        case web.HTTPNotFound():
            return Rejected(404, f"There is nothing at {request.path}.")
        case web.HTTPException():
            return Rejected(error.status, error.text or error.reason)
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return Rejected(status, str(error), {hdrs.RETRY_AFTER: "5"} if status > 500 else None)
    log.error("%s %s failed", request.method, request.rel_url.raw_path, exc_info=error)
    return Rejected(500, "Something went wrong in Checkback. Its log has the cause.")
