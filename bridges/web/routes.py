"""Every route of the API."""

import asyncio

from aiohttp import web

from bridges.web import metrics, openapi, push, sessions, streams, uploads
from bridges.web.errors import Rejected
from bridges.web.routing import Route
from bridges.web.site import SITE
from core.api import (
    agents,
    allowances,
    audit,
    callbacks,
    check_ins,
    conversations,
    costs,
    devices,
    files,
    hosts,
    job_messages,
    jobs,
    members,
    messages,
    overview,
    pings,
    preferences,
    reports,
    stories,
    terminals,
    turns,
    unread,
    waits,
)
from core.api.responses import BridgeView, Status
from core.model.context import Context
from core.model.views import View

_ALL = "/api/chat/conversations"
_ONE = _ALL + "/{conversation_id}"


class Health(View):
    ok: bool


async def health(ctx: Context) -> Health:
    """Tell anybody whether the service can work, and nothing more."""
    if not await overview.can_work(ctx):
        raise Rejected(503, "The service cannot work just now.")
    return Health(ok=True)


async def status(request: web.Request) -> Status:
    """Show the health of the bridges, the background tasks and the queues."""
    engine = request.app[SITE].engine
    bridges = [BridgeView.of(inbox.health, platform=name) for name, inbox in engine.inboxes.items()]
    return await overview.status(engine.ctx, bridges, engine.faults, engine.delays)


async def description(_: Context) -> web.StreamResponse:
    """Describe this API."""
    return web.json_response(await asyncio.to_thread(openapi.describe, ROUTES))


