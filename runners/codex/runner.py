"""The runner for Codex, through its app server. Importing this needs no extra."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from pathlib import Path

from core.ports.runner import Agent, Run, RunEvent
from runners.attachments import Attachments
from runners.codex import launch
from runners.codex.server import AppServer
from runners.codex.turn import Turn
from runners.failures import not_signed_in
from runners.guard import Guard
from runners.native.base import NativeRunner
from runners.native.process import started

_TIME_TO_START = 60


class CodexRunner(NativeRunner):
    name = launch.NAME
    extra = "codex"
    keys = ("CODEX_API_KEY", "OPENAI_API_KEY")

    def _load(self) -> Path:
        import codex_cli_bin

        self._home.mkdir(mode=0o700, exist_ok=True)
        theirs = self._environment.get("CODEX_HOME") or (
            Path(self._environment.get("HOME") or Path.home()) / ".codex"
        )
        login = self._home / "auth.json"
        if login.is_symlink():
            login.unlink()
        if not os.path.lexists(login):
            # A link, not a copy: renewing a login makes the other copies of it worthless.
            login.symlink_to(Path(theirs).absolute() / "auth.json")
        return Path(codex_cli_bin.bundled_codex_path())

    async def _require_login(self, program: Path, agent: Agent) -> None:
        async with self._signed_in(program, agent):
            return

    async def _run_turn(
        self, program: Path, run: Run, guard: Guard, attachments: Attachments, session: str | None
    ) -> AsyncGenerator[RunEvent, None]:
        async with self._signed_in(program, run.agent) as server:
            turn = Turn(server, run, guard, attachments, launch.sign_in(program))
            async with aclosing(turn.run_turn(session)) as events:
                async for event in events:
                    yield event

    @property
    def _home(self) -> Path:
        """Not the person's own, whose rules, hooks and MCP servers would get round approvals."""
        return self._state / "codex"

    @asynccontextmanager
    async def _signed_in(self, program: Path, agent: Agent) -> AsyncIterator[AppServer]:
        environment = self._environment | {"CODEX_HOME": str(self._home)}
        base_url = environment.get("OPENAI_BASE_URL")
        command = [str(program), *launch.arguments(agent, self._key, base_url)]
        async with AsyncExitStack() as stack:
            async with self._preparing:  # two servers that create their database at once collide
                cli = started(self.name, command, agent.workdir, environment)
                server = AppServer(await stack.enter_async_context(cli))
                await asyncio.wait_for(server.initialize(), _TIME_TO_START)
            if not (self._key or base_url or (await server.ask("account/read", {}))["account"]):
                raise not_signed_in(self.name, launch.sign_in(program))
            yield server
