"""Finding the place that an id, a `#name` or a message's link stands for."""

import re
import uuid

from yarl import URL

from bridges.slack.client import Client
from bridges.slack.places import new_place, place_at
from core.ports.bridge import BadRequest, Place

_ID = re.compile(r"[CDGUW][A-Z0-9]+")
_LINK = re.compile(
    r"https://[\w.-]+\.slack\.com/archives/(?P<channel>[CDG][A-Z0-9]+)"
    r"(?:/p(?P<seconds>\d{10})(?P<micros>\d{6}))?/?(?:\?.*)?"
)
_TS = re.compile(r"\d{10}\.\d{6}")


async def locate(client: Client, target: str) -> Place:
    root = None
    if link := _LINK.fullmatch(target):
        channel, thread = link["channel"], URL(target).query.get("thread_ts", "")
        own = link["seconds"] and f"{link['seconds']}.{link['micros']}"
        root = thread if _TS.fullmatch(thread) else own
    elif target.startswith("#"):
        channel = await client.channel_named(target[1:].lower()) or ""
    elif _ID.fullmatch(target):
        channel = await client.open_direct(target) if target[0] in "UW" else target
    else:
        raise BadRequest(f"{target!r} is not a Slack channel (C…, #name), person (U…) or link")
    if not (channel and (target[0] in "UW" or await client.is_member(channel))):
        raise BadRequest(f"the app is not in the Slack channel {target}: /invite it there")
    return place_at(channel, root) if root else new_place(channel, uuid.uuid4().hex)
