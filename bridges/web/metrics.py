"""`/metrics`, for Prometheus."""

import asyncio
from contextlib import suppress

from aiohttp import hdrs, web

from bridges.web.site import SITE
from core.api import backlog, spending
from core.api.operations import StorageError


async def scrape(request: web.Request) -> web.StreamResponse:
    """Give the metrics in Prometheus's text format."""
    from bridges.web.exposition import expose  # imports Prometheus's client

    engine, left, spent = request.app[SITE].engine, None, None
    with suppress(StorageError):  # the rest is most wanted just then
        left = await backlog.measure(engine.ctx, engine.delays)
        spent = await spending.measure(engine.ctx)
    faults = set(engine.faults)
    body, media_type = await asyncio.to_thread(expose, engine, faults, left, spent)
    return web.Response(body=body, headers={hdrs.CONTENT_TYPE: media_type})
