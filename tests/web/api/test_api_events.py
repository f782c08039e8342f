"""The event log, on the socket and as Server-Sent Events."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager

import pytest
from sqlmodel import col, delete

from bridges.web import streams
from storage.tables import Event
from tests.support.clock import FakeClock
from tests.support.service import TOKEN, serving
from tests.support.waiting import until


async def emit(api, count, text=""):
    def work(tx):
        for number in range(count):
            tx.emit("test", {"number": number, "text": text}, 0)

    await api.service.engine.ctx.db.write(work)


@asynccontextmanager
async def raw_stream(api, query=""):
    """A socket that takes only what the test reads from it."""
    loop = asyncio.get_running_loop()
    with socket.socket() as client:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.setblocking(False)
        await loop.sock_connect(client, ("127.0.0.1", int(api.url.rpartition(":")[2])))
        headers = f"Host: x\r\nAuthorization: Bearer {TOKEN}\r\n\r\n"
        await loop.sock_sendall(client, f"GET /api/events{query} HTTP/1.1\r\n{headers}".encode())
        assert b"200" in await loop.sock_recv(client, 20)
        yield client


async def frame(response):
    lines = (await response.content.readuntil(b"\n\n")).decode().strip().split("\n")
    return dict(line.split(": ", 1) for line in lines)


async def test_the_socket_starts_from_now_or_resumes_with_no_gap(api, chat):
    await api.post(f"{chat}/posts", text="before")
    async with api.http.ws_connect("/ws/events") as live:
        await api.post(f"{chat}/posts", text="after")
        event = await live.receive_json()
    assert (event["type"], event["payload"]["text"]) == ("chat.message.created", "after")

    await emit(api, 450)
    async with api.http.ws_connect(f"/ws/events?after={event['seq']}") as resumed:
        await emit(api, 50)
        seen = [(await resumed.receive_json())["seq"] for _ in range(500)]
    assert seen == list(range(event["seq"] + 1, event["seq"] + 501))


async def test_server_sent_events_resume_filter_and_beat(tmp_path):
    clock = FakeClock()
    async with serving(tmp_path, clock=clock) as api:
        chat, other = await api.new_chat(), await api.new_chat()
        path = f"/api/events?conversation_id={chat.rpartition('/')[2]}"
        async with api.http.get(path) as response:
            last = (await frame(response))["id"]
        for there, text in ((other, "elsewhere"), (chat, "two\n\nparagraphs")):
            await api.post(f"{there}/posts", text=text)
        async with api.http.get(f"{path}&after=0", headers={"Last-Event-ID": last}) as response:
            await frame(response)
            assert (
                json.loads((await frame(response))["data"])["payload"]["text"]
                == "two\n\nparagraphs"
            )
            clock.advance(streams.HEARTBEAT)
            assert (await frame(response))["event"] == "heartbeat"
        assert (await api.request("GET", path, headers={"Last-Event-ID": "x"}))[0] == 400


@pytest.mark.parametrize("after", [2, 99])
async def test_a_client_outside_the_log_is_told_to_reload(api, after):
    await emit(api, 10)
    prune = delete(Event).where(col(Event.seq) <= 5)
    await api.service.engine.ctx.db.write(lambda tx: tx.session.exec(prune))
    async with api.http.ws_connect(f"/ws/events?after={after}") as lost:
        told = await lost.receive_json()
        assert (told["type"], told["seq"]) == ("reload", 10)
        await emit(api, 1)
        assert (await lost.receive_json())["seq"] == 11
    async with api.http.ws_connect("/ws/events?after=5") as just_in_time:
        assert (await just_in_time.receive_json())["seq"] == 6


async def test_half_an_emoji_does_not_break_the_stream(api):
    await emit(api, 1, "cut \ud83d")
    async with api.http.ws_connect("/ws/events?after=0") as live:
        assert (await live.receive_json())["payload"]["text"] == "cut \ud83d"


async def test_a_client_that_stops_reading_holds_up_nobody_and_is_dropped(tmp_path):
    clock = FakeClock()
    async with serving(tmp_path, clock=clock) as api:
        listeners = api.service.engine.ctx.db.signals._listeners["events"]
        async with raw_stream(api), api.http.ws_connect("/ws/events") as reading:
            await emit(api, 300, "x" * 40_000)
            for number in range(300):
                assert (await reading.receive_json())["payload"]["number"] == number
            following = len(listeners)

            def one_is_dropped():
                clock.advance(streams.SEND_TIMEOUT)
                return len(listeners) < following

            await until(one_is_dropped)
            await emit(api, 1, "still here")
            assert (await reading.receive_json())["payload"]["text"] == "still here"


async def test_a_client_that_reads_slowly_is_kept(tmp_path):
    clock, loop = FakeClock(), asyncio.get_running_loop()
    async with serving(tmp_path, clock=clock) as api:
        await emit(api, 200, "x" * 40_000)
        async with raw_stream(api, "?after=0") as slow:
            tail, taken = b"", 0
            while b'"number": 199' not in tail:
                await asyncio.sleep(0)
                chunk = await loop.sock_recv(slow, 2**16)
                assert chunk
                tail, taken = tail[-20:] + chunk, taken + len(chunk)
                if taken > 400_000:
                    taken = 0
                    clock.advance(streams.SEND_TIMEOUT)
