"""The runner for Claude Code. Importing this needs no extra."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path

from core.ports.runner import Agent, Run, RunEvent
from runners.attachments import IMAGES, Attachments
from runners.claude import launch
from runners.failures import not_signed_in
from runners.guard import Guard
from runners.native.base import NativeRunner
from runners.native.process import started


class ClaudeRunner(NativeRunner):
    name = launch.NAME
    extra = "claude"
    keys = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN")
    takes = (*IMAGES, "application/pdf")

    def _load(self) -> Path:
        import claude_agent_sdk

        import runners.claude.turn  # noqa: F401 (slow, so loaded here, in a thread)

        self._shell_setup.write_text(f"unset {' '.join(self.keys)}\n")
        return Path(claude_agent_sdk.__file__).parent / "_bundled" / "claude"

    async def _require_login(self, program: Path, agent: Agent) -> None:
        if self._key:
            return
        command = [str(program), "auth", "status", "--json"]
        async with started(self.name, command, agent.workdir, self._cli_environment) as cli:
            if not json.loads(await cli.output()).get("loggedIn"):
                raise not_signed_in(self.name, launch.sign_in(program))

    async def _run_turn(
        self, program: Path, run: Run, guard: Guard, attachments: Attachments, session: str | None
    ) -> AsyncGenerator[RunEvent, None]:
        from runners.claude.turn import Turn

        command = [str(program), *launch.arguments(run, guard, session)]
        sign_in = launch.sign_in(program)
        async with started(self.name, command, guard.workdir, self._cli_environment) as cli:
            turn = Turn(cli, run, guard, attachments, sign_in, resumed=bool(session))
            async with aclosing(turn.run_turn()) as events:
                async for event in events:
                    yield event

    @property
    def _shell_setup(self) -> Path:
        """Claude Code runs this before each command."""
        return self._state / "claude-shell.sh"

    @property
    def _cli_environment(self) -> dict[str, str]:
        environment = self._environment | launch.ENVIRONMENT
        environment.pop("CLAUDECODE", None)  # set if the service was started from Claude Code
        return environment | {"CLAUDE_ENV_FILE": str(self._shell_setup)}
