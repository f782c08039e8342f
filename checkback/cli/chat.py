"""`checkback chat`."""

import asyncio
import sys
import time
from contextlib import aclosing
from typing import Annotated

import typer

from checkback.cli.keyboard import Keyboard
from checkback.cli.markdown import drawn
from checkback.cli.screen import DIM, RED, note, styled
from checkback.cli.signals import Signalled, unless_signalled
from checkback.cli.transcript import Transcript
from checkback.client import CHATS, Client, route
from checkback.client.here import local_zone
from checkback.discovery import Mode
from core.api.responses import (
    Conversations,
    ConversationView,
    Jobs,
    JobStory,
    Messages,
    Outcome,
    Overview,
    Sent,
    Snapshot,
    Zone,
)
from core.errors import NotFound, Refused
from core.tasks import until_first

_HISTORY = 20
_LOOK_EVERY = 0.1
_QUICK_JOB = 2.0  # a job that ends this soon is part of the reply
_WELCOME = "Type a message, or a button's number. /checkin help lists commands, and Ctrl-D leaves."


def chat(
    conversation: Annotated[
        str | None,
        typer.Option(
            "--conversation", "-c", metavar="ID", help="Continue this one, or the latest: last."
        ),
    ] = None,
) -> None:
    """Talk to the agent in this terminal. Type a button's number or label to press it.

    From a pipe, each line is a message, and it waits for the replies.
    """
    raise typer.Exit(asyncio.run(_chat(conversation)))


async def _chat(named: str | None) -> int:
    keyboard = Keyboard("› ")

    def tell(text: str) -> None:
        if keyboard.interactive:
            keyboard.show(styled(text, DIM))
        else:
            note(text)

    async with Client(Mode.SEND, tell) as client:
        session = _Session(client, keyboard, await _find(client, named))
        await _offer_zone(client)
        if keyboard.interactive:
            tell(_WELCOME)
        try:
            with keyboard:
                await unless_signalled(session.hold())
        except Signalled as signalled:
            return signalled.exit_code
        finally:
            await session.say_what_is_left()
    return int(session.refused and not keyboard.interactive)


async def _find(client: Client, named: str | None) -> str | None:
    if named is None:
        return None
    if named != "last":
        return (await client.get(ConversationView, route(CHATS, named))).id
    for latest in (await client.get(Conversations, CHATS, limit=1)).conversations:
        return latest.id
    raise NotFound("There is no conversation to continue yet.")


async def _offer_zone(client: Client) -> None:
    """Give the service this machine's zone if it has none, so that "at 5pm" is understood."""
    if (await client.get(Zone, "/api/zone")).zone is None and (zone := local_zone()):
        await client.put(Zone, "/api/zone", zone=zone)


class _Session:
    def __init__(self, client: Client, keyboard: Keyboard, conversation_id: str | None) -> None:
        self.refused = False
        self._client = client
        self._keyboard = keyboard
        self._transcript = Transcript(keyboard.show, live=keyboard.interactive)
        self._id = conversation_id or ""  # a new one is made by its first message
        self._exists = asyncio.Event()
        self._seq = 0

    async def hold(self) -> None:
        if self._id:
            await self._catch_up(_HISTORY)
            self._exists.set()
        await until_first(self._follow(), self._take_input())

    async def say_what_is_left(self) -> None:
        address = await self._client.discovery.find()
        if not (self._id and address):
            return
        note(f"To continue: checkback chat --conversation {self._id}")
        if not address.lasting:
            waits = await self._client.get(Overview, "/api/waits")
            if any(place.id == self._id for place in waits.conversations):
                note("What is waited on here is kept, and goes on with: checkback serve")

    async def _follow(self) -> None:
        await self._exists.wait()
        async with aclosing(self._client.events(self._id, self._seq)) as events:
            async for event in events:
                if event.type == "chat.conversation.deleted":
                    raise NotFound("This conversation has been deleted.")
                if event.type == "reload":
                    await self._catch_up()
                elif event.seq > self._seq:
                    self._transcript.take(event)

    async def _take_input(self) -> None:
        while (text := await self._next_message()) not in (None, "/quit", "/exit"):
            if not text:
                continue
            try:
                await self._say(text)
            except Refused as refusal:
                self.refused = True
                self._keyboard.show(styled(str(refusal), RED))
            if self._keyboard.has_more and self._id:  # a script's next line answers this reply
                await self._wait_for_replies()
        if self._id and not self._keyboard.interactive:
            await self._wait_for_replies()
            await self._wait_for_quick_jobs()

    async def _next_message(self) -> str | None:
        """A space and a backslash at the end of a line carry the message on to the next."""
        lines: list[str] = []
        while (line := await self._keyboard.line()) is not None:
            if not line.endswith(" \\"):
                return "\n".join([*lines, line]).strip()
            lines.append(line.removesuffix(" \\"))
        return None

    async def _say(self, text: str) -> None:
        client = self._client
        if action := self._transcript.action_for(text):
            if answer := (await client.post(Outcome, "/api/chat/buttons", action=action)).message:
                self._keyboard.show(drawn(answer, sys.stdout))
            return
        if not self._id:
            self._id = (await client.locate(None)).conversation_id
            await self._catch_up()
            self._exists.set()
        self._transcript.typed(text)
        await client.post(Sent, self._path("/messages"), text=text)

    async def _wait_for_replies(self) -> None:
        """Wait until the agent has nothing more to say, or needs an answer."""
        while True:
            now = await self._client.get(Snapshot, self._path("/turn"))
            if now.asks or not (now.turn or any(not queued.held for queued in now.queue)):
                return await self._catch_up()
            await asyncio.sleep(_LOOK_EVERY)

    async def _wait_for_quick_jobs(self) -> None:
        deadline = time.monotonic() + _QUICK_JOB
        for job in (await self._client.get(Jobs, self._path("/jobs"))).jobs[:_HISTORY]:
            path = route("/api/jobs", job.id, "/story")
            while not (await self._client.get(JobStory, path)).told:
                if time.monotonic() > deadline:
                    break
                await asyncio.sleep(_LOOK_EVERY)
        await self._wait_for_replies()

    async def _catch_up(self, most: int = 1000) -> None:
        """Show the latest messages. The transcript skips those that events have already brought."""
        page = await self._client.get(Messages, self._path("/messages"), limit=most)
        self._seq = max(self._seq, page.seq)
        for message in page.messages:
            self._transcript.message(message)

    def _path(self, rest: str) -> str:
        return route(CHATS, self._id, rest)
