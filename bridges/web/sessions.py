"""Signing a browser in with a one-time link, and out again."""

from aiohttp import hdrs, web
from pydantic import Field

from bridges.web import access
from bridges.web.access import COOKIE, DEVICE
from bridges.web.routing import FINISH
from bridges.web.site import SITE
from core.api import devices
from core.api.devices import SignIn
from core.api.responses import Link, Outcome
from core.model.views import View

_COOKIE_LASTS = 400 * 86400  # the most that browsers allow


class Session(View):
    device_id: str | None = Field(description="Null for the holder of the API token.")


async def link(request: web.Request) -> Link:
    """Make a link that signs one browser in."""
    return await request.app[SITE].mint_link(f"{request.scheme}://{request.host}")


async def sign_in(request: web.Request, asked: SignIn) -> Session:
    """Trade a link's code for a cookie."""
    site, caller = request.app[SITE], request.remote or ""
    access.require_own_page(request)
    access.spend(site.sign_ins, caller, "failed sign-ins")
    admitted = await devices.admit(site.ctx, asked)
    if admitted is None:
        raise access.unauthorised(
            "This link is used or expired. `checkback link` prints a new one."
        )
    site.sign_ins.refund(caller)
    request[FINISH] = lambda response: response.set_cookie(
        COOKIE,
        admitted.secret,
        max_age=_COOKIE_LASTS,
        httponly=True,
        samesite="Strict",
        secure=request.headers[hdrs.ORIGIN].startswith("https:"),
    )
    return Session(device_id=admitted.device_id)


async def show(request: web.Request) -> Session:
    """Tell whether the caller is signed in, and as which device."""
    return Session(device_id=request[DEVICE])


async def sign_out(request: web.Request) -> Outcome:
    """Sign this device out."""
    request[FINISH] = lambda response: response.del_cookie(COOKIE)
    device_id = request[DEVICE]
    return await devices.revoke(request.app[SITE].ctx, device_id) if device_id else Outcome()
