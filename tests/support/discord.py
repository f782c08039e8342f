"""A stand-in for Discord: one server, its people, and what they do in it.

A `Room`'s `thread` is the id of a thread and its `channel` that of the parent.
"""

import copy
import re
import time
import uuid
from datetime import UTC, datetime

from aiohttp import web

from tests.support.chat import ChatService, Person, Room
from tests.support.discord_api import DIRECT, FORUM, TEXT, THREAD, Api
from tests.support.discord_gateway import Gateway
from tests.support.waiting import until

TOKEN = "stand-in.discord.token"
PERMISSIONS = sum(1 << bit for bit in (10, 11, 15, 16, 35, 38))
VOICE_NOTE, HAS_THREAD = 1 << 13, 1 << 5
LONG_AGO = "2020-01-01T00:00:00+00:00"


class StandIn(ChatService):
    name = "discord"

    def __init__(self, now=time.time):
        super().__init__()
        self.api = Api(self, TOKEN)
        self.gateway = Gateway(
            lambda token: token == TOKEN and not self.revoked, self._opening_events
        )
        self.now = now
        self.permissions = PERMISSIONS
        self.invited = True
        self.roles = {}  # further ones: their names by id
        self.application = {}  # laid over the application's settings
        self.people = {}
        self.rooms = {}  # by the id of the channel or thread
        self.channels = {}  # as Discord holds them
        self.messages = {}
        self._files = {}
        self._last_id = 0
        self._last_said = None
        self.guild, self.role = self.new_id(), self.new_id()
        self.bot = self.person("Checkback", is_bot=True)
        self.owner = self.person("Olive")
        self.general = self._add_channel(TEXT, name="general", position=0)
        self.forum = self._add_channel(FORUM, name="help", position=1)

    def add_routes(self, app):
        app.router.add_get("/gateway", self.gateway.serve)
        app.router.add_get("/files/{id}", self._download)
        app.router.add_route("*", "/api/v10{path:/.*}", self.api.handle)

    def env(self, bot_url):
        return {
            "DISCORD_BOT_TOKEN": TOKEN,
            "DISCORD_API_URL": f"{self.url}/api/v10",
            "DISCORD_GATEWAY_URL": self._gateway_url,
        }

    async def connected(self):
        await until(lambda: self.gateway.listening)

    async def drop_connection(self):
        self.gateway.cut()

    # What people do

    def person(self, name, zone="UTC", is_bot=False):
        person = Person(self.new_id(), name, zone, is_bot)
        self.people[person.id] = person
        return person

    async def thread(self):
        return self.add_thread(self.general, self.new_id(), "A topic")

    async def direct(self, person):
        return self.direct_room(person.id)

    async def say(self, room, person, text, mention=True, file=None, **fields):
        """`fields` are laid over the message, which is returned."""
        if mention and not room.direct:
            text = f"<@{self.bot.id}> {text}"
        named = [self.user(id) for id in re.findall(r"<@!?(\d+)>", text) if id in self.people]
        files = [self.attachment(file)] if file else []
        typed = {"content": text.strip(), "mentions": named, "attachments": files}
        self._last_said = self.add_message(room, person.id, **typed | fields)
        return self._last_said

    async def reply(self, room, person, text, to, mention=False):
        quoted = self.messages[to]
        pointer = {"message_id": to, "channel_id": quoted["channel_id"]}
        link = {"message_reference": pointer, "referenced_message": quoted}
        return await self.say(room, person, text, mention, type=19, **link)

    async def thread_under(self, person, text):
        root = await self.say(self.general, person, text, mention=False)
        return self.add_thread(self.general, root["id"], "A topic")

    async def edit_root(self, room, text, at):
        edited = datetime.fromtimestamp(at, UTC).isoformat()
        self.update(self.messages[room.thread], content=text, edited_timestamp=edited)

    async def alert(self, room, bot, title, url):
        return self.add_message(room, bot.id, embeds=[{"title": title, "url": url}])

    async def quote(self, room, person, text, message):
        await self.reply(room, person, text, message["id"], mention=True)

    async def forward(self, room, person, author, text, **fields):
        """`fields` are laid over the forwarded message."""
        snapshot = {"type": 0, "content": text, "timestamp": LONG_AGO, "edited_timestamp": None}
        snapshot |= {"embeds": [], "attachments": []} | fields
        pointer = {"type": 1, "message_id": "1", "channel_id": self.general.channel}
        link = {"message_reference": pointer, "message_snapshots": [{"message": snapshot}]}
        await self.say(room, person, "", mention=False, **link)

    async def say_formatted(self, room, person, label, url, code):
        await self.say(room, person, f"[{label}]({url}) `{code}`")

    async def edit(self, message, text):
        self.update(message, content=f"<@{self.bot.id}> {text}", edited_timestamp=LONG_AGO)

    def update(self, message, **fields):
        message |= fields
        self._announce(message, "MESSAGE_UPDATE")

    async def send_sticker(self, room, person):
        sticker = {"id": self.new_id(), "name": "Wave", "format_type": 1}
        await self.say(room, person, "", mention=False, sticker_items=[sticker])

    async def add_bot(self, person):
        self.remove_bot()
        self.invited, self.owner = True, person
        self._dispatch("GUILD_CREATE", self.server())
        return self.general

    async def slash(self, room, person, text):
        (command,) = await until(lambda: self.api.commands)
        options = [{"type": 3, "name": command["options"][0]["name"], "value": text}]
        data = {"id": "1", "type": 1, "name": command["name"]}
        return self._interact(
            room, person, type=2, data=data | ({"options": options} if text else {})
        )

    async def press(self, post, label, person):
        message = self.messages[post.id]
        buttons = [button for row in message["components"] for button in row["components"]]
        action = next(button["custom_id"] for button in buttons if label in button["label"])
        data = {"component_type": 2, "custom_id": action}
        return self._interact(post.room, person, type=3, data=data, message=message)

    async def redeliver(self):
        self._announce(self._last_said)

    def set_thread(self, room, **state):
        """Archive, reopen or lock it."""
        self.channels[room.thread]["thread_metadata"] |= state
        self._dispatch("THREAD_UPDATE", self.channels[room.thread])

    def delete(self, room):
        room.gone = True
        event = "THREAD_DELETE" if room.thread else "CHANNEL_DELETE"
        self._dispatch(event, self.channel(room))

    def remove_bot(self):
        self.invited = False
        self._dispatch("GUILD_DELETE", {"id": self.guild})

    # What Discord holds

    def new_id(self):
        self._last_id = max(self._last_id + 1, int(self.now() * 1000 - 1_420_070_400_000) << 22)
        return str(self._last_id)

    def channel(self, room):
        return self.channels[room.thread or room.channel]

    def user(self, id):
        person = self.people[id]
        names = {"username": person.name, "global_name": person.name, "discriminator": "0"}
        return {"id": id, "avatar": None, "bot": person.is_bot, **names}

    def direct_room(self, person_id):
        recipients = [self.user(person_id)]
        for id, channel in self.channels.items():
            if channel.get("recipients") == recipients:
                return self.rooms[id]
        return self._add_channel(DIRECT, recipients=recipients)

    def add_thread(self, parent, id, name):
        state = {"archived": False, "locked": False, "auto_archive_duration": 1440}
        room = self.rooms[id] = Room(parent.channel, id)
        self.channels[id] = {
            "id": id,
            "type": THREAD,
            "name": name,
            "guild_id": self.guild,
            "parent_id": parent.channel,
            "owner_id": self.bot.id,
            "message_count": 0,
            "member_count": 1,
            "thread_metadata": state | {"archive_timestamp": LONG_AGO},
        }
        self._dispatch("THREAD_CREATE", self.channels[id] | {"newly_created": True})
        if starter := self.messages.get(id):
            starter["flags"] |= HAS_THREAD
            self.add_message(room, starter["author"]["id"], type=21)
        return room

    def add_message(self, room, author, **fields):
        channel = self.channel(room)
        message = {
            "id": self.new_id(),
            "channel_id": channel["id"],
            "author": self.user(author),
            "timestamp": datetime.fromtimestamp(self.now(), UTC).isoformat(),
            "type": 0,
            "flags": 0,
            "content": "",
            **{key: [] for key in ("mentions", "mention_roles", "attachments", "components")},
            "embeds": [],
            **fields,
        }
        if not self.api.is_private(message):
            if self.api.state(channel, "archived"):
                self.set_thread(room, archived=False)
            channel["last_message_id"] = message["id"]
            self._announce(message)
        self.messages[message["id"]] = message
        return message

    def readable_by_bot(self, message):
        involved = [user["id"] for user in (message["author"], *message["mentions"])]
        direct = self.rooms[message["channel_id"]].direct
        if self.gateway.content_allowed or direct or self.bot.id in involved:
            return message
        return message | {"content": "", "attachments": [], "embeds": [], "components": []}

    @property
    def _gateway_url(self):
        return f"{self.url.replace('http', 'ws', 1)}/gateway"

    def _add_channel(self, type, **fields):
        id = self.new_id()
        self.rooms[id] = Room(id, direct=type == DIRECT)
        self.channels[id] = {"id": id, "type": type, **fields} | self._where(self.rooms[id])
        return self.rooms[id]

    def _where(self, room):
        return {} if room.direct else {"guild_id": self.guild}

    def _dispatch(self, name, data):
        self.gateway.dispatch(name, copy.deepcopy(data))

    def _announce(self, message, event="MESSAGE_CREATE"):
        where = self._where(self.rooms[message["channel_id"]])
        self._dispatch(event, self.readable_by_bot(message) | where)

    def _member(self, id):
        return {"user": self.user(id), "roles": [], "flags": 0, "joined_at": LONG_AGO}

    def _opening_events(self, session):
        guilds = [{"id": self.guild, "unavailable": True}] if self.invited else []
        ready = {"user": self.user(self.bot.id), "guilds": guilds, "session_id": session}
        yield "READY", ready | {"resume_gateway_url": self._gateway_url}
        if self.invited:
            yield "GUILD_CREATE", self.server() | {"unavailable": False}

    def server(self):
        listed = [
            copy.deepcopy(channel)
            for id, channel in self.channels.items()
            if not self.rooms[id].gone and not self.api.state(channel, "archived")
        ]
        return {
            "id": self.guild,
            "name": "Workshop",
            "owner_id": self.owner.id,
            "roles": [
                {"id": self.guild, "name": "@everyone", "permissions": str(self.permissions)},
                {"id": self.role, "name": self.bot.name, "tags": {"bot_id": self.bot.id}},
                *({"id": id, "name": name} for id, name in self.roles.items()),
            ],
            "members": [self._member(self.bot.id)],
            "channels": [channel for channel in listed if channel["type"] in (TEXT, FORUM)],
            "threads": [channel for channel in listed if channel["type"] == THREAD],
        }

    def _interact(self, room, person, **fields):
        user = (
            {"user": self.user(person.id)} if room.direct else {"member": self._member(person.id)}
        )
        event = {
            "id": self.new_id(),
            "token": uuid.uuid4().hex,
            "application_id": self.bot.id,
            "version": 1,
            "channel": self.channel(room),
            "app_permissions": str(self.permissions),
            "attachment_size_limit": 10 * 2**20,
        }
        self._dispatch("INTERACTION_CREATE", event | user | self._where(room) | fields)
        return self.api.expect_answer(event["token"], room)

    def attachment(self, file):
        id = self.new_id()
        self._files[id] = file.content
        url = f"{self.url}/files/{id}"
        described = {"filename": file.name, "content_type": file.media_type}
        return {"id": id, "size": len(file.content), "url": url, "proxy_url": url, **described}

    async def _download(self, request):
        return web.Response(body=self._files[request.match_info["id"]])
