"""One back end, offline, with a scripted model and a stand-in for the engine around it."""

import asyncio
import os
import sys
from dataclasses import replace
from pathlib import Path

import psutil

from checkback.agents_file import backend_for
from core.ports.runner import Agent, Occasion, Program, Run, Tool, ToolResult
from runners.acp.runner import AcpRunner
from runners.api.runner import ApiRunner
from runners.claude.runner import ClaudeRunner
from runners.codex.runner import CodexRunner
from tests.support.model import call

# Each back end's model string, and the provider whose wire it speaks.
APIS = {
    "anthropic:claude-sonnet-5-5": "anthropic",
    "openai:gpt-6.1-sol": "openai",
    "openai-chat:local": "openai",
    "google:gemini-3.8-flash": "google",
}
CLAUDE, CODEX = "claude-native", "codex-native"
NATIVES = {CLAUDE: "anthropic", CODEX: "openai"}
ACP = "acp"
SMALL_AGENT = Program(
    (sys.executable, "-I", str(Path(__file__).parents[1] / "support/acp_agent.py"))
)

CHAT_TOKEN = "token-of-the-chat-service"
INSTRUCTIONS = "Keep your promises."
SCHEMA = {"type": "object", "properties": {"delay_seconds": {"type": "integer"}}}


class Bench:
    def __init__(self, backend, model, folder, monkeypatch):
        self.backend, self.model, self.folder = backend, model, folder
        self.workdir = folder / "work"
        self.home = self.workdir / "checkback (data)"  # inside, where a search would reach it
        for made in (self.home, folder / "user", folder / "tmp"):
            made.mkdir(parents=True)
        kind, name = backend_for(backend)
        self.agent = Agent("helper", kind, self.workdir, name)
        if backend == ACP:
            self.agent = Agent("helper", ACP, self.workdir, program=SMALL_AGENT)
        self.environment = {
            "PATH": os.defpath,
            "HOME": str(folder / "user"),
            **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR"), str(folder / "tmp")),
            **{k: v for k, v in os.environ.items() if k == "LD_LIBRARY_PATH"},
            # Whatever a CLI would fetch from elsewhere ends at our own server.
            "HTTPS_PROXY": model.url,
            "NO_PROXY": "127.0.0.1",
            "SLACK_BOT_TOKEN": CHAT_TOKEN,
            **model.env((APIS | NATIVES | {ACP: "openai"})[backend]),
        }
        if backend in APIS:
            for name, value in model.env(APIS[backend]).items():
                monkeypatch.setenv(name, value)
        self.restart()

        self.events = []  # of the latest turn
        self.calls = []  # the arguments that reached our tool
        self.steering = []
        self.approvals = []  # what the operator was shown
        self.refusal = None  # the operator's answer
        self.on_call = self._schedule

    def restart(self):
        if self.backend in APIS:
            self.runner = ApiRunner([self.home])
        else:
            runner = {CLAUDE: ClaudeRunner, CODEX: CodexRunner, ACP: AcpRunner}[self.backend]
            secrets = ["SLACK_BOT_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"]
            self.runner = runner(self.environment, secrets, [self.home], self.home / "state")

    def allow_only(self, *tools):
        self.agent = replace(self.agent, tools=frozenset(tools))

    async def play(self, prompt="Go on.", **changes):
        """Plays a turn, and gives its reply."""
        tool = Tool("schedule_check_in", "Look again later.", SCHEMA, self._call)
        occasion = Occasion("person", prompt, operator=True)
        run = Run(self.agent, INSTRUCTIONS, (), prompt, occasion, [tool], self._take, self._approve)
        self.events = []
        async for event in self.runner.run(replace(run, **changes)):
            self.events.append(event)
        return self.events[-1].text

    def begin(self, *arguments, **changes):
        return asyncio.create_task(self.play(*arguments, **changes))

    def seen(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def shell(self, command):
        if self.backend == CLAUDE:
            return call("Bash", command=command)
        return call("exec_command", cmd=command)

    def read(self, path):
        if self.backend == CLAUDE:
            return call("Read", file_path=str(path))
        return call("read_file", path=str(path))

    def search(self, text, path, **options):
        if self.backend == CLAUDE:
            return call("Grep", pattern=text, path=str(path), output_mode="content", **options)
        return call("search_files", text=text, path=str(path))

    def write(self, path, line):
        if self.backend == CLAUDE:
            return call("Write", file_path=str(path), content=f"{line}\n")
        return self.patch(f"*** Add File: {path}\n+{line}")

    def patch(self, body):
        return call("apply_patch", input=f"*** Begin Patch\n{body}\n*** End Patch")

    def processes(self):
        """Those still alive in the working folder."""
        everyone = psutil.process_iter(["cwd", "name"])
        return [process for process in everyone if process.info["cwd"] == str(self.workdir)]

    async def _call(self, arguments):
        self.calls.append(dict(arguments))
        return await self.on_call(arguments)

    async def _schedule(self, arguments):
        return ToolResult(f"Check-in {len(self.calls)} is set.")

    async def _take(self):
        taken, self.steering = self.steering, []
        return taken

    async def _approve(self, shown):
        self.approvals.append(shown)
        return await self.refusal() if callable(self.refusal) else self.refusal


async def stop(turn):
    turn.cancel()
    await asyncio.wait([turn])
    assert turn.cancelled()
