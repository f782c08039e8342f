"""The HTTP application."""

from collections.abc import Mapping

from aiohttp import web
from aiohttp.typedefs import Handler

from core.engine import Engine


def build_app(engine: Engine, token: str, webhooks: Mapping[str, Handler]) -> web.Application:
    async def health(_: web.Request) -> web.Response:
        return web.json_response({"ok": not engine.faults})

    app = web.Application()
    app.router.add_get("/healthz", health)
    app.add_routes(web.post(path, handler) for path, handler in webhooks.items())
    return app
