"""Every route of the API."""

from bridges.web import streams
from bridges.web.routing import Route
from core.desk import conversations, messages, turns, waits

_ALL = "/api/chat/conversations"
_ONE = _ALL + "/{conversation_id}"

ROUTES = (
    Route("GET", _ALL, conversations.search),
    Route("POST", _ALL, conversations.create, 201),
    Route("GET", _ONE, conversations.show),
    Route("PATCH", _ONE, conversations.change),
    Route("DELETE", _ONE, conversations.remove),
    Route("GET", _ONE + "/messages", messages.page),
    Route("POST", _ONE + "/messages", messages.send, 201),
    Route("POST", _ONE + "/posts", messages.post, 201),
    Route("POST", _ONE + "/asks/{ask_id}", messages.answer),
    Route("POST", "/api/chat/buttons", messages.press),
    Route("GET", _ONE + "/turn", turns.snapshot),
    Route("POST", _ONE + "/stop", turns.halt),
    Route("GET", _ONE + "/queue", turns.list_queue),
    Route("PATCH", _ONE + "/queue/{turn_id}", turns.edit_queued),
    Route("DELETE", _ONE + "/queue/{turn_id}", turns.cancel_queued),
    Route("GET", _ONE + "/check-ins", waits.list_check_ins),
    Route("DELETE", _ONE + "/check-ins", waits.cancel_check_ins),
    Route("DELETE", _ONE + "/check-ins/{check_in_id}", waits.cancel_check_in),
    Route("POST", _ONE + "/watches", waits.add_watch, 201),
    Route("GET", _ONE + "/schedules", waits.list_schedules),
    Route("POST", _ONE + "/schedules", waits.add_schedule, 201),
    Route("PATCH", _ONE + "/schedules/{schedule_id}", waits.change_schedule),
    Route("DELETE", _ONE + "/schedules/{schedule_id}", waits.cancel_schedule),
    Route("GET", "/ws/events", streams.socket, 101),
    Route("GET", "/api/events", streams.server_sent, gives="text/event-stream"),
)
