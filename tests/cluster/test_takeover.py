"""Two real `checkback serve` processes: one is frozen, the other killed, the first told to end.

It is one story, since a process is slow to start. With `-s` it prints how long each takeover took.
"""

import asyncio
import signal
import time
from contextlib import AsyncExitStack

import psycopg
import pytest

from core.runtime.engine import STANDING_BY
from storage.postgres import lock_key
from tests.support.chat import stand_in
from tests.support.model import Reply, ScriptedModel
from tests.support.postgres import ask
from tests.support.service import CHATS, ServeProcess
from tests.support.waiting import until


class Cluster:
    def __init__(self, url, chat, model, ada, room):
        self.url, self.chat, self.model, self.ada, self.room = url, chat, model, ada, room

    async def begin_turn(self, name):
        """Its first try hangs until the returned event is set. A second try answers at once."""
        hold, asked = asyncio.Event(), len(self.model.prompts)
        self.model.queue(Reply(f"{name}: first try.", hold=hold), f"{name}: second try.")
        await self.chat.say(self.room, self.ada, "hello")
        await until(lambda: self.model.prompts[asked:])
        return hold

    async def freeze_in_a_transaction(self, node):
        """At the worst moment: with a conversation's lock, and that of all events."""
        [(conversation,)] = ask(self.url, "SELECT id FROM conversation")
        blocked = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
        with psycopg.connect(self.url) as holder:
            holder.execute(f"SELECT pg_advisory_xact_lock({lock_key(repr('events'))})")
            request = node.api.request("PATCH", f"{CHATS}/{conversation}", json={"title": "New"})
            answer = asyncio.create_task(request)
            await until(lambda: ask(self.url, blocked))
            node.process.send_signal(signal.SIGSTOP)
        return answer

    async def expect_takeover(self, name):
        began = time.monotonic()

        async def seen(words):
            await self.chat.expect(containing=words)
            return time.monotonic() - began

        await self.chat.say(self.room, self.ada, f"remind me in 2 hours to ask about {name}")
        heard, answered = await asyncio.gather(seen(f"about {name}"), seen(f"{name}: second try."))
        print(f"\n{name}: a new message answered in {heard:.1f} s, the turn in {answered:.1f} s")


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def cluster(stack, database_url):
    chat = await stack.enter_async_context(stand_in("telegram"))
    model = await stack.enter_async_context(ScriptedModel())
    ada = chat.person("Ada")
    return Cluster(database_url, chat, model, ada, await chat.direct(ada))


@pytest.fixture
def start_node(stack, cluster, tmp_path):
    settings = {
        "CHECKBACK_DATABASE_URL": cluster.url,
        "CHECKBACK_OPERATORS": f"telegram:{cluster.ada.id}",
        **cluster.chat.env(""),
    }
    return lambda name: stack.enter_async_context(
        ServeProcess(tmp_path / name, cluster.model, **settings)
    )


async def stands_by(node):
    [bridge] = (await node.api.get("/api/status"))["bridges"]
    return bridge["connected"] and bridge["detail"] == STANDING_BY


async def events_until(socket, text):
    events = []
    while not events or events[-1]["payload"].get("text") != text:
        events.append(await socket.receive_json(timeout=30))
    return [(event["seq"],) for event in events]


@pytest.mark.timeout(240)
async def test_frozen_or_killed_node_is_taken_over_and_does_no_harm_on_waking(cluster, start_node):
    chat, first = cluster.chat, await start_node("first")
    thinking = await cluster.begin_turn("SIGSTOP")
    second = await start_node("second")
    await until(lambda: stands_by(second))
    socket = await second.api.http.ws_connect("/ws/events?after=0")

    request = await cluster.freeze_in_a_transaction(first)
    await cluster.expect_takeover("SIGSTOP")
    seen = await events_until(socket, "SIGSTOP: second try.")
    assert seen == ask(cluster.url, "SELECT seq FROM event ORDER BY seq LIMIT %s", len(seen))

    await cluster.begin_turn("SIGKILL")
    await until(lambda: not chat.pending)  # the poll that confirms the message is a long one
    polls = len(chat.calls["getUpdates"])
    thinking.set()
    first.process.send_signal(signal.SIGCONT)
    await request
    await until(lambda: stands_by(first))
    assert len(chat.calls["getUpdates"]) == polls

    await second.kill()
    await cluster.expect_takeover("SIGKILL")
    await until(lambda: not chat.shown(containing="Working…"))  # progress, which quotes each try
    assert not chat.shown(containing="first try")
    for words in ("second try", "ask about"):
        assert len(chat.shown(containing=words)) == 2

    assert await first.kill(signal.SIGTERM) == 0
    assert (ask(cluster.url, "SELECT FROM node"), chat.violations) == ([], [])
