"""Slack on loopback: the Web API, response URLs and files, with events by either transport."""

import asyncio
import html
import itertools
import json
import re
import time
from collections import Counter, defaultdict, deque

from aiohttp import web

from bridges.slack.doctor import SCOPES
from tests.support.chat import ChatService, Fault, File, Person, Room, Shown
from tests.support.slack_blocks import Reading, Refused, require
from tests.support.slack_events import SIGNING_SECRET, Sockets, Webhook
from tests.support.waiting import until

BOT = Person("UBOT", "Checkback", is_bot=True)
BOT_TOKEN, APP_TOKEN = "xoxb-loopback-bot", "xapp-loopback-app"
CHANNEL = "C0TEAM"
TEAM = "T1"
PAGE = 15
CREATES = ("chat.postMessage", "files.completeUploadExternal")
SCOPE_OF = {"files.getUploadURLExternal": "files:write", "usergroups.list": "usergroups:read"}
RETRY_SECONDS = 0.3  # seconds before an event is sent again; Slack waits three and more


def as_stored(text):
    """What Slack makes of typed text."""
    pieces = re.split(r"(https?://[^\s<>']+)", text)
    return "".join(
        ("<%s>" if n % 2 else "%s") % html.escape(p, False) for n, p in enumerate(pieces)
    )


