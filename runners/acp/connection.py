"""Starting an agent, the `initialize` handshake, and what the agent's errors mean."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import cast

import acp
from acp import schema
from acp.client.connection import ClientSideConnection

from core.ports.runner import Agent, RunnerError
from runners.acp.launch import Launch
from runners.failures import model_failure, not_signed_in, one_line
from runners.native.process import Cli, Json, started

TIME_TO_START = 60

_NOT_SIGNED_IN = -32000
_BAD_REQUESTS = (-32700, -32600, -32601, -32602)
_SIGN_IN = (
    "Sign in with its own command, or give it a key in agents.toml, such as "
    'env = { OPENAI_API_KEY = "${OPENAI_API_KEY}" }.'
)


@dataclass(frozen=True, slots=True)
class Link:
    rpc: ClientSideConnection
    cli: Cli
    info: schema.Implementation | None
    can: schema.AgentCapabilities

    @property
    def sessions(self) -> schema.SessionCapabilities:
        return self.can.session_capabilities or schema.SessionCapabilities()

    @property
    def resumes(self) -> bool:
        return bool(self.sessions.resume or self.can.load_session)

    @property
    def takes_images(self) -> bool:
        return bool(self.can.prompt_capabilities and self.can.prompt_capabilities.image)


@asynccontextmanager
async def connected(
    agent: Agent,
    launch: Launch,
    client: object,
    on_result: Callable[[Json], None] = lambda _: None,
) -> AsyncIterator[Link]:
    """Run the agent until the block is left.

    `on_result` sees each result before the SDK drops the fields that it does not know.
    """
    async with started(agent.id, launch.command, agent.workdir, launch.environment) as cli:
        transport = _Transport(cli, on_result)
        try:
            async with acp.connect_to_agent(cast(acp.Client, client), transport) as rpc:
                yield await _greet(agent, rpc, cli)
        except acp.RequestError as error:
            raise failure(agent.id, error) from error
        except ConnectionError as error:
            raise transport.failure or error from None


def failure(name: str, error: acp.RequestError) -> RunnerError:
    data = error.data if isinstance(error.data, dict) else {"details": error.data}
    detail = ": ".join(str(part) for part in (error, data.get("details")) if part)
    if error.code == _NOT_SIGNED_IN and "auth" in detail.lower():  # the code has other uses too
        return not_signed_in(name, _SIGN_IN)
    if error.code in _BAD_REQUESTS:
        return RunnerError(f"{name} refused the request: {one_line(detail)}.", retryable=False)
    # The protocol has no place for the status that a model gave, so some agents make it the code.
    status = error.code if error.code in range(400, 600) else None
    return model_failure(name, status, detail, sign_in=_SIGN_IN)


async def _greet(agent: Agent, rpc: ClientSideConnection, cli: Cli) -> Link:
    wanted = schema.ClientSessionCapabilities(token_usage=schema.TokenUsageCapabilities())
    us = schema.Implementation(name="checkback", title="Checkback", version=version("checkback"))
    greeting = rpc.initialize(acp.PROTOCOL_VERSION, schema.ClientCapabilities(session=wanted), us)
    try:
        hello = await asyncio.wait_for(greeting, TIME_TO_START)
    except TimeoutError:
        raise RunnerError(
            f"{agent.id} did not answer within {TIME_TO_START} s. See that its `command` starts "
            "it in ACP mode, as `opencode acp` does.",
            retryable=True,
        ) from None
    if hello.protocol_version != acp.PROTOCOL_VERSION:
        raise RunnerError(
            f"{agent.id} speaks version {hello.protocol_version} of ACP, and Checkback speaks "
            f"version {acp.PROTOCOL_VERSION}.",
            retryable=False,
        )
    return Link(rpc, cli, hello.agent_info, hello.agent_capabilities or schema.AgentCapabilities())


class _Transport:
    """The SDK's transport over our process. One that the SDK started could outlive the service."""

    def __init__(self, cli: Cli, on_result: Callable[[Json], None]) -> None:
        self._cli, self._on_result = cli, on_result
        self.failure: RunnerError | None = None

    async def send(self, message: Json) -> None:
        self._cli.send(json.dumps(message) + "\n")

    async def receive(self) -> Json | None:
        while True:
            try:
                with suppress(ValueError):  # The agent may print a line that is not JSON.
                    message = await self._cli.receive()
                    if isinstance(message.get("result"), dict):
                        self._on_result(message["result"])
                    return message
            except RunnerError as error:
                self.failure = error
                return None

    async def close(self) -> None:
        """Whoever started the process ends it."""
