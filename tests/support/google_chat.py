"""Google Chat on loopback: a classic app or an add-on, with events over HTTP or Pub/Sub."""

import asyncio
import itertools
import json
import re
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import aiohttp
from aiohttp import web

from tests.support import google_chat_reading as reading
from tests.support.chat import ChatService, Fault, Person, Room, Shown
from tests.support.google_chat_auth import (
    ADD_ON_ACCOUNT,
    CHAT_ACCOUNT,
    PROJECT_NUMBER,
    ApiError,
    SignIn,
)
from tests.support.google_pubsub import SUBSCRIPTION, TOPIC, PubSub
from tests.support.waiting import until

TEAM = "spaces/team"
APP = {"name": "users/1", "displayName": "Checkback", "type": "BOT"}
_CLASSIC_TYPES = {
    "message": "MESSAGE",
    "appCommand": "MESSAGE",
    "buttonClicked": "CARD_CLICKED",
    "addedToSpace": "ADDED_TO_SPACE",
    "removedFromSpace": "REMOVED_FROM_SPACE",
}
PAGE = 15
_FILTER = re.compile(r'(create_time > "(?P<after>\S+)"( AND |$))?(thread.name = (?P<thread>\S+))?')
_NOTIFICATION = "createMessageNotificationOptions.notificationType"


