"""A callback's URL, which speaks the pinging protocol of healthchecks.io."""

import asyncio
import re

from aiohttp import hdrs, web

from bridges.web import access
from bridges.web.errors import Rejected
from bridges.web.site import SITE
from core.api import callbacks
from core.api.callbacks import Report
from core.parsing.terminal import render

_MOST_BYTES = 100_000
_PREVIEWERS = re.compile(
    "Slackbot|Slack-ImgProxy|TelegramBot|Discordbot|Google-PageRenderer|Googlebot|Twitterbot"
    "|facebookexternalhit|WhatsApp|SkypeUriPreview|LinkedInBot"
)
_HEADERS = {
    "Ping-Body-Limit": str(_MOST_BYTES),
    hdrs.ACCESS_CONTROL_ALLOW_ORIGIN: "*",
    hdrs.CACHE_CONTROL: "no-store",
}


def add_routes(app: web.Application) -> None:
    for method in ("GET", "HEAD", "POST"):
        app.router.add_route(method, "/ping/{key:[0-9a-f-]{36}}{signal:(?:/[^/]*)?}", _ping)


async def _ping(request: web.Request) -> web.Response:
    site, key = request.app[SITE], request.match_info["key"]
    signal = request.match_info["signal"].lstrip("/")
    if _PREVIEWERS.search(request.headers.get(hdrs.USER_AGENT, "")):
        raise Rejected(403, "A link preview is not a report.")
    # Logs have a limit of their own, so that a flood of them cannot block the final report.
    access.spend(site.reports, f"{key} {signal == 'log'}", "reports")
    output = await asyncio.to_thread(render, await _end_of_body(request))
    await callbacks.take_report(site.ctx, key, _read(signal, output))
    return web.Response(text="OK", headers=_HEADERS)


def _read(signal: str, output: str) -> Report:
    match signal:
        case "":
            return Report("success", output)
        case "start" | "log" | "fail":
            return Report(signal, output)
    if not (re.fullmatch(r"[0-9]{1,3}", signal) and int(signal) <= 255):
        raise Rejected(400, "After the URL comes /start, /log, /fail, or an exit code to 255.")
    return Report("fail" if int(signal) else "success", output, int(signal))


async def _end_of_body(request: web.Request) -> bytes:
    """Keep only the end, because that is where a log says what went wrong."""
    body = b""
    async for chunk in request.content.iter_any():
        body = (body + chunk)[-_MOST_BYTES:]
    return body
