"""The runner for any agent that speaks ACP. Importing this loads no SDK."""

import importlib
import sys
from collections.abc import AsyncGenerator
from pathlib import Path

from core.ports.runner import Agent, Run, RunEvent, RunnerError
from runners.acp.launch import Launch, launch_of
from runners.attachments import Attachments
from runners.guard import Guard
from runners.native.base import NativeRunner


class AcpRunner(NativeRunner):
    name = "The ACP agent"
    keys = ()  # each agent's entry names its own

    async def describe(self, agent: Agent) -> str:
        """Start the agent, and say what it can do. Raises `RunnerError`."""
        try:
            await self._loaded()
            from runners.acp import trial

            try:
                return await trial.describe(agent, self._launch(agent))
            except RunnerError as error:
                if not error.retryable:
                    raise
            # Two OpenCode processes that create their database at once collide, so try once more.
            return await trial.describe(agent, self._launch(agent))
        except Exception as error:
            raise self._as_failure(error) from None

    def _load(self) -> Path:
        importlib.import_module("runners.acp.turn")
        return Path(sys.executable)  # each agent has a program of its own

    async def _require_login(self, program: Path, agent: Agent) -> None:
        """Check only that the agent can be launched.

        Checking the login would take a session, and the agent would keep one more of those after
        every start.
        """
        self._launch(agent)

    def _run_turn(
        self, program: Path, run: Run, guard: Guard, attachments: Attachments, session: str | None
    ) -> AsyncGenerator[RunEvent, None]:
        from runners.acp.turn import Turn

        return Turn(run, guard, attachments).run_turn(self._launch(run.agent), session)

    def _launch(self, agent: Agent) -> Launch:
        return launch_of(agent, self._environment, self._with_secrets)
