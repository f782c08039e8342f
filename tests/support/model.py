"""A model on loopback that gives the replies queued for it, to the real SDKs and CLIs.

async with ScriptedModel() as model:
    model.queue(call("start_job", command="make"), "Started.")
    ...  # run something with model.env("anthropic") in its environment
    assert "make" in model.prompts[1].text
"""

import asyncio
import json
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web

from tests.support import model_wire

KEY = "key-of-the-scripted-model"

_APIS = {
    "/v1/messages": "anthropic",
    "/v1/responses": "responses",
    "/v1/chat/completions": "chat",
    ":streamGenerateContent": "gemini",
}


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # of (the tool's plain name, its arguments)
    thinking: str = ""
    status: int = 200  # any other is an API error, with `text` as its message
    body: object = None  # the error's whole body, in place of the usual one
    cut: bool = False  # the stream ends cleanly, but without its last two events
    hold: asyncio.Event | None = None  # the stream stays unfinished until this is set


def call(name, /, **arguments):
    return Reply(calls=[(name, arguments)])


class ScriptedModel:
    def __init__(self):
        self.prompts = []  # of `model_wire.Prompt`
        self.abandoned = []  # those whose client hung up before the reply's end
        self.otherwise = Reply("The script has no reply left.", status=400)
        self._replies = deque()

    def queue(self, *replies):
        """Each is a `Reply`, its text, or a function from the prompt to either."""
        self._replies.extend(replies)

    def env(self, provider):
        """The variables that point "anthropic", "openai" or "google" at this server."""
        return {
            "anthropic": {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY},
            "openai": {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": KEY},
            "google": {"GOOGLE_GEMINI_BASE_URL": self.url, "GOOGLE_API_KEY": KEY},
        }[provider]

    async def __aenter__(self):
        app = web.Application(client_max_size=2**25)
        app.router.add_route("*", "/{path:.*}", self._answer)
        self._server = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1
        )
        await self._server.setup()
        await web.TCPSite(self._server, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._server.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._server.cleanup()

    async def _answer(self, request):
        api = next((api for path, api in _APIS.items() if request.path.endswith(path)), None)
        if api is None:
            raise web.HTTPNotFound
        if request.method != "POST":
            raise web.HTTPUpgradeRequired  # at this, Codex gives up its WebSocket for plain HTTP
        prompt = model_wire.read(api, await request.json(), dict(request.headers))
        self.prompts.append(prompt)
        reply = self._replies.popleft() if self._replies else self.otherwise
        reply = reply(prompt) if callable(reply) else reply
        reply = Reply(reply) if isinstance(reply, str) else reply
        if reply.status != 200:
            body = {"error": {"type": "error", "code": reply.status, "message": reply.text}}
            headers = {"Retry-After": "7"} if reply.status == 429 else {}
            return web.json_response(reply.body or body, status=reply.status, headers=headers)
        try:
            return await self._stream(request, prompt, reply)
        except (asyncio.CancelledError, ConnectionError):
            self.abandoned.append(prompt)
            raise asyncio.CancelledError from None

    async def _stream(self, request, prompt, reply):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        frames = [_frame(event) for event in model_wire.stream(prompt, reply)]
        *body, ending = frames[:-2] if reply.cut else frames
        await response.write(b"".join(body))
        if reply.hold:
            await reply.hold.wait()
        await response.write_eof(ending + (b"data: [DONE]\n\n" if prompt.api == "chat" else b""))
        return response


def _frame(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()