ROUTES: tuple[Route, ...] = (
    Route("GET", _ALL, conversations.search),
    Route("POST", _ALL, conversations.create, 201),
    Route("GET", _ONE, conversations.show),
    Route("PATCH", _ONE, conversations.change),
    Route("DELETE", _ONE, conversations.remove),
    Route("GET", _ONE + "/messages", messages.page),
    Route("POST", _ONE + "/messages", messages.send, 201),
    Route("GET", _ONE + "/files", files.listed),
    Route("POST", _ONE + "/read", unread.mark_read),
    Route("GET", "/api/unread", unread.listed),
    Route("DELETE", "/api/unread", unread.mark_all_read),
    Route("POST", _ONE + "/posts", messages.post, 201),
    Route("POST", _ONE + "/asks/{ask_id}", messages.answer),
    Route("POST", "/api/chat/buttons", messages.press),
    Route("GET", _ONE + "/turn", turns.snapshot),
    Route("POST", _ONE + "/stop", turns.halt),
    Route("GET", _ONE + "/queue", turns.list_queue),
    Route("PATCH", _ONE + "/queue/{turn_id}", turns.edit_queued),
    Route("DELETE", _ONE + "/queue/{turn_id}", turns.cancel_queued),
    Route("GET", _ONE + "/check-ins", waits.list_check_ins),
    Route("POST", _ONE + "/check-ins", check_ins.add, 201),
    Route("DELETE", _ONE + "/check-ins", waits.cancel_check_ins),
    Route("DELETE", _ONE + "/check-ins/{check_in_id}", waits.cancel_check_in),
    Route("POST", _ONE + "/watches", waits.add_watch, 201),
    Route("POST", _ONE + "/callbacks", callbacks.add, 201),
    Route("GET", _ONE + "/schedules", waits.list_schedules),
    Route("POST", _ONE + "/schedules", waits.add_schedule, 201),
    Route("PATCH", _ONE + "/schedules/{schedule_id}", waits.change_schedule),
    Route("DELETE", _ONE + "/schedules/{schedule_id}", waits.cancel_schedule),
    Route("GET", _ONE + "/jobs", jobs.list_latest),
    Route("POST", _ONE + "/jobs", jobs.start, 201),
    Route("GET", "/api/jobs/{job_id}", jobs.show),
    Route("GET", "/api/jobs/{job_id}/output", jobs.output),
    Route("GET", "/api/jobs/{job_id}/story", job_messages.of_job),
    Route("DELETE", "/api/jobs/{job_id}", jobs.stop),
    Route("GET", "/api/waits", overview.waiting),
    Route("GET", "/api/waits/{wait_id}", stories.show),
    Route("GET", "/api/waits/{wait_id}/log", stories.log),
    Route("DELETE", "/api/waits/{wait_id}", overview.cancel),
    Route("GET", "/api/ended-waits", stories.ended),
    Route("GET", "/api/allowances", allowances.listed),
    Route("DELETE", "/api/allowances/{allowance_id}", allowances.take_back),
    Route("GET", "/api/hosts", hosts.listed),
    Route("POST", "/api/locate", members.locate),
    Route("POST", "/api/terminals/tools", terminals.call_tool),
    Route("POST", "/api/terminals/endings", terminals.end_turn),
    Route("POST", "/api/terminals/returns", terminals.catch_up),
    Route("GET", "/api/agents", agents.listed),
    Route("POST", "/api/models/check", agents.check_model),
    Route("GET", _ONE + "/agents", agents.show_roster),
    Route("PATCH", _ONE + "/agents/{agent_id}", agents.change_participant),
    Route("GET", "/api/usage", costs.show_usage, published_as=("agents", "usage")),
    Route("GET", "/api/budgets", costs.list_budgets),
    Route("PUT", "/api/budgets/{scope}", costs.set_budget),
    Route("DELETE", "/api/budgets/{scope}", costs.reset_budget),
    Route("GET", "/api/audit", audit.search),
    Route("GET", "/api/preferences", preferences.show),
    Route("PATCH", "/api/preferences", preferences.change),
    Route("GET", _ONE + "/preferences", preferences.show_here),
    Route("PATCH", _ONE + "/preferences", preferences.change_here),
    Route("POST", _ONE + "/following", pings.change_following),
    Route("GET", "/api/quiet-hours", pings.show_quiet_hours),
    Route("PUT", "/api/quiet-hours", pings.set_quiet_hours),
    Route("DELETE", "/api/quiet-hours", pings.clear_quiet_hours),
    Route("GET", "/api/zone", preferences.show_zone),
    Route("PUT", "/api/zone", preferences.set_zone),
    Route("POST", "/api/uploads", uploads.upload, 201, takes_bytes=True),
    Route("GET", "/api/uploads/{file_id}", uploads.download, gives="*/*"),
    Route("GET", "/files/{ticket}", uploads.follow_link, open=True, gives="*/*"),
    Route("POST", "/api/transcriptions", uploads.transcribe, takes_bytes=True),
    Route("POST", _ONE + "/reports", reports.add, 201),
    Route("GET", "/api/reports", reports.listed),
    Route("GET", "/api/people", members.listed),
    Route("DELETE", "/api/people/{person_id}", members.remove),
    Route("GET", "/api/pairings", members.pending),
    Route("POST", "/api/pairings", members.pair),
    Route("POST", "/api/links", sessions.link, 201),
    Route("POST", "/api/session", sessions.sign_in, 201, open=True),
    Route("GET", "/api/session", sessions.show),
    Route("DELETE", "/api/session", sessions.sign_out),
    Route("GET", "/api/devices", devices.listed),
    Route("DELETE", "/api/devices", devices.revoke_all),
    Route("PATCH", "/api/devices/{device_id}", devices.rename),
    Route("DELETE", "/api/devices/{device_id}", devices.revoke),
    Route("GET", "/api/push", push.public_key),
    Route("PUT", "/api/push", push.subscribe),
    Route("DELETE", "/api/push", push.unsubscribe),
    Route("GET", "/api/status", status),
    Route("GET", "/api/openapi.json", description),
    Route("GET", "/metrics", metrics.scrape, gives="text/plain"),
    Route("GET", "/healthz", health, open=True),
    Route("GET", "/ws/events", streams.socket, 101),
    Route("GET", "/api/events", streams.server_sent, gives="text/event-stream"),
)
