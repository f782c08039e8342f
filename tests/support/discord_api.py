"""The part of Discord's REST API that the bridge uses, with its limits and error codes."""

import json
import re
from dataclasses import dataclass

from aiohttp import web

from tests.support.chat import GROUP, Fault, File, Room, Shown

TEXT, DIRECT, THREAD, FORUM = 0, 1, 11, 15
EPHEMERAL, SILENT = 1 << 6, 1 << 12
CREATE_THREADS = 1 << 35
NONCE_SECONDS = 120
RETRY_SECONDS = 0.05

_MARKUP = re.compile(
    r"\\(?P<escaped>[^0-9A-Za-z\s])|```[\w+#.-]*\n(?P<block>.+?)\n```|`` ?(?P<wide>.+?) ?``"
    r"|`(?P<code>[^`]+)`|\[(?P<label>(?:\\.|[^\]\\])*)\]\(<[^>]+>\)|<(?P<url>https?://[^>]+)>"
    r"|<@(?P<person>\d+)>|^(?:> )?-\# |^> |\*|~~",
    re.DOTALL | re.MULTILINE,
)


class Refusal(Exception):
    def __init__(self, status, code, text):
        self.status, self.body = status, {"code": code, "message": text}


@dataclass
class Interaction:
    room: Room
    answered: bool = False
    thinking: bool = False  # "Checkback is thinking…" is on show


def readable(content, people):
    """Discord's markup as a person reads it."""

    def shown(match):
        text = match[match.lastgroup] if match.lastgroup else ""
        if match.lastgroup == "person":
            return f"@{people[text].name}" if text in people else "@unknown-user"
        return readable(text, people) if match.lastgroup == "label" else text

    return _MARKUP.sub(shown, content)


def _units(text):
    return len(text.encode("utf-16-le")) // 2


async def _given(request):
    if request.content_type != "multipart/form-data":
        return await request.json() if request.can_read_body else dict(request.query)
    form = await request.post()
    upload = form["files[0]"]
    with upload.file:
        file = File(upload.filename, upload.content_type, upload.file.read())
    return json.loads(form["payload_json"]) | {"files": [file]}


