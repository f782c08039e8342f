"""Signing a browser in with a one-time link, and out again."""

from aiohttp import web
from pydantic import Field

from bridges.web import access, cookies
from bridges.web.access import DEVICE
from bridges.web.routing import FINISH
from bridges.web.site import SITE
from core.api import devices
from core.api.devices import SignIn
from core.api.forms import OpenForm
from core.api.responses import Link, Outcome
from core.model.views import View


class NewLink(OpenForm):
    qr: bool = Field(False, description="Whether to draw it as a QR code too.")


class Session(View):
    device_id: str | None = Field(description="Null for the holder of the API token.")


async def link(request: web.Request, asked: NewLink) -> Link:
    """Make a link that signs one browser in."""
    made = await request.app[SITE].mint_link(f"{request.scheme}://{request.host}", request[DEVICE])
    return made.model_copy(update={"qr": _qr_code(made.url)}) if asked.qr else made


async def sign_in(request: web.Request, asked: SignIn) -> Session:
    """Trade a link's code for a cookie."""
    site, caller = request.app[SITE], access.address(request)
    access.require_own_page(request)
    access.spend(site.sign_ins, caller, "failed sign-ins")
    admitted = await devices.admit(site.ctx, asked)
    if admitted is None:
        raise access.unauthorised(
            "This link is used or expired. `checkback link` prints a new one."
        )
    site.sign_ins.refund(caller)
    name = await cookies.name_to_set(request)
    request[FINISH] = lambda response: cookies.give(request, response, name, admitted.secret)
    return Session(device_id=admitted.device_id)


async def show(request: web.Request) -> Session:
    """Tell whether the caller is signed in, and as which device."""
    return Session(device_id=request[DEVICE])


async def sign_out(request: web.Request) -> Outcome:
    """Sign this device out."""
    if (ours := await cookies.recognise(request)) is None or request[DEVICE] is None:
        return Outcome()
    request[FINISH] = lambda response: response.del_cookie(ours.name)
    return await devices.revoke(request.app[SITE].ctx, ours.device_id)


def _qr_code(url: str) -> str:
    import segno

    return segno.make_qr(url).png_data_uri(scale=8)
