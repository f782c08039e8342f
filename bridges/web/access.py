"""Who may call: the holder of the API token, and a signed-in browser on our own page."""

import hmac
from ipaddress import ip_address

from aiohttp import hdrs, web
from yarl import URL

from bridges.web import cookies
from bridges.web.errors import Rejected
from bridges.web.rate_limit import RateLimit
from bridges.web.site import SITE

DEVICE: web.RequestKey[str | None] = web.RequestKey("device")  # None for the token's holder


async def admit(request: web.Request) -> None:
    site = request.app[SITE]
    scheme, _, token = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
    if scheme.lower() == "bearer":
        sent = token.strip().encode(errors="replace")
        if not any(hmac.compare_digest(sent, known.encode()) for known in site.tokens):
            raise unauthorised("The API token is wrong.")
        if hdrs.UPGRADE in request.headers and hdrs.ORIGIN in request.headers:
            _require_own_origin(request)
        request[DEVICE] = None
    elif cookies.sent(request):
        require_own_page(request)
        if (ours := await cookies.recognise(request)) is None:
            raise unauthorised("This device is signed out. `checkback link` prints a new link.")
        request[DEVICE] = ours.device_id
    else:
        raise unauthorised("Send the API token as a bearer token, or sign in: `checkback link`.")
    spend(site.requests, request[DEVICE] or "token", "requests")


def spend(limit: RateLimit, caller: str, what: str) -> None:
    if seconds := limit.spend(caller):
        why = f"That is over the limit of {limit.per_minute:,} {what} a minute."
        raise Rejected(429, why, {hdrs.RETRY_AFTER: str(seconds)})


def address(request: web.Request) -> str:
    """The caller's address. Behind a proxy on this machine, it is the last one forwarded."""
    peer = request.remote or ""
    if request.app[SITE].public_url and _is_address(peer) and ip_address(peer).is_loopback:
        forwarded = ",".join(request.headers.getall(hdrs.X_FORWARDED_FOR, ()))
        return forwarded.rpartition(",")[2].strip() or peer
    return peer


def unauthorised(why: str) -> Rejected:
    return Rejected(401, why, {hdrs.WWW_AUTHENTICATE: "Bearer"})


def require_own_page(request: web.Request) -> None:
    """Refuse other pages. A browser sends our cookie for a page on another port, too."""
    _require_own_host(request)
    only_reads = request.method in ("GET", "HEAD") and hdrs.UPGRADE not in request.headers
    if hdrs.ORIGIN in request.headers or not only_reads:
        _require_own_origin(request)
    elif request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        raise Rejected(403, "This request comes from another site's page.")


def _require_own_host(request: web.Request) -> None:
    """Refuse unknown host names, because anybody can point a name at this machine."""
    site = request.app[SITE]
    name = _parsed(f"//{request.host}").host or ""
    ours = {"localhost", site.host.lower(), site.public_url.host if site.public_url else None}
    if not (name in ours or _is_address(name)):
        why = f"The Host {request.host} is not known. Set CHECKBACK_PUBLIC_URL to sign in under it."
        raise Rejected(403, why)


def _require_own_origin(request: web.Request) -> None:
    public, sent = request.app[SITE].public_url, request.headers.get(hdrs.ORIGIN, "")
    origin, direct = _parsed(sent), _parsed(f"{request.scheme}://{request.host}")
    ours = (
        [direct] if public is None else [public] if _proxied(direct, public) else [direct, public]
    )
    if not (origin.host and any(_origin(origin) == _origin(url) for url in ours)):
        why = (
            f"The Origin {sent or '(none)'} is not ours. Behind a proxy, set CHECKBACK_PUBLIC_URL."
        )
        raise Rejected(403, why)


def _proxied(direct: URL, public: URL) -> bool:
    """Whether it came through the proxy. The same host over plain HTTP is then not our page."""
    return direct.raw_authority == public.raw_authority


def _origin(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.host, url.port


def _parsed(text: str) -> URL:
    try:
        url = URL(text)
        _origin(url)  # parts of it are checked only when they are read
    except ValueError:
        return URL()
    return url


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