class StandIn(ChatService):
    name = "google_chat"
    hears_unmentioned = False

    def __init__(self, add_on=False, pull=False, url_audience=False):
        super().__init__()
        self.add_on, self.pull, self.url_audience = add_on, pull, url_audience or add_on
        self.sign_in, self.pubsub = SignIn(self), PubSub()
        self.spaces = {TEAM: {"name": TEAM, "spaceType": "SPACE", "displayName": "Team"}}
        self.requests = {}  # message names by requestId; a test clears it to have Google forget
        self.refusal = None  # an ApiError for every Chat call
        self.silence_refusal = None  # the status that a silent message gets outside threads
        self.reading_approved = False  # an administrator lets the app list messages
        self.writes_a_minute = 60
        self._people, self._rooms, self._files, self._messages = {}, [], {}, {}
        self._written = []  # by people and other apps
        self._begun = set()  # the threads that have a first message
        self._writes = defaultdict(list)
        self._ids = itertools.count(100)
        self._in_order = defaultdict(asyncio.Lock)  # by space

    async def __aenter__(self):
        await super().__aenter__()
        self._folder = tempfile.TemporaryDirectory()
        self.key_path = Path(self._folder.name, "key.json")
        self.key_path.write_text(self.sign_in.key_file(f"{self.url}/token"))
        return self

    async def __aexit__(self, *error):
        await super().__aexit__(*error)
        self._folder.cleanup()

    def add_routes(self, app):
        app.router.add_get("/certs", self.sign_in.certificates)
        app.router.add_post("/token", self.sign_in.access_token)
        app.router.add_route("*", "/v1/{name:.+}", self._api)

    def env(self, bot_url):
        self.events_url = f"{bot_url}/google-chat/events"
        self.audience = self.events_url if self.url_audience else PROJECT_NUMBER
        env = {"CREDENTIALS": self.key_path, "API_URL": self.url, "CERTS_URL": f"{self.url}/certs"}
        if self.pull:
            env["SUBSCRIPTION"] = SUBSCRIPTION
        else:
            env["AUDIENCE"] = self.audience
            env["ADD_ON_ACCOUNT"] = ADD_ON_ACCOUNT if self.add_on else ""
        return {f"GOOGLE_CHAT_{name}": str(value) for name, value in env.items()}

    async def connected(self):
        async def answers():
            with suppress(aiohttp.ClientError):
                async with aiohttp.request("GET", self.events_url):
                    return True

        pubsub = self.pubsub
        await until((lambda: pubsub.waiting and pubsub.waiting.transport) if self.pull else answers)

    async def drop_connection(self):
        if self.pubsub.waiting and self.pubsub.waiting.transport:
            self.pubsub.waiting.transport.abort()

    # What people do

    def person(self, name, zone="UTC", is_bot=False):
        person = Person(f"users/{next(self._ids)}", name, zone, is_bot)
        return self._people.setdefault(person.id, person)

    async def thread(self):
        self._rooms.append(Room(TEAM, self._new_thread(TEAM)))
        return self._rooms[-1]

    async def direct(self, person):
        name = person.id.replace("users/", "spaces/dm")
        return self.flat_chat(name, spaceType="DIRECT_MESSAGE", singleUserBotDm=True)

    def flat_chat(self, name, **space):
        if name not in self.spaces:
            self.spaces[name] = {"name": name, **space}
            self._rooms.append(Room(name, direct=space.get("singleUserBotDm", False)))
        return self._room(name, None)

    async def say(self, room, person, text, mention=True, file=None):
        if mention or room.direct:
            message = self.message(room, person, text)
            if file:
                resource = f"files/{next(self._ids)}"
                self._files[resource] = file.content
                about = {"contentName": file.name, "contentType": file.media_type}
                message["attachment"] = [about | {"attachmentDataRef": {"resourceName": resource}}]
            self.deliver(self.event("message", room, person, message))
        else:
            self.message(room, person, text, lead="")

    async def forward(self, room, person, author, text):
        snapshot = {"sender": author.name, "text": text, "formattedText": text}
        quoted = {"quoteType": "FORWARD", "quotedMessageSnapshot": snapshot}
        message = self.message(room, person, "") | {"quotedMessageMetadata": quoted}
        self.deliver(self.event("message", room, person, message))

    async def say_formatted(self, room, person, label, url, code):
        message = self.message(room, person, f"{label} {code}")
        message["formattedText"] = f"<{APP['name']}> <{url}|{label}> `{code}`"
        self.deliver(self.event("message", room, person, message))

    async def add_bot(self, person):
        room = await self.direct(person)
        self.deliver(self.event("addedToSpace", room, person))
        return room

    async def slash(self, room, person, text):
        message = self.message(room, person, text, lead="/checkin")
        message["slashCommand"] = {"commandId": "1"}
        self.deliver(self.event("appCommand", room, person, message))

    async def press(self, post, label, person):
        button = next(each for each in reading.buttons(post.raw) if label in each["text"])
        action = button["onClick"]["action"]
        if self.add_on and action["function"] != (TOPIC if self.pull else self.events_url):
            self.violations.append(f"an add-on's button calls {action['function']!r}")
            return
        room = post.room or Room(TEAM)
        parameters = {each["key"]: each["value"] for each in action["parameters"]}
        self.deliver(self.event("buttonClicked", room, person, post.raw, parameters=parameters))

    async def redeliver(self):
        self.deliver(self._last)

    # Events

    def message(self, room, person, text, lead=None):
        thread = room.thread or self._new_thread(room.channel)
        message = self._envelope(room.channel, thread, _user(person))
        if lead is None and not room.direct:
            lead = "@Checkback"
            message["annotations"] = [{"type": "USER_MENTION", "userMention": {"user": APP}}]
        rest = f" {text}" if lead and text else text
        message |= {"text": (lead or "") + rest} | ({"argumentText": rest} if rest else {})
        self._written.append(message)
        return message

    def event(self, kind, room, person, message=None, **common):
        about = {"space": self.spaces[room.channel]} | ({"message": message} if message else {})
        who = {"user": _user(person), "eventTime": datetime.now(UTC).isoformat()}
        if self.add_on or kind == "buttonClicked":
            common["timeZone"] = {"id": person.zone}
        if self.add_on:
            return {"commonEventObject": common, "chat": who | {f"{kind}Payload": about}}
        return {"type": _CLASSIC_TYPES[kind], "common": common, **who, **about}

    def deliver(self, event):
        self._last = event
        if self.pull:
            self.pubsub.publish(json.dumps(event).encode())
        else:
            self.spawn(self._keep_delivering(event))

    def token(self, **changes):
        account = ADD_ON_ACCOUNT if self.add_on else CHAT_ACCOUNT
        return self.sign_in.event_token(**{"audience": self.audience, "account": account} | changes)

    async def post_event(self, event, token):
        """One try at an HTTP delivery. Returns the status."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        async with aiohttp.request("POST", self.events_url, json=event, headers=headers) as reply:
            return reply.status

    async def _keep_delivering(self, event):
        status = 503
        async with self._in_order[re.search(r"spaces/\w+|$", json.dumps(event))[0]]:
            while True:
                with suppress(aiohttp.ClientError):
                    status = await self.post_event(event, self.token())
                if status < 500:
                    break
                await asyncio.sleep(0.05)
            if status != 200:
                self.violations.append(f"an event was answered with {status}")

    # The REST API

    async def _api(self, request):
        name = request.match_info["name"]
        body = await request.json() if request.can_read_body else {}
        try:
            if self.down:
                raise ApiError(503, "The service is currently unavailable.")
            if name.startswith("projects/"):
                self.sign_in.require(request, "pubsub")
                return web.json_response(await self.pubsub.call(request, body))
            if request.method == "GET" and name.endswith("/messages"):
                self.sign_in.require(request, "chat.app.messages.readonly")
                return web.json_response(self._list(name, request.query))
            self.sign_in.require(request, "chat.bot")
            if self.refusal:
                raise self.refusal
            if name.startswith("media/") and request.query.get("alt") == "media":
                return web.Response(body=self._files[name.removeprefix("media/")])
            return web.json_response(self._chat(request, name, body))
        except ApiError as error:
            if not error.blameless:
                self.violations.append(f"{request.method} {name}: {error}")
            reply = {"error": {"code": error.status, "message": str(error)}}
            return web.json_response(reply, status=error.status)

    def _chat(self, request, name, body):
        if name == "spaces":
            return {"spaces": list(self.spaces.values())}
        if name == "spaces:findDirectMessage":
            if found := self.spaces.get(request.query["name"].replace("users/", "spaces/dm")):
                return found
            raise ApiError(404, "There is no such direct message.")
        space = "/".join(name.split("/")[:2])
        rooms = [room for room in self._rooms if room.channel == space]
        if space not in self.spaces or any(r.closed or (r.gone and not r.thread) for r in rooms):
            raise ApiError(403, "This Chat app is not a member of this space.")
        if name == space:
            return self.spaces[space]
        if request.method != "GET":
            self._count_write(space)
        if request.method == "POST":
            return self._create(request, space, body)
        return self._existing(request, name, body)

    def _list(self, name, query):
        if not self.reading_approved:
            raise ApiError(403, "The administrator must grant the app the required scope.")
        terms = _FILTER.fullmatch(query.get("filter", ""))
        if not terms:
            raise ApiError(400, "Invalid filter.")
        after = datetime.fromisoformat(terms["after"] or "2000-01-01T00:00:00Z")
        own = [post.raw for post in self.posts if not (post.private or post.deleted)]
        found = [
            message
            for message in (*self._written, *own)
            if message["name"].startswith(name)
            and terms["thread"] in (None, message["thread"]["name"])
            and datetime.fromisoformat(message["createTime"]) > after
        ]
        found.sort(
            key=lambda m: m["createTime"], reverse=query.get("orderBy") == "create_time DESC"
        )
        start = int(query.get("pageToken", 0))
        end = start + min(int(query["pageSize"]), PAGE)
        return {"messages": found[start:end]} | ({"nextPageToken": str(end)} if found[end:] else {})

    def _count_write(self, space):
        now = time.monotonic()
        self._writes[space] = [at for at in self._writes[space] if at > now - 60]
        if len(self._writes[space]) >= self.writes_a_minute:
            raise ApiError(429, "Resource has been exhausted.")
        self._writes[space].append(now)

    def _create(self, request, space, body):
        query, fault = request.query, self.next_fault()
        if fault in (Fault.RATE_LIMIT, Fault.UNAVAILABLE):
            raise ApiError(429 if fault is Fault.RATE_LIMIT else 503, "Try again later.")
        if not query.get("requestId"):
            raise ApiError(400, "httplib2 repeats requests unasked, so each needs a requestId.")
        if query["requestId"] in self.requests:
            created = body | {"name": self.requests[query["requestId"]]}
        else:
            created = self._store(space, body, query)
        if fault is Fault.LOST_REPLY:
            request.transport.abort()
        return created

    def _store(self, space, body, query):
        self._check(body)
        if not re.fullmatch(r"client-[a-z0-9-]{1,56}", query["messageId"]):
            raise ApiError(400, "Invalid messageId.")
        if (alias := f"{space}/messages/{query['messageId']}") in self._messages:
            raise ApiError(409, "A message with this id already exists.")
        silent = query.get(_NOTIFICATION) == "NOTIFICATION_TYPE_SILENT"
        if silent and self.spaces[space]["spaceType"] == "SPACE":
            raise ApiError(400, "A silent message can neither start nor answer a thread.")
        if silent and self.silence_refusal:
            raise ApiError(self.silence_refusal, "Silence is not supported here.", blameless=True)
        thread = self._pick_thread(space, body, query.get("messageReplyOption"))
        raw = body | self._envelope(space, thread, APP) | {"silent": silent}
        raw["clientAssignedMessageId"] = query["messageId"]
        post = Shown(raw["name"], self._room(space, thread), "", silent=silent)
        post.pinged = [] if silent else reading.mentioned(raw)
        post.private = "privateMessageViewer" in raw
        self._show(post, raw)
        self.posts.append(post)
        self._messages[post.id] = self._messages[alias] = post
        self.requests[query["requestId"]] = post.id
        return raw

    def _check(self, message):
        reading.check(message)
        widgets = (widget for section in reading.sections(message) for widget in section["widgets"])
        if self.refuses & {"buttons" if "buttonList" in w else "formatting" for w in widgets}:
            raise ApiError(400, "Invalid card.", blameless=True)

    def _pick_thread(self, space, body, option):
        if not option:
            return self._new_thread(space)
        thread = body.get("thread", {}).get("name")
        if not thread or self.spaces[space]["spaceType"] != "SPACE":
            raise ApiError(400, "messageReplyOption needs a thread in a named space.")
        room = self._room(space, thread)
        if room and room.gone:
            if option == "REPLY_MESSAGE_OR_FAIL":
                raise ApiError(404, "The thread was not found.")
            return self._new_thread(space)
        return thread

    def _existing(self, request, name, body):
        post = self._messages.get(name)
        if post is None or post.deleted:
            raise ApiError(403 if post else 404, "Permission denied, or it does not exist.")
        if request.method == "DELETE":
            post.deleted = True
            return {}
        if request.method == "PATCH":
            mask = request.query["updateMask"].replace("cards_v2", "cardsV2").split(",")
            raw = {field: value for field, value in post.raw.items() if field not in mask}
            raw |= {field: body[field] for field in mask if field in body}
            self._check(raw | {"markupSyntax": body.get("markupSyntax")})
            self._show(post, raw)
            post.edits += 1
        return post.raw

    def _show(self, post, raw):
        post.raw = raw
        post.text = reading.read(raw, {each.id: each.name for each in self._people.values()})
        post.buttons = [button["text"] for button in reading.buttons(raw)]

    def _room(self, space, thread):
        rooms = (r for r in self._rooms if r.channel == space and r.thread in (None, thread))
        return next(rooms, None)

    def _new_thread(self, space):
        return f"{space}/threads/t{next(self._ids)}"

    def _envelope(self, space, thread, sender):
        message = {"name": f"{space}/messages/m{next(self._ids)}", "thread": {"name": thread}}
        message["createTime"] = datetime.now(UTC).isoformat().replace("+00:00", "Z")
        message |= {"sender": sender, "threadReply": thread in self._begun}
        self._begun.add(thread)
        return message


def _user(person):
    kind = "BOT" if person.is_bot else "HUMAN"
    return {"name": person.id, "displayName": person.name, "type": kind}