class Api:
    def __init__(self, chat, token):
        self.commands = []
        self._chat = chat
        self._token = token
        self._nonces = {}
        self._interactions = {}
        self._fault = None
        channel, message = r"/channels/(\d+)", r"/channels/(\d+)/messages/(\d+)"
        self._routes = {
            "GET /users/@me": lambda _: chat.user(chat.bot.id),
            "GET /oauth2/applications/@me": self._application,
            r"POST /applications/\d+/commands": self._register,
            "POST /users/@me/channels": self._open_direct,
            "GET /users/@me/guilds": lambda _: [{"id": chat.guild, "name": "Workshop"}],
            r"GET /guilds/\d+": lambda _: chat.server(),
            r"GET /guilds/\d+/channels": lambda _: chat.server()["channels"],
            f"GET {channel}": lambda _, id: self._channel(id),
            f"PATCH {channel}": self._reopen,
            f"POST {channel}/typing": self._typing,
            f"GET {channel}/messages": self._history,
            f"POST {channel}/messages": self._create,
            f"GET {message}": lambda _, *ids: chat.readable_by_bot(self._stored(*ids)),
            f"PATCH {message}": self._edit,
            f"DELETE {message}": self._delete,
            f"POST {message}/threads": self._start_thread,
            r"POST /interactions/(\d+)/(\w+)/callback": self._callback,
            r"POST /webhooks/\d+/(\w+)": self._follow_up,
            r"DELETE /webhooks/\d+/(\w+)/messages/@original": self._stop_thinking,
        }

    @staticmethod
    def state(channel, name):
        return channel.get("thread_metadata", {}).get(name, False)

    @staticmethod
    def is_private(message):
        return bool(message["flags"] & EPHEMERAL)

    def expect_answer(self, token, room):
        return self._interactions.setdefault(token, Interaction(room))

    async def handle(self, request):
        given = await _given(request)
        call = f"{request.method} {request.match_info['path']}"
        self._fault = None
        try:
            status, body = 200, self._route(call, given, request.headers.get("Authorization"))
        except Refusal as refusal:
            status, body = refusal.status, refusal.body
        if self._fault is Fault.LOST_REPLY:
            request.transport.abort()
        if body is None:
            return web.Response(status=204)
        # The SDK reads JSON only under this exact type, and takes a 429 without Via for a ban.
        headers = {"Content-Type": "application/json", "Via": "1.1 google"}
        if status == 429:
            headers["Retry-After"], body["retry_after"] = str(RETRY_SECONDS), RETRY_SECONDS
        return web.Response(status=status, body=json.dumps(body).encode(), headers=headers)

    def _route(self, call, given, authorization):
        if self._chat.down:
            raise Refusal(503, 0, "Service Unavailable")
        signed_in = authorization == f"Bot {self._token}" and not self._chat.revoked
        if not signed_in and not re.search("/interactions|/webhooks", call):
            raise Refusal(401, 0, "401: Unauthorized")
        for pattern, handler in self._routes.items():
            if match := re.fullmatch(pattern, call):
                return handler(given, *match.groups())
        return self._require(False, f"there is no {call}")

    def _require(self, holds, why):
        if not holds:
            self._chat.violations.append(why)
            raise Refusal(400, 50035, "Invalid Form Body")

    def _application(self, _):
        bot = self._chat.bot
        application = {"id": bot.id, "name": bot.name, "owner": self._chat.user(bot.id)}
        application |= dict.fromkeys(("description", "icon", "verify_key"), "")
        application |= dict.fromkeys(("bot_public", "bot_require_code_grant"), False)
        return application | self._chat.application

    def _register(self, command):
        for item in (command, *command["options"]):
            self._require(re.fullmatch(r"[a-z_-]{1,32}", item["name"]), "a bad command name")
            self._require(0 < len(item["description"]) <= 100, "a bad command description")
        self.commands = [command]
        return command

    # Channels

    def _channel(self, id):
        room = self._chat.rooms.get(id)
        if not room or (room.gone and not room.direct):
            raise Refusal(404, 10003, "Unknown Channel")
        return self._chat.channels[id]

    def _writable(self, id):
        if self.state(self._channel(id), "locked"):
            raise Refusal(403, 160005, "Thread is locked")
        room = self._chat.rooms[id]
        if room.direct and (room.gone or room.closed):
            raise Refusal(403, 50007, "Cannot send messages to this user")
        if room.closed:
            raise Refusal(403, 50013, "Missing Permissions")
        return room

    def _open_direct(self, body):
        if (id := str(body["recipient_id"])) not in self._chat.people:
            raise Refusal(400, 50033, "Invalid Recipient(s)")
        return self._chat.channel(self._chat.direct_room(id))

    def _reopen(self, body, id):
        self._require(body == {"archived": False}, "that change needs Manage Threads")
        self._chat.set_thread(self._writable(id), archived=False)
        return self._channel(id)

    def _typing(self, _, id):
        self._writable(id)

    def _start_thread(self, body, channel, id):
        self._require(self._channel(channel)["type"] == TEXT, "a thread outside a text channel")
        self._require(0 < _units(body["name"]) <= 100, "a bad thread name")
        self._message(channel, id)
        if not self._chat.permissions & CREATE_THREADS:
            raise Refusal(403, 50013, "Missing Permissions")
        if id in self._chat.rooms:
            raise Refusal(400, 160004, "A thread has already been created for this message")
        self._chat.add_thread(self._chat.rooms[channel], id, body["name"])
        return self._channel(id)

    # Messages

    def _history(self, query, id):
        self._channel(id)
        after, before = int(query.get("after", 0)), int(query.get("before", 2**64))
        found = [
            self._chat.readable_by_bot(message)
            for message in self._chat.messages.values()
            if message["channel_id"] == id
            and after < int(message["id"]) < before
            and not self.is_private(message)
        ]
        limit = min(int(query["limit"]), 100)
        return (found[:limit] if "after" in query else found[-limit:])[::-1]

    def _message(self, channel, id):
        if self.state(self._channel(channel), "archived"):
            raise Refusal(400, 50083, "Thread is archived")
        return self._stored(channel, id)

    def _stored(self, channel, id):
        if self._chat.messages.get(id, {}).get("channel_id") != channel:
            raise Refusal(404, 10008, "Unknown Message")
        return self._chat.messages[id]

    def _create(self, body, id):
        room = self._writable(id)
        self._require(len(body["nonce"]) <= 25, "the nonce is too long")
        for file in body.get("files", ()):
            if "files" in self._chat.refuses:
                raise Refusal(403, 50013, "Missing Permissions")
            self._require(len(file.content) <= 10 * 2**20, "the file is too large")
        self._fault = self._chat.next_fault()
        if self._fault is Fault.RATE_LIMIT:
            raise Refusal(429, 0, "You are being rate limited.")
        if self._fault is Fault.UNAVAILABLE:
            raise Refusal(503, 0, "Service Unavailable")
        at, earlier = self._nonces.get(body["nonce"], (0, None))
        if body.get("enforce_nonce") and self._chat.now() - at < NONCE_SECONDS:
            if earlier not in self._chat.messages:
                raise Refusal(404, 10008, "Unknown Message")
            return self._chat.messages[earlier]
        message = self._post(room, body)
        self._nonces[body["nonce"]] = self._chat.now(), message["id"]
        return message

    def _checked(self, body):
        content, rows = (body.get("content") or "").strip(), body.get("components", [])
        buttons = [button for row in rows for button in row["components"]]
        if buttons and "buttons" in self._chat.refuses:
            raise Refusal(400, 50035, "Invalid Form Body")
        self._require(content or body.get("files"), "an empty message")
        self._require(_units(content) <= 2000, f"content of {_units(content)} characters")
        self._require(all(len(row["components"]) <= 5 for row in rows), "over 5 buttons in a row")
        self._require(len(rows) <= 5, "over 5 rows of buttons")
        self._require(all(len(b["label"]) <= 80 for b in buttons), "a label is too long")
        self._require(len({b["custom_id"] for b in buttons}) == len(buttons), "a repeated id")
        return {"content": content, "components": rows}

    def _post(self, room, body):
        chat = self._chat
        files = body.get("files", [])
        fields = self._checked(body) | {"attachments": [chat.attachment(file) for file in files]}
        message = chat.add_message(room, chat.bot.id, flags=body.get("flags", 0), **fields)
        post = Shown(message["id"], room, "", private=self.is_private(message), raw=message)
        post.files, post.silent = files, bool(message["flags"] & SILENT)
        if not message["flags"] & (SILENT | EPHEMERAL):
            post.pinged = self._pinged(message["content"], body.get("allowed_mentions"))
        chat.posts.append(post)
        self._refresh(post)
        return message

    def _pinged(self, content, allowed):
        """Neither code nor a backslash is trusted to stop a mention."""
        allowed = allowed or {"parse": ["users", "roles", "everyone"]}
        listed = [str(id) for id in allowed.get("users", [])]
        named = dict.fromkeys(re.findall(r"<@!?(\d+)>", content))
        crowds = {"everyone": "@everyone|@here", "roles": r"<@&\d+>"}
        crowd = any(re.search(crowds[kind], content) for kind in crowds.keys() & allowed["parse"])
        return [id for id in named if id in listed or "users" in allowed["parse"]] + [GROUP] * crowd

    def _refresh(self, post):
        post.text = readable(post.raw["content"], self._chat.people)
        post.buttons = [b["label"] for row in post.raw["components"] for b in row["components"]]

    def _shown(self, id):
        return next(post for post in self._chat.posts if post.id == id)

    def _edit(self, body, channel, id):
        message = self._message(channel, id)
        message |= self._checked({"components": message["components"]} | body)
        self._shown(id).edits += 1
        self._refresh(self._shown(id))
        return message

    def _delete(self, _, channel, id):
        self._message(channel, id)
        del self._chat.messages[id]
        self._shown(id).deleted = True

    # Interactions

    def _callback(self, body, id, token):
        interaction = self._interactions[token]
        self._require(not interaction.answered, "an interaction was answered twice")
        interaction.answered, interaction.thinking = True, body["type"] == 5
        if body["type"] == 4:
            self._post(interaction.room, body["data"])
        return {"interaction": {"id": id}}

    def _follow_up(self, body, token):
        self._stop_thinking(body, token)
        return self._post(self._interactions[token].room, body)

    def _stop_thinking(self, _, token):
        self._require(self._interactions[token].answered, "a follow-up came before the answer")
        self._interactions[token].thinking = False
