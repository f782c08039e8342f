"""Discord's gateway on loopback: sessions, intents, heartbeats and resuming."""

import asyncio
import uuid
from contextlib import suppress

from aiohttp import WSMsgType, web

MESSAGE_CONTENT = 1 << 15
DISPATCH, HEARTBEAT, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 6, 9, 10, 11


class Socket:
    def __init__(self, transport):
        self.transport = transport
        self.frames = asyncio.Queue()
        self.silent = False  # open, but nothing more comes out of it

    def send(self, op, data=None, **more):
        if not self.silent:
            self.frames.put_nowait({"op": op, "d": data, **more})


class Session:
    """Collects events whether or not it has a socket, so that it can be resumed."""

    def __init__(self):
        self.events = []
        self.socket = None

    def dispatch(self, name, data):
        self.events.append({"data": data, "t": name, "s": len(self.events) + 1})
        if self.socket:
            self.socket.send(DISPATCH, **self.events[-1])


class Gateway:
    def __init__(self, takes_token, opening_events):
        self.content_allowed = True  # the switch in the Developer Portal
        self.reachable = True
        self.sessions = {}
        self.sockets = set()
        self.identified = []  # the intents of each new session
        self._takes_token = takes_token
        self._opening_events = opening_events

    @property
    def listening(self):
        return any(session.socket for session in self.sessions.values())

    def dispatch(self, name, data):
        for session in self.sessions.values():
            session.dispatch(name, data)

    def cut(self):
        for socket in list(self.sockets):
            self._forget(socket)
            socket.transport.abort()

    def fall_silent(self):
        for socket in self.sockets:
            socket.silent = True

    async def serve(self, request):
        if not self.reachable:
            raise web.HTTPServiceUnavailable
        websocket = web.WebSocketResponse(timeout=1)
        await websocket.prepare(request)
        socket = Socket(request.transport)
        self.sockets.add(socket)
        writer = asyncio.create_task(self._write(websocket, socket))
        socket.send(HELLO, {"heartbeat_interval": 41250})
        try:
            while (frame := await websocket.receive()).type is WSMsgType.TEXT:
                if close_code := self._handle(socket, **frame.json()):
                    await websocket.close(code=close_code)
            if frame.type is WSMsgType.CLOSE and frame.data == 1000:
                self.sessions = {id: s for id, s in self.sessions.items() if s.socket is not socket}
        finally:
            self._forget(socket)
            writer.cancel()
        return websocket

    async def _write(self, websocket, socket):
        with suppress(ConnectionError):
            while True:
                await websocket.send_json(await socket.frames.get())

    def _forget(self, socket):
        self.sockets.discard(socket)
        for session in self.sessions.values():
            if session.socket is socket:
                session.socket = None

    def _handle(self, socket, op, d):
        """Returns a code if the socket is to be closed."""
        if op == HEARTBEAT:
            return socket.send(HEARTBEAT_ACK)
        if not self._takes_token(d["token"]):
            return 4004
        if op == RESUME:
            return self._resume(socket, self.sessions.get(d["session_id"]), d["seq"])
        if d["intents"] & MESSAGE_CONTENT and not self.content_allowed:
            return 4014
        self.identified.append(d["intents"])
        id = uuid.uuid4().hex
        session = self.sessions[id] = Session()
        session.socket = socket
        for name, data in self._opening_events(id):
            session.dispatch(name, data)
        return None

    def _resume(self, socket, session, seen):
        if not session:
            socket.send(INVALID_SESSION, False)
            return
        session.socket = socket
        for event in session.events[seen:]:
            socket.send(DISPATCH, **event)
        session.dispatch("RESUMED", {})
