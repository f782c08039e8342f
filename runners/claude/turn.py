"""One turn of Claude Code, driven through its SDK.

The SDK calls back from tasks of its own. Each callback joins the CLI's messages in one inbox and
is served by the turn's own task, so that tools run one at a time and end when the turn does.
"""

import asyncio
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import claude_agent_sdk as sdk
from mcp import types as mcp
from mcp.server import Server

from core.ports.runner import Replied, Run, RunEvent, RunnerError, ToolResult
from runners.attachments import IMAGES, Attachments, Content
from runners.claude import launch
from runners.claude.permissions import refusal
from runners.claude.transcript import OURS, Transcript
from runners.claude.transport import CliTransport
from runners.failures import model_failure, not_signed_in
from runners.guard import Guard
from runners.native.base import SessionLost
from runners.native.opening import opening
from runners.native.process import Cli, Json
from runners.tool_calls import NO_OUTPUT, call_tool


@dataclass(slots=True)
class _Callback:
    work: Callable[[], Awaitable[Any]]
    call: sdk.ToolUseBlock | None  # announced before the work begins
    outcome: asyncio.Future[Any] = field(default_factory=asyncio.Future)


class Turn:
    def __init__(
        self,
        cli: Cli,
        run: Run,
        guard: Guard,
        attachments: Attachments,
        sign_in: str,
        *,
        resumed: bool,
    ) -> None:
        self._cli, self._run, self._guard, self._sign_in = cli, run, guard, sign_in
        self._attachments, self._resumed = attachments, resumed
        self._inbox: asyncio.Queue[sdk.Message | _Callback | Exception] = asyncio.Queue()
        self._transcript = Transcript()
        self._allowed_call_ids: set[str | None] = set()  # calls
        self._unread_message_ids: set[str | None] = (
            set()
        )  # steering that the CLI has yet to take in
        self._transport = CliTransport(cli)
        self._client = sdk.ClaudeSDKClient(self._options(), self._transport)

    async def run_turn(self) -> AsyncGenerator[RunEvent, None]:
        listener = asyncio.create_task(self._listen())
        try:
            while True:
                item = await self._inbox.get()
                if isinstance(item, _Callback):
                    if item.call:
                        yield self._transcript.start(item.call)
                    outcome = await item.work()
                    if not item.outcome.cancelled():
                        item.outcome.set_result(outcome)
                elif self._ends(item):
                    break
                elif not isinstance(item, Exception):
                    for event in self._transcript.read(item):
                        yield event
            await self._transport.end_input()
        finally:
            self._cli.stop()
            listener.cancel()
            await asyncio.wait([listener])
        yield Replied(self._transcript.reply)

    def _ends(self, item: sdk.Message | Exception) -> bool:
        """Whether this completes the turn. Raises if it fails the turn."""
        failure = None
        if isinstance(item, Exception):
            failure = self._transport.failure or item
        elif isinstance(item, sdk.ResultMessage) and item.is_error:
            failure = self._failure(item)
        elif isinstance(item, sdk.UserMessage):
            self._unread_message_ids.discard(item.uuid)
        if failure and self._resumed and not self._transcript.opened:
            raise SessionLost(failure)
        if failure:
            raise failure
        return isinstance(item, sdk.ResultMessage) and not self._unread_message_ids

    def _failure(self, result: sdk.ResultMessage) -> RunnerError:
        status = result.api_error_status or self._transcript.implied_status
        if status == 401 and not result.api_error_status:
            return not_signed_in(launch.NAME, self._sign_in)
        detail = result.result or "; ".join(result.errors or [result.subtype])
        return model_failure(f"{launch.NAME}'s model", status, detail, sign_in=self._sign_in)

    async def _listen(self) -> None:
        try:
            text, contents = await opening(self._run, self._attachments, resumed=self._resumed)
            async with self._client:
                await self._say([*map(_block, contents), {"type": "text", "text": text}])
                async for message in self._client.receive_messages():
                    self._inbox.put_nowait(message)
            raise EOFError("its output ended in the middle of the turn")
        except Exception as error:
            self._inbox.put_nowait(error)

    async def _say(self, content: str | list[Json], message_id: str | None = None) -> None:
        async def one() -> AsyncIterator[Json]:
            message = {"role": "user", "content": content}
            yield {"type": "user", "message": message, "uuid": message_id or str(uuid.uuid4())}

        await self._client.query(one())

    def _options(self) -> sdk.ClaudeAgentOptions:
        def hook(callback: sdk.HookCallback) -> list[sdk.HookMatcher]:
            return [sdk.HookMatcher(hooks=[callback], timeout=launch.TOOL_TIMEOUT)]

        server = Server(launch.SERVER, on_list_tools=self._list_tools, on_call_tool=self._call_tool)
        # Unlike `can_use_tool`, this hook also sees the commands that the CLI deems harmless.
        [before_tool] = hook(self._before_tool)
        before_tool.on_failure = "block"
        hooks: Any = {"PreToolUse": [before_tool], "PostToolBatch": hook(self._between_steps)}
        return sdk.ClaudeAgentOptions(
            mcp_servers={launch.SERVER: {"type": "sdk", "name": launch.SERVER, "instance": server}},
            hooks=hooks,
            can_use_tool=self._confirm,
            system_prompt={"type": "preset", "preset": "claude_code", "snapshot": False},
            verbatim_prompts=True,  # or "@file" in a chat message would send that file
        )

    async def _run_in_turn_task(
        self, work: Callable[[], Awaitable[Any]], call: sdk.ToolUseBlock | None = None
    ) -> Any:
        callback = _Callback(work, call)
        self._inbox.put_nowait(callback)
        return await callback.outcome

    async def _list_tools(self, *_: object) -> mcp.ListToolsResult:
        tools = [
            mcp.Tool(name=tool.name, description=tool.description, input_schema=dict(tool.schema))
            for tool in self._run.tools
        ]
        return mcp.ListToolsResult(tools=tools)

    async def _call_tool(self, _: object, call: mcp.CallToolRequestParams) -> mcp.CallToolResult:
        result: ToolResult = await self._run_in_turn_task(
            lambda: call_tool(self._run.tools, call.name, call.arguments or {})
        )
        text, contents = await self._attachments.of_result(result)
        blocks = [mcp.TextContent(text=text or NO_OUTPUT), *map(_result_block, contents)]
        return mcp.CallToolResult(content=blocks, is_error=result.failed)

    async def _before_tool(self, asked: Any, *_: object) -> sdk.HookJSONOutput:
        call = sdk.ToolUseBlock(asked["tool_use_id"], asked["tool_name"], asked["tool_input"])

        async def decide() -> str | None:
            ours = call.name.startswith(OURS)
            return None if ours else await refusal(self._guard, call.name, call.input)

        why = await self._run_in_turn_task(decide, call)
        if why is None:
            self._allowed_call_ids.add(call.id)
        return {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "allow" if why is None else "deny",
                "permissionDecisionReason": why or "",
            }
        }

    async def _confirm(
        self, _tool: str, _arguments: Json, context: sdk.ToolPermissionContext
    ) -> sdk.PermissionResult:
        """The CLI asks a second time about what it deems risky, such as an edit under .git."""
        if context.tool_use_id in self._allowed_call_ids:
            return sdk.PermissionResultAllow()
        return sdk.PermissionResultDeny(message="Checkback has not approved this.")

    async def _between_steps(self, *_: object) -> sdk.HookJSONOutput:
        """The CLI waits for this hook, so what is said now joins its next request."""
        if text := "\n\n".join(await self._run_in_turn_task(self._run.take_steering)):
            message_id = str(uuid.uuid4())
            self._unread_message_ids.add(message_id)
            await self._say(text, message_id)
        return {}


def _result_block(content: Content) -> mcp.ContentBlock:
    if content.media_type in IMAGES:
        return mcp.ImageContent(data=content.base64, mime_type=content.media_type)
    return mcp.TextContent(text="But a tool cannot show you a PDF. Ask for it to be sent again.")


def _block(content: Content) -> Json:
    source = {"type": "base64", "media_type": content.media_type, "data": content.base64}
    return {"type": "image" if content.media_type in IMAGES else "document", "source": source}
