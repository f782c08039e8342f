"""The cookie of a signed-in browser.

A browser keeps cookies by host name, whatever the port, so two services on one host see each
other's. The second to be signed in to puts its port in its cookie's name.
"""

from typing import NamedTuple

from aiohttp import hdrs, web
from yarl import URL

from bridges.web.site import SITE
from core.api import devices

NAME = "checkback_device"

_LASTS = 400 * 86400  # the most that browsers allow
_MOST_TRIED = 50


class Recognised(NamedTuple):
    name: str  # of the cookie
    device_id: str


def sent(request: web.Request) -> dict[str, str]:
    """The cookies of every Checkback on this host, by name."""
    names = sorted(name for name in request.cookies if name.startswith(NAME))
    return {name: request.cookies[name] for name in names[:_MOST_TRIED]}


async def recognise(request: web.Request) -> Recognised | None:
    for name, secret in sent(request).items():
        if device_id := await devices.recognise(request.app[SITE].ctx, secret):
            return Recognised(name, device_id)
    return None


async def name_to_set(request: web.Request) -> str:
    """A name for our cookie that does not replace the cookie of another service."""
    if ours := await recognise(request):
        return ours.name
    return f"{NAME}_{_origin(request).port}" if NAME in request.cookies else NAME


def give(request: web.Request, response: web.Response, name: str, secret: str) -> None:
    secure = _origin(request).scheme == "https"
    response.set_cookie(
        name, secret, max_age=_LASTS, httponly=True, samesite="Strict", secure=secure
    )


def _origin(request: web.Request) -> URL:
    return URL(request.headers[hdrs.ORIGIN])
