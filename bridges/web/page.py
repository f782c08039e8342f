"""The page's own files, which hold nothing private, and the headers on every answer."""

from pathlib import Path

from aiohttp import hdrs, web

STATIC = Path(__file__).with_name("static")

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' blob: data:",
    "media-src 'self' blob:",
    "font-src 'self'",
    "connect-src 'self'",
    "manifest-src 'self'",
    "worker-src 'self'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
)
_HEADERS: dict[str, str] = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    hdrs.CACHE_CONTROL: "no-store",
}
# A system's own table of types may be missing these, or wrong about them.
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".webmanifest": "application/manifest+json",
}


def add_routes(app: web.Application) -> None:
    """A service worker's scope is its folder, so it and the manifest stand at the root."""
    app.router.add_get("/", _serve)
    app.router.add_get(r"/{name:sw\.js|manifest\.webmanifest}", _serve)
    app.router.add_get(r"/static/{name:(?:[\w-]{1,60}/){0,5}[\w-][\w.-]{0,80}}", _serve)
    app.on_response_prepare.append(_add_headers)


async def _serve(request: web.Request) -> web.StreamResponse:
    path = STATIC / request.match_info.get("name", "index.html")
    if not path.is_file():
        raise web.HTTPNotFound
    response = web.FileResponse(path, headers={hdrs.CACHE_CONTROL: "no-cache"})
    if path.suffix in _TYPES:
        response.headers[hdrs.CONTENT_TYPE] = _TYPES[path.suffix]
    return response


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
