"""One turn of Codex. Its requests are served in the order that they come, one at a time."""

import json
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import suppress

from core.ports.runner import (
    Replied,
    Run,
    RunEvent,
    RunnerError,
    SessionOpened,
    TextDelta,
    ThinkingDelta,
    TokensUsed,
    ToolFinished,
    ToolResult,
)
from runners.attachments import Attachments, Content
from runners.codex.items import changed_paths, finished, shown_command, shown_edit, started
from runners.codex.launch import NAME
from runners.codex.server import AppServer, Declined
from runners.codex.threads import open_thread
from runners.failures import model_failure
from runners.file_tools import file_tools
from runners.guard import Guard
from runners.native.opening import opening
from runners.native.process import Json
from runners.tool_calls import NO_OUTPUT, call_tool

_STATUSES = {
    "unauthorized": 401,
    "usageLimitExceeded": 402,
    "modelNotFound": 404,
    "rateLimitExceeded": 429,
    **dict.fromkeys(("badRequest", "cyberPolicy"), 400),
}


class Turn:
    def __init__(
        self, server: AppServer, run: Run, guard: Guard, attachments: Attachments, sign_in: str
    ) -> None:
        self._server, self._run, self._guard, self._sign_in = server, run, guard, sign_in
        self._attachments, self._tools = attachments, [*run.tools]
        if run.agent.has("read") or run.files:
            self._tools += file_tools(guard, run.secrets)
        self._thread = self._turn = self._model = ""
        self._running: dict[str, Json] = {}  # tool items, by id
        self._refusals: dict[str, str] = {}
        self._said: list[str] = []  # in this step, since its last tool began
        self._reply = ""  # what was said in the last step to end
        self._used_own_tool = False  # in this step
        self._too_late: list[Json] = []  # steering that missed the end of Codex's turn

    async def run_turn(self, session: str | None) -> AsyncGenerator[RunEvent, None]:
        resumed = bool(session)
        self._thread, session, self._model = await open_thread(
            self._server, self._run, self._tools, session
        )
        text, images = await opening(self._run, self._attachments, resumed=resumed)
        await self._begin([*map(_image, images), _text(text)])
        yield SessionOpened(session)
        while True:
            message = await self._server.next()
            method, params = message["method"], message.get("params") or {}
            if "id" in message:
                await self._serve(message)
            elif method == "turn/completed":
                if params["turn"]["status"] != "completed":
                    raise self._failure(params["turn"].get("error") or {})
                if not self._too_late:
                    break
                await self._begin(self._too_late)
            elif params.get("turnId") == self._turn:  # resuming repeats an earlier turn's usage
                for event in self._events(method, params):
                    yield event
                if method == "thread/tokenUsage/updated":
                    await self._end_step()
        for call_id in self._running:
            yield ToolFinished(call_id, ToolResult("Ended with the turn.", failed=True))
        await self._server.finish()
        yield Replied("\n\n".join(self._said) or self._reply)

    async def _begin(self, said: list[Json]) -> None:
        begun = await self._server.ask("turn/start", {"threadId": self._thread, "input": said})
        self._turn, self._too_late = begun["turn"]["id"], []

    async def _end_step(self) -> None:
        """After a command or an edit Codex does not wait for us: steering restarts its request."""
        if (self._used_own_tool or self._running) and not self._said:
            await self._steer(await self._run.take_steering())
        self._reply, self._said, self._used_own_tool = "\n\n".join(self._said), [], False

    def _events(self, method: str, params: Json) -> Iterator[RunEvent]:
        item = params.get("item", {})
        match method:
            case "item/agentMessage/delta":
                yield TextDelta(params["delta"])
            case "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta":
                yield ThinkingDelta(params["delta"])
            case "thread/tokenUsage/updated":
                usage = params["tokenUsage"]["last"]
                yield TokensUsed(
                    usage["inputTokens"],
                    usage["outputTokens"],
                    cached=usage["cachedInputTokens"],
                    cache_written=usage["cacheWriteInputTokens"],
                    model=self._model,
                )
            case "model/rerouted":
                self._model = params["toModel"]
            case "item/started" if event := started(item):
                self._running[item["id"]], self._said = item, []
                self._used_own_tool |= item["type"] != "dynamicToolCall"
                yield event
            case "item/completed" if item["type"] == "agentMessage":
                self._said.append(item["text"])
            case "item/completed" if self._running.pop(item["id"], None):
                yield finished(item, self._refusals.get(item["id"]))

    async def _serve(self, request: Json) -> None:
        params = request["params"]
        match request["method"]:
            case "item/tool/call":
                result = await call_tool(self._tools, params["tool"], params["arguments"])
                # Codex waits for the result, so what is said now joins its next request.
                await self._steer(await self._run.take_steering())
                text, images = await self._attachments.of_result(result)
                content = [{"type": "inputText", "text": text or NO_OUTPUT}]
                content += [{"type": "inputImage", "imageUrl": _url(image)} for image in images]
                answer = {"success": not result.failed, "contentItems": content}
                self._server.answer(request, answer)
            case "item/commandExecution/requestApproval":
                shown = shown_command(params, self._guard.workdir)
                await self._decide(request, await self._guard.approve_command(shown))
            case "item/fileChange/requestApproval":
                item = self._running[params["itemId"]]
                paths = [self._guard.locate(path) for path in changed_paths(item)]
                await self._decide(request, await self._guard.approve_edit(paths, shown_edit(item)))
            case _:
                self._server.turn_down(request)

    async def _decide(self, request: Json, refusal: str | None) -> None:
        if refusal is not None:
            self._refusals[request["params"]["itemId"]] = refusal
            await self._steer([f"Checkback did not allow that: {refusal}"])  # "decline" has no why
        self._server.answer(request, {"decision": "accept" if refusal is None else "decline"})

    async def _steer(self, texts: Sequence[str]) -> None:
        if said := [_text(text) for text in texts]:
            params = {"threadId": self._thread, "expectedTurnId": self._turn, "input": said}
            try:
                await self._server.ask("turn/steer", params)
            except Declined:
                self._too_late += said

    def _failure(self, error: Json) -> RunnerError:
        detail, kind = error.get("message") or "it was interrupted", error.get("codexErrorInfo")
        if isinstance(kind, dict):
            status = next(iter(kind.values())).get("httpStatusCode")
        else:
            status = _STATUSES.get(kind or "")
        with suppress(ValueError, LookupError, TypeError):  # a 400 comes as its bare body
            detail, status = json.loads(detail)["error"]["message"], status or 400
        who, full = f"{NAME}'s model", kind == "contextWindowExceeded"
        return model_failure(who, status, detail, sign_in=self._sign_in, context_full=full)


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _image(image: Content) -> Json:
    return {"type": "image", "url": _url(image)}


def _url(image: Content) -> str:
    return f"data:{image.media_type};base64,{image.base64}"