class StandIn(ChatService):
    name = "slack"

    def __init__(self, http=False):
        super().__init__()
        self.link = Webhook() if http else Sockets()
        self.retries = True  # False: a missed event is never sent again
        self.scopes = set(SCOPES)
        self.member = True  # of the channel
        self.connect = False  # the channel is shared with another organisation
        self.calls = Counter()  # by method
        self.refusals = defaultdict(deque)  # error codes that a method's next calls get
        self.reactions = set()  # (ts, emoji)
        self.statuses = {}  # by root
        self.enterprise = None  # the id of the Grid organisation, if there is one
        self.profiles = defaultdict(dict)  # laid over what `users.info` says of a person
        self.homes = {}  # a person's Home tab as a `Shown`, by their id
        self.scanning = None  # a list: shared files wait in it, until `finish_scanning`
        self.people = {BOT.id: BOT}
        self.rooms = {}  # by root or direct channel
        self._messages = {}  # by ts, oldest first
        self._files, self._file_info = {}, {}
        self._uploads = {}  # a `File` for each that is not shared yet, by id
        self._unopened = None  # the room that the bot's next post in the channel opens
        self._hooks = {}  # a room and a count of uses, by response URL
        self._serial = itertools.count(1)
        self._last_events = []
        self._in_order = defaultdict(asyncio.Lock)  # by thread

    def add_routes(self, app):
        app.router.add_route("*", "/api/{method}", self._call)
        app.router.add_post("/respond/{hook}", self._respond)
        app.router.add_get("/files/{file}", self._download)
        app.router.add_post("/upload/{file}", self._upload)
        if isinstance(self.link, Sockets):
            app.router.add_get("/socket", self.link.serve)

    def env(self, bot_url):
        env = {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_API_URL": f"{self.url}/api"}
        if isinstance(self.link, Sockets):
            return env | {"SLACK_APP_TOKEN": APP_TOKEN}
        self.link.url = f"{bot_url}/slack/events"
        return env | {"SLACK_SIGNING_SECRET": SIGNING_SECRET}

    # What people do

    async def connected(self):
        await until(lambda: self.link.reachable)

    def person(self, name, zone="UTC", is_bot=False):
        person = Person(f"U{next(self._serial):04}", name, zone, is_bot)
        self.people[person.id] = person
        return person

    async def thread(self):
        root = self._store(CHANNEL, None, self.person("Starter"), text="A new topic")
        return self._room(root)

    async def direct(self, person):
        return self._direct(person.id)

    async def say(self, room, person, text, mention=True, file=None):
        files = []
        if file:
            key = f"F{next(self._serial)}"
            self._files[key] = file
            listed = {"name": file.name, "mimetype": file.media_type, "size": len(file.content)}
            self._file_info[key] = listed | {"id": key, "url_private": f"{self.url}/files/{key}"}
            hidden = {"id": key, "mode": "file_access", "file_access": "check_file_info"}
            files = [hidden if self.connect else self._file_info[key]]
        prefix = f"<@{BOT.id}> " if mention and not room.direct else ""
        return self.write(room, person, prefix + as_stored(text), files=files)

    async def thread_under(self, person, text):
        return self._room(self._store(CHANNEL, None, person, text=as_stored(text)))

    async def edit_root(self, room, text, at):
        self.change(self._messages[room.thread], text=as_stored(text), edited={"ts": f"{at:.6f}"})

    async def alert(self, room, bot, title, url):
        card = {"fallback": title, "title": title, "title_link": url}
        return self.write(room, bot, "", attachments=[card])

    async def forward(self, room, person, author, text):
        share = {"is_share": True, "author_name": author.name, "text": as_stored(text)}
        self.write(room, person, "", attachments=[share])

    async def say_formatted(self, room, person, label, url, code):
        self.write(room, person, f"<@{BOT.id}> <{html.escape(url)}|{label}> `{as_stored(code)}`")

    async def edit(self, message, text):
        self.change(message, text=f"<@{BOT.id}> {as_stored(text)}")

    async def add_bot(self, person):
        self._unopened = room = Room(CHANNEL)
        self.invite(BOT, person)
        return room

    def write(self, room, person, text, **fields):
        """Post `text` in Slack's own form. A `Room` without a thread is the channel itself."""
        fields |= {"subtype": "file_share"} if fields.get("files") else {}
        message = self._store(room.channel, room.thread, person, text=text, **fields)
        mentioned = f"<@{BOT.id}>" in text and not room.direct
        kinds = ["message", "app_mention"] if mentioned else ["message"]
        self._last_events = [message | {"type": kind} for kind in kinds]
        for event in self._last_events:
            self.publish(event)
        return message

    async def slash(self, room, person, text):
        command = {"command": "/checkin", "text": as_stored(text), "channel_id": room.channel}
        command |= {"user_id": person.id, "user_name": person.name.lower(), "team_id": TEAM}
        await self._interact("slash_commands", command, room)

    async def press(self, post, label, person):
        action = next(key for key, text in post.raw["buttons"].items() if label in text)
        press = {"type": "block_actions", "team": {"id": TEAM}}
        press["user"] = {"id": person.id, "team_id": self._team(person.id)}
        room = post.room  # the Home tab has none
        at = {"channel_id": room.channel, "thread_ts": room.thread} if room else {"type": "view"}
        press["container"] = at
        press["actions"] = [{"type": "button", "action_id": action, "action_ts": self._ts()}]
        await self._interact("interactive", press, room)

    async def shortcut(self, room, person, message):
        """Choose "Keep an eye on this" from a message's menu."""
        chosen = {"type": "message_action", "callback_id": "keep_an_eye", "team": {"id": TEAM}}
        chosen |= {"user": {"id": person.id, "team_id": self._team(person.id)}, "message": message}
        chosen |= {"channel": {"id": room.channel}, "action_ts": self._ts()}
        await self._interact("interactive", chosen, room)

    def change(self, message, **fields):
        """Edit a message, or add a link's preview to it."""
        self._messages[message["ts"]] = after = message | fields
        event = {"type": "message", "subtype": "message_changed", "channel": message["channel"]}
        return self.publish(
            event | {"ts": self._ts(), "message": after, "previous_message": message}
        )

    def invite(self, member, inviter):
        event = {"type": "member_joined_channel", "channel": CHANNEL, "event_ts": self._ts()}
        return self.publish(event | {"user": member.id, "inviter": inviter.id})

    def open_home(self, person, tab="home"):
        event = {"type": "app_home_opened", "user": person.id, "tab": tab}
        return self.publish(event | {"channel": self._direct(person.id).channel})

    def finish_scanning(self):
        shares, self.scanning = self.scanning, None
        for share in shares:
            share()

    async def redeliver(self):
        for event in self._last_events:
            self.publish(event)

    async def drop_connection(self):
        self.link.drop()

    def delete(self, room):
        room.gone = True
        root = self._messages.pop(room.thread)
        event = {"type": "message", "subtype": "message_deleted", "channel": room.channel}
        self.publish(event | {"ts": self._ts(), "deleted_ts": root["ts"], "previous_message": root})

    def delete_root_only(self, room):
        """What deleting a root does while it has replies."""
        before = self._messages[room.thread]
        tombstone = {"subtype": "tombstone", "user": "USLACKBOT", "thread_ts": room.thread}
        self._messages[room.thread] = after = (
            before | tombstone | {"text": "This message was deleted."}
        )
        event = {"type": "message", "subtype": "message_changed", "channel": room.channel}
        return self.publish(
            event | {"ts": self._ts(), "message": after, "previous_message": before}
        )

    def publish(self, event):
        """Send an event until it is acknowledged. The task ends when it is."""
        payload = {"type": "event_callback", "team_id": TEAM, "event": dict(event)}
        return self.spawn(self._deliver(payload))

    async def _deliver(self, payload):
        if not self.retries:
            await self.link.send("events_api", payload)
            return
        event = payload["event"]
        async with self._in_order[
            event.get("channel"), event.get("message", event).get("thread_ts")
        ]:
            while not await self.link.send("events_api", payload, RETRY_SECONDS):
                await asyncio.sleep(0.02)

    async def _interact(self, kind, payload, room):
        await self.connected()
        hook = self._ts()
        self._hooks[hook] = room, itertools.count(1)
        payload |= {"trigger_id": hook}
        payload |= {"response_url": f"{self.url}/respond/{hook}"} if room else {}
        self.spawn(self.link.send(kind, payload))

    # What Slack holds

    def _ts(self):
        return f"{int(time.time())}.{next(self._serial):06}"

    def _team(self, user_id):
        return self.profiles[user_id].get("team_id", TEAM)

    def _direct(self, user_id):
        return self.rooms.setdefault(f"D{user_id}", Room(f"D{user_id}", direct=True))

    def _room(self, root):
        return self.rooms.setdefault(root["ts"], Room(root["channel"], root["ts"]))

    def _store(self, channel, thread, author, **fields):
        message = {"type": "message", "channel": channel, "ts": self._ts(), "user": author.id}
        if author.is_bot:
            message |= {"bot_id": f"B{author.id}", "bot_profile": {"name": author.name}}
        if not fields.get("files"):  # a message with files may name no team
            message["user_team" if self.connect else "team"] = self._team(author.id)
        # A reply to a root that is gone lands in the channel.
        message |= {"thread_ts": thread} if thread in self._messages else {}
        self._messages[message["ts"]] = message = message | fields
        return message

    def _enter(self, channel, thread=None):
        """The room, or None for the channel's top level."""
        require(channel == CHANNEL or channel in self.rooms, "channel_not_found")
        room = self.rooms.get(channel)
        if not room and thread in self._messages:
            room = self._room(self._messages[thread])
        require(self.member or channel != CHANNEL, "not_in_channel")
        require(not (room and (room.closed or room.gone)), "channel_not_found")
        return room

    def _fill(self, post, args):
        kinds = {"actions": "buttons", "section": "text"}
        used = {kinds.get(block["type"], "formatting") for block in args["blocks"]}
        require(not used & self.refuses, "invalid_blocks")
        names = {person.id: person.name for person in self.people.values()}
        reading = Reading(args["text"], args["blocks"], names)
        post.text, post.buttons = reading.text, list(reading.buttons.values())
        # Buttons that an edit removed can still be pressed, on a screen that is behind.
        buttons = reading.buttons or post.raw.get("buttons", {})
        post.raw = {"text": args["text"], "blocks": args["blocks"], "buttons": buttons}
        return reading

    def _whisper(self, room, args):
        post = Shown(self._ts(), room, "", private=True)
        self._fill(post, args)
        self.posts.append(post)
        return {}

    def _own(self, args):
        self._enter(args["channel"], self._messages.get(args["ts"], {}).get("thread_ts"))
        require(args["ts"] in self._messages, "message_not_found")
        post = next((post for post in self.posts if post.id == args["ts"]), None)
        require(post, "cant_update_message", "a person wrote it")
        return post

    # HTTP

    async def _call(self, request):
        method = request.match_info["method"]
        body = await (request.json() if "json" in request.content_type else request.post())
        args = {**request.query, **body}
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        self.calls[method] += 1
        fault = self.next_fault() if method in CREATES and not self.down else None
        if self.down or fault is Fault.UNAVAILABLE:
            return web.Response(status=503, text="Service Unavailable")
        if fault is Fault.RATE_LIMIT:
            refusal = {"ok": False, "error": "ratelimited"}
            return web.json_response(refusal, status=429, headers={"Retry-After": "1"})
        reply = self._attempt(method, lambda: self._perform(method, token, args))
        if fault is Fault.LOST_REPLY:
            request.transport.abort()
        return web.json_response(reply, headers={"x-oauth-scopes": ",".join(self.scopes)})

    def _perform(self, method, token, args):
        perform = getattr(self, f"_{method.replace('.', '_').lower()}", None)
        require(perform, "unknown_method", "there is no such method")
        wanted = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        require(token == wanted, "invalid_auth")
        require(not (self.revoked and token == BOT_TOKEN), "token_revoked")
        require(method not in SCOPE_OF or SCOPE_OF[method] in self.scopes, "missing_scope")
        if self.refusals[method]:
            raise Refused(self.refusals[method].popleft())
        return perform(args)

    def _attempt(self, what, call):
        try:
            return {"ok": True, **call()}
        except Refused as refusal:
            if refusal.why:
                self.violations.append(f"{what}: {refusal.code}, {refusal.why}")
            return {"ok": False, "error": refusal.code}

    async def _respond(self, request):
        args, (room, uses) = (
            json.loads(await request.read()),
            self._hooks[request.match_info["hook"]],
        )

        def answer():
            require(next(uses) <= 5, "used_url", "a response URL has five uses")
            require(args.get("replace_original") is False, "replaced", "it replaces the card")
            return self._whisper(room, args)

        reply = self._attempt("response_url", answer)
        return web.json_response(reply, status=200 if reply["ok"] else 404)

    async def _download(self, request):
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}":
            raise web.HTTPForbidden
        return web.Response(body=self._files[request.match_info["file"]].content)

    async def _upload(self, request):
        key = request.match_info["file"]
        self._uploads[key] = File(self._uploads[key].name, "", await request.read())
        return web.Response(text="OK")

    # The Web API's methods

    def _auth_test(self, args):
        team = {"team": "Loopback", "team_id": TEAM, "enterprise_id": self.enterprise}
        return {"user_id": BOT.id, "user": "checkback", "bot_id": f"B{BOT.id}", **team}

    def _apps_connections_open(self, args):
        return {"url": f"{self.url.replace('http', 'ws')}/socket"}

    def _users_info(self, args):
        person = self.people.get(args["user"])
        require(person, "user_not_found")
        profile = {"display_name": "", "real_name": person.name}
        user = {"name": person.name.lower(), "tz": person.zone, "profile": profile}
        return {
            "user": user | {"is_bot": person.is_bot, "team_id": TEAM} | self.profiles[person.id]
        }

    def _files_info(self, args):
        return {"file": self._file_info[args["file"]]}

    def _files_getuploadurlexternal(self, args):
        require("files" not in self.refuses, "file_uploads_disabled")
        require(int(args["length"]), "missing_argument", "a file cannot be empty")
        key = f"F{next(self._serial)}"
        self._uploads[key] = File(args["filename"], "", b"")
        return {"file_id": key, "upload_url": f"{self.url}/upload/{key}"}

    def _files_completeuploadexternal(self, args):
        (listed,) = json.loads(args["files"])
        channel, thread, blocks = (
            args["channel_id"],
            args.get("thread_ts"),
            json.loads(args["blocks"]),
        )
        post = Shown("", self._enter(channel, thread), Reading("", blocks, {}).text.strip("\u200b"))
        require(listed["id"] in self._uploads, "file_not_found")
        post.raw = {"file_id": listed["id"]}
        post.files = [self._uploads.pop(listed["id"])]

        def share():
            content = {"subtype": "file_share", "files": [listed], "blocks": blocks}
            post.id = self._store(channel, thread, BOT, **content)["ts"]
            self.posts.append(post)

        if self.scanning is None:
            share()
        else:
            self.scanning.append(share)
        return {"files": [listed]}

    def _files_delete(self, args):
        post = next(post for post in self.posts if post.raw.get("file_id") == args["file"])
        require(not post.deleted, "file_deleted")
        post.deleted = True
        return {}

    def _usergroups_list(self, args):
        return {"usergroups": [{"id": "S0SRE", "handle": "sre"}]}

    def _views_publish(self, args):
        blocks = args["view"]["blocks"]
        require(len(blocks) <= 100, "invalid_arguments", f"the tab has {len(blocks)} blocks")
        readings = [Reading("", [block], {}) for block in blocks if block["type"] != "divider"]
        buttons = {key: label for each in readings for key, label in each.buttons.items()}
        text = "\n".join(each.text for each in readings if each.text)
        self.homes[args["user_id"]] = Shown("home", None, text, raw={"buttons": buttons})
        return {}

    def _assistant_threads_setstatus(self, args):
        require(self._enter(args["channel_id"], args["thread_ts"]), "invalid_thread_ts")
        self.statuses[args["thread_ts"]] = args["status"]
        return {}

    def _conversations_open(self, args):
        require(args["users"] in self.people, "user_not_found")
        return {"channel": {"id": self._direct(args["users"]).channel}}

    def _conversations_info(self, args):
        require(args["channel"] == CHANNEL or args["channel"] in self.rooms, "channel_not_found")
        return {
            "channel": {"name": "team", "is_member": self.member}
            if args["channel"] == CHANNEL
            else {}
        }

    def _users_conversations(self, args):
        return {"channels": [{"id": CHANNEL, "name": "team"}] if self.member else []}

    def _conversations_history(self, args):
        self._enter(args["channel"])
        return self._page(args, self._newer(args, None)[::-1])

    def _conversations_replies(self, args):
        require(self._enter(args["channel"], args["ts"]), "thread_not_found")
        return self._page(args, [self._messages[args["ts"]], *self._newer(args, args["ts"])])

    def _newer(self, args, thread):
        return [
            message
            for message in self._messages.values()
            if (message["channel"], message.get("thread_ts")) == (args["channel"], thread)
            and float(message["ts"]) > float(args.get("oldest", 0))
        ]

    def _page(self, args, messages):
        start = int(args.get("cursor", 0))
        cursor = str(start + PAGE) if start + PAGE < len(messages) else ""
        hidden = {} if args.get("include_all_metadata") == "1" else {"metadata": {}}
        page = [message | hidden for message in messages[start : start + PAGE]]
        return {"messages": page, "response_metadata": {"next_cursor": cursor}}

    def _chat_postmessage(self, args):
        channel, thread = args["channel"], args.get("thread_ts")
        post = Shown("", self._enter(channel, thread), "")
        post.pinged = self._fill(post, args).pinged
        kept = {key: args[key] for key in ("text", "metadata") if key in args}
        message = self._store(channel, thread, BOT, **kept)
        post.id = message["ts"]
        if not post.room and not thread:
            if self._unopened:
                self._unopened.thread = post.id
                self.rooms[post.id], self._unopened = self._unopened, None
            post.room = self._room(message)
        self.posts.append(post)
        self.publish(message)
        return {"ts": post.id, "message": message}

    def _chat_postephemeral(self, args):
        return self._whisper(self._enter(args["channel"], args.get("thread_ts")), args)

    def _chat_update(self, args):
        post = self._own(args)
        self._fill(post, args)
        post.edits += 1
        event = {"type": "message", "subtype": "message_changed", "channel": args["channel"]}
        self.publish(event | {"ts": self._ts(), "message": self._messages[post.id]})
        return {}

    def _chat_delete(self, args):
        self._own(args).deleted = True
        del self._messages[args["ts"]]
        return {}

    def _reactions_add(self, args):
        self.reactions.add((args["timestamp"], args["name"]))
        return {}

    def _reactions_remove(self, args):
        self.reactions.discard((args["timestamp"], args["name"]))
        return {}
