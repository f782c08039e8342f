"""The HTTP application."""

import asyncio
from collections.abc import Mapping

from aiohttp import web
from aiohttp.typedefs import Handler

from bridges.web import callback_urls, errors, page, streams
from bridges.web.routes import ROUTES
from bridges.web.site import SITE, Site


def build_app(site: Site, webhooks: Mapping[str, Handler]) -> web.Application:
    """`webhooks` are the platforms' own routes, by path. Each verifies its callers itself."""
    app = web.Application(middlewares=[errors.as_json])
    app[SITE] = site
    app[streams.CLOSING] = asyncio.Event()
    app.on_shutdown.append(_end_streams)
    for route in ROUTES:
        app.router.add_route(route.method, route.path, route.handle)
        if route.open and route.method == "GET":  # uptime monitors ask so
            app.router.add_head(route.path, route.handle)
    callback_urls.add_routes(app)
    page.add_routes(app)
    app.add_routes(web.post(path, handler) for path, handler in webhooks.items())
    return app


async def _end_streams(app: web.Application) -> None:
    app[streams.CLOSING].set()
