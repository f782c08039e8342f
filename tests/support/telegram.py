"""A loopback Telegram Bot API: a forum, plain groups and private chats; polls or a webhook."""

import asyncio
import itertools
import json
import math
import re
import time
from collections import Counter, defaultdict
from contextlib import suppress

import aiohttp
from aiohttp import web

from tests.support.chat import GROUP, ChatService, Fault, File, Person, Room, Shown
from tests.support.telegram_html import BadMarkup, entity, read_html, typed_entities
from tests.support.waiting import until

BOT = {"id": 7_000_000_001, "is_bot": True, "first_name": "Checkback", "username": "checkback_bot"}
TOKEN = f"{BOT['id']}:a-token-for-the-loopback-server-only"
WEBHOOK_SECRET = "a-secret-for-the-tests"
FORUM = "-1002000000001"


class Refusal(Exception):
    def __init__(self, status, description, fair=True, **parameters):
        self.status, self.fair = status, fair  # fair: a correct bot may meet it
        self.body = {"ok": False, "error_code": status, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


def invalid(why):
    return Refusal(400, f"Bad Request: {why}", fair=False)


class StandIn(ChatService):
    name = "telegram"
    finds_lost_posts = False

    def __init__(self, http=False):
        super().__init__()
        self.http = http
        self.me = BOT | {"can_join_groups": True, "can_read_all_group_messages": True}
        self.calls = defaultdict(list)  # the parameters of every call, by method
        self.refusals = defaultdict(list)  # by method: the next calls raise these
        self.pending = []  # updates that the bot has not confirmed
        self.webhook = {}
        self.group_limit = 20  # new messages a minute, or None
        self.stalled = False  # polls are neither answered nor closed
        self.general = Room(FORUM)
        self._chats = {FORUM: {"id": int(FORUM), "type": "supergroup", "title": "Team"}}
        self._chats[FORUM]["is_forum"] = True
        self._rooms = {(FORUM, None): self.general}
        self._users, self._files, self._presses, self._moved, self._openings = {}, {}, {}, {}, {}
        self._numbers = Counter()  # each chat numbers its own messages
        self._sent_at = defaultdict(list)
        self._ids = itertools.count(5_000_000_001)
        self._update_ids = itertools.count(815_000_001)
        self._last = self._poll = self._webhook_caller = None
        self._repeats = []

    def env(self, bot_url):
        env = {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_API_URL": self.url}
        hook = {"TELEGRAM_WEBHOOK_URL": bot_url, "TELEGRAM_WEBHOOK_SECRET": WEBHOOK_SECRET}
        return env | hook if self.http else env

    async def connected(self):
        await until(lambda: self.webhook or (self._poll and _is_open(self._poll)))

    # What people do

    def person(self, name, zone="UTC", is_bot=False):
        number = next(self._ids)
        self._users[str(number)] = {"id": number, "is_bot": is_bot, "first_name": name}
        return Person(str(number), name, zone, is_bot)

    def user(self, person):
        return self._users[person.id]

    async def thread(self):
        topic = {"name": f"Topic {len(self._openings) + 1}", "icon_color": 7322096}
        self._numbers[FORUM] += 1  # General is topic 1
        opening = self._message(self.general, BOT, forum_topic_created=topic)
        room = self._add(Room(FORUM, str(opening["message_id"])))
        self._openings[room] = opening
        return room

    async def direct(self, person):
        self._chats[person.id] = {"id": int(person.id), "type": "private"}
        self._chats[person.id]["first_name"] = person.name
        return self._add(Room(person.id, direct=True))

    def group(self, kind="group"):
        """A group without topics."""
        chat = -next(self._ids)
        self._chats[str(chat)] = {"id": chat, "type": kind, "title": "Friends"}
        return self._add(Room(str(chat)))

    def migrate(self, room, person):
        """Make a group a supergroup, and return its new room."""
        new = self.group("supergroup")
        self._moved[room.channel] = int(new.channel)
        self.write(room, person, migrate_to_chat_id=int(new.channel))
        self.write(new, person, migrate_from_chat_id=int(room.channel))
        return new

    def turn_topics_off(self):
        self._chats[FORUM]["is_forum"] = False
        for room in self._openings:
            room.gone = True

    def remove_bot(self, room, person):
        room.closed = True
        self.change_membership(room, person, "member", "kicked")

    async def add_bot(self, person):
        room = self.group()
        self.change_membership(room, person, "left", "member")
        return room

    def change_membership(self, room, person, old, new):
        change = {"chat": self._chats[room.channel], "from": self.user(person), "date": 1}
        change["old_chat_member"] = {"status": old, "user": BOT, "until_date": 0}
        change["new_chat_member"] = {"status": new, "user": BOT, "until_date": 0}
        self.push(my_chat_member=change)

    async def say(self, room, person, text, mention=True, file=None, **fields):
        if mention and not room.direct:
            text = f"@{BOT['username']} {text}"
        if file:
            named = {"file_name": file.name, "mime_type": file.media_type}
            fields |= {"document": self.store(file.content) | named}
            fields |= {"caption": text, "caption_entities": typed_entities(text)}
        else:
            fields = {"text": text, "entities": typed_entities(text)} | fields
        return self.write(room, person, **fields)

    async def alert(self, room, bot, title, url):
        keyboard = {"inline_keyboard": [[{"text": title, "url": url}]]}
        return self._message(room, self.user(bot), text="CI", reply_markup=keyboard)

    async def quote(self, room, person, text, message):
        await self.say(room, person, text, reply_to_message=message)

    async def forward(self, room, person, author, text):
        origin = {"type": "user", "date": 1, "sender_user": self.user(author)}
        await self.say(room, person, text, mention=False, forward_origin=origin)

    async def say_formatted(self, room, person, label, url, code):
        name = f"@{BOT['username']} "
        text = f"{name}{label} {code}"
        link = entity(text, "text_link", len(name), len(name + label), url=url)
        marked = [link, entity(text, "code", len(text) - len(code), len(text))]
        self.write(room, person, text=text, entities=typed_entities(text) + marked)

    async def edit(self, message, text):
        text = f"@{BOT['username']} {text}"
        changed = {"text": text, "entities": typed_entities(text), "edit_date": int(time.time())}
        self.push(edited_message=message | changed)

    async def send_sticker(self, room, person):
        kind = {"type": "regular", "is_animated": False, "is_video": False}
        self.write(room, person, sticker=self.store(b"") | kind | {"width": 9, "height": 9})

    async def slash(self, room, person, text):
        command = "/checkin" if room.direct else f"/checkin@{BOT['username']}"
        await self.say(room, person, f"{command} {text}", mention=False)

    async def press(self, post, label, person):
        rows = post.raw["reply_markup"]["inline_keyboard"]
        data = next(each["callback_data"] for row in rows for each in row if label in each["text"])
        query = {"id": str(next(self._ids)), "from": self.user(person), "chat_instance": "1"}
        self._presses[query["id"]] = post.room
        self.push(callback_query=query | {"message": post.raw, "data": data})

    async def redeliver(self):
        self._repeats.append(self._last)

    async def drop_connection(self):
        if self._poll and _is_open(self._poll):
            self._poll.transport.abort()

    def write(self, room, person, **fields):
        """Send a message made of any fields."""
        self._last = self.push(message=self._message(room, self.user(person), **fields))
        return self._last["message"]

    def push(self, **content):
        self.pending.append({"update_id": next(self._update_ids), **content})
        return self.pending[-1]

    def store(self, content):
        """The fields that every kind of file has."""
        name = f"file{len(self._files)}"
        self._files[name] = content
        return {"file_id": name, "file_unique_id": name, "file_size": len(content)}

    def _add(self, room):
        return self._rooms.setdefault((room.channel, room.thread), room)

    def _message(self, room, sender, **fields):
        self._numbers[room.channel] += 1
        message = {"message_id": self._numbers[room.channel], "date": int(time.time())}
        message |= {"chat": self._chats[room.channel], "from": sender}
        if room.thread:
            message |= {"message_thread_id": int(room.thread), "is_topic_message": True}
            message["reply_to_message"] = self._openings[room]
        return message | fields

    # The wire

    def add_routes(self, app):
        app.router.add_post("/bot{token}/{method}", self._serve)
        app.router.add_get(f"/file/bot{TOKEN}/files/{{name}}", self._download)

    async def _download(self, request):
        return web.Response(body=self._files[request.match_info["name"]])

    async def _serve(self, request):
        method, call = request.match_info["method"], dict(await request.post())
        self.calls[method].append(call)
        try:
            if self.down:
                raise Refusal(503, "Service Unavailable")
            if self.revoked or request.match_info["token"] != TOKEN:
                raise Refusal(401, "Unauthorized")
            if self.refusals[method]:
                raise self.refusals[method].pop(0)
            handler = getattr(self, "_on_" + re.sub("([A-Z])", r"_\1", method).lower(), None)
            if handler is None:
                raise Refusal(404, "Not Found", fair=False)
            return web.json_response({"ok": True, "result": await handler(call, request)})
        except Refusal as refusal:
            if not refusal.fair:
                self.violations.append(f"{method}: {refusal.body['description']}")
            return web.json_response(refusal.body, status=refusal.status)

    async def _on_get_updates(self, call, request):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        if "callback_query" not in call.get("allowed_updates", ""):
            raise invalid("allowed_updates leaves out presses")
        self.pending = [u for u in self.pending if u["update_id"] >= int(call.get("offset", 0))]
        if self.stalled:
            await until(lambda: not _is_open(request))
        elif seconds := min(int(call.get("timeout", 0)), 50):
            self._poll = request

            def over():
                news = (self.pending or self._repeats or self.down) and not self.stalled
                return news or self._poll is not request or not _is_open(request)

            with suppress(TimeoutError):
                await until(over, seconds)
            if self._poll is not request:
                raise Refusal(409, "Conflict: terminated by other getUpdates request")
            self._poll = None
        if not _is_open(request):
            return []
        repeats, self._repeats = self._repeats, []
        return (repeats + self.pending)[:100]

    async def _on_set_webhook(self, call, _):
        self.webhook = {"url": call["url"], "secret": call["secret_token"]}
        self.webhook["max_connections"] = int(call.get("max_connections", 40))
        self._webhook_caller = self._webhook_caller or self.spawn(self._call_webhook())
        return True

    async def _on_delete_webhook(self, call, _):
        if call.get("drop_pending_updates") == "true":
            raise invalid("updates were dropped")
        self.webhook = {}
        return True

    async def _on_get_webhook_info(self, *_):
        info = {"url": "", "has_custom_certificate": False}
        info |= {key: value for key, value in self.webhook.items() if key != "secret"}
        return info | {"pending_update_count": len(self.pending)}

    async def _call_webhook(self):
        """One update of each chat at a time, over as many connections as the bot allows."""
        busy = set()

        def next_update():
            if self.webhook and len(busy) < self.webhook.get("max_connections", 1):
                return next((u for u in self._repeats + self.pending if _chat(u) not in busy), None)
            return None

        async def deliver(update, hook):
            headers = {"X-Telegram-Bot-Api-Secret-Token": hook["secret"]}
            try:
                async with session.post(hook["url"], json=update, headers=headers):
                    (self._repeats if update in self._repeats else self.pending).remove(update)
            except aiohttp.ClientError as error:
                hook["last_error_date"] = int(time.time())
                hook["last_error_message"] = f"Wrong response from the webhook: {error}"
                await asyncio.sleep(0.05)
            busy.remove(_chat(update))

        async with aiohttp.ClientSession(raise_for_status=True) as session:
            while update := await until(next_update, None):
                busy.add(_chat(update))
                self.spawn(deliver(update, self.webhook))

    async def _on_get_me(self, *_):
        return self.me

    async def _on_set_my_commands(self, call, _):
        for each in json.loads(call["commands"]):
            named = re.fullmatch("[a-z0-9_]{1,32}", each["command"])
            if not named or not 0 < len(each["description"]) <= 256:
                raise invalid("BOT_COMMAND_INVALID")
        return True

    async def _on_get_chat(self, call, _):
        self._room(call)
        gifts = (
            "unlimited_gifts limited_gifts unique_gifts premium_subscription gifts_from_channels"
        )
        full = {"accent_color_id": 0, "max_reaction_count": 11}
        full["accepted_gift_types"] = dict.fromkeys(gifts.split(), False)
        return self._chats[call["chat_id"]] | full

    async def _on_get_chat_member(self, call, _):
        self._room(call)
        if call["user_id"] not in self._users:
            raise Refusal(400, "Bad Request: member not found")
        return {"status": "member", "user": self._users[call["user_id"]]}

    async def _on_get_file(self, call, _):
        name = call["file_id"]
        return {"file_id": name, "file_unique_id": name, "file_path": f"files/{name}"}

    async def _on_send_chat_action(self, call, _):
        return bool(self._room(call))

    async def _on_send_message(self, call, request):
        room, (reading, fields) = self._room(call), self._content(call)
        post = self._create(room, call, request, fields)
        post.text, post.buttons = reading.text, _labels(fields)
        if not post.silent:  # a live @username could be anybody's
            post.pinged = reading.ids + [GROUP] * len(reading.handles)
        return post.raw

    async def _on_send_document(self, call, request):
        room, given = self._room(call), call["document"]
        with given.file:
            file = File(given.filename, given.content_type, given.file.read())
        if "files" in self.refuses:
            raise Refusal(400, "Bad Request: not enough rights to send documents to the chat")
        if not file.content:
            raise invalid("file must be non-empty")
        document = self.store(file.content) | {"file_name": file.name}
        post = self._create(room, call, request, {"document": document})
        post.files = [file]
        return post.raw

    def _create(self, room, call, request, fields):
        self._pace(room)
        match self.next_fault():
            case Fault.RATE_LIMIT:
                raise Refusal(429, "Too Many Requests: retry after 1", retry_after=1)
            case Fault.UNAVAILABLE:
                raise Refusal(503, "Service Unavailable")
            case Fault.LOST_REPLY if _is_open(request):
                request.transport.abort()
        self._sent_at[room.channel].append(time.monotonic())
        message = self._message(room, BOT, **fields)
        ref, silent = f"{room.channel}:{message['message_id']}", call["disable_notification"]
        self.posts.append(Shown(ref, room, "", silent=silent == "true", raw=message))
        return self.posts[-1]

    async def _on_edit_message_text(self, call, _):
        post, (reading, fields) = self._post(call, "edit"), self._content(call)
        edited = {key: value for key, value in post.raw.items() if key != "reply_markup"} | fields
        if edited == post.raw:
            raise Refusal(400, "Bad Request: message is not modified")
        post.raw, post.text, post.buttons = edited, reading.text, _labels(fields)
        post.edits += 1
        return edited

    async def _on_delete_message(self, call, _):
        self._post(call, "delete").deleted = True
        return True

    async def _on_answer_callback_query(self, call, _):
        query = call["callback_query_id"]
        if query not in self._presses:
            raise Refusal(400, "Bad Request: query is too old")
        if len(call.get("text", "")) > 200:
            raise invalid("MESSAGE_TOO_LONG")
        room = self._presses.pop(query)
        if call.get("text"):
            self.posts.append(Shown(query, room, call["text"], private=True, raw=call))
        return True

    def _content(self, call):
        if "formatting" in self.refuses and re.search('<(?!a href="tg:|/a>)', call["text"]):
            raise Refusal(400, "Bad Request: can't parse entities: Unsupported start tag")
        if "buttons" in self.refuses and "reply_markup" in call:
            raise Refusal(400, "Bad Request: REPLY_MARKUP_TOO_LONG")
        return _content(call)

    def _room(self, call):
        chat = call["chat_id"]
        if chat in self._moved:
            upgraded = "Bad Request: group chat was upgraded to a supergroup chat"
            raise Refusal(400, upgraded, migrate_to_chat_id=self._moved[chat])
        if chat not in self._chats:
            raise Refusal(400, "Bad Request: chat not found")
        room = self._rooms.get((chat, call.get("message_thread_id")))
        if room is None or (room.gone and room.thread):
            raise Refusal(400, "Bad Request: message thread not found", fair=bool(room))
        if room.gone:
            deleted = "user is deactivated" if room.direct else "the group chat was deleted"
            raise Refusal(403, f"Forbidden: {deleted}")
        if room.closed and room.thread:
            raise Refusal(400, "Bad Request: TOPIC_CLOSED")
        if room.closed:
            raise Refusal(403, "Forbidden: bot was kicked from the chat")
        return room

    def _post(self, call, verb):
        self._room(call)
        ref = f"{call['chat_id']}:{call['message_id']}"
        for post in self.shown():
            if post.id == ref:
                return post
        raise Refusal(400, f"Bad Request: message to {verb} not found")

    def _pace(self, room):
        recent = [at for at in self._sent_at[room.channel] if at > time.monotonic() - 60]
        if not room.direct and self.group_limit and len(recent) >= self.group_limit:
            wait = math.ceil(recent[0] + 60 - time.monotonic())
            raise Refusal(429, "Too Many Requests", fair=False, retry_after=wait)


def _chat(update):
    return update.get("message", {}).get("chat", {}).get("id")


def _is_open(request):
    return request.transport is not None and not request.transport.is_closing()


def _content(call):
    """How a send or an edit reads, and the fields that it gives the message."""
    if call.get("parse_mode") != "HTML":
        raise invalid("only HTML is modelled")
    try:
        reading = read_html(call["text"])
    except BadMarkup as error:
        raise invalid(error) from None
    fields = {"text": reading.text, "html": call["text"]}
    if "reply_markup" in call:
        fields["reply_markup"] = json.loads(call["reply_markup"])
    if any(not 0 < len(each["callback_data"].encode()) <= 64 for each in _buttons(fields)):
        raise invalid("BUTTON_DATA_INVALID")
    return reading, fields


def _buttons(fields):
    rows = fields.get("reply_markup", {}).get("inline_keyboard", [])
    return [button for row in rows for button in row]


def _labels(fields):
    return [button["text"] for button in _buttons(fields)]
