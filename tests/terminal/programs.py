"""The real Claude Code and Codex in tmux, offline, with settings of the test's own."""

import asyncio
import json
import os
import shlex
import tempfile
from collections import deque
from contextlib import suppress
from pathlib import Path

import claude_agent_sdk
import codex_cli_bin
import psutil

from tests.support.model import KEY, Reply
from tests.support.waiting import until


class Script:
    """Replies for the agent's own requests. A terminal also asks for titles and suggestions."""

    def __init__(self, model):
        self.prompts = []
        self._replies = deque()
        model.otherwise = self._answer

    def will(self, *replies):
        self._replies.extend(replies)

    def _answer(self, prompt):
        if not prompt.tool("schedule_check_in"):
            return "A title"
        self.prompts.append(prompt)
        reply = self._replies.popleft() if self._replies else Reply("No reply is left.", status=400)
        return reply(prompt) if callable(reply) else reply


class Program:
    def __init__(self, folder, model, env):
        self.project = folder / "my project"
        self.settings = folder / "settings"
        for made in (self.project, self.settings):
            made.mkdir()
        self._sockets = tempfile.TemporaryDirectory()  # a socket's path must be short
        self.env = {
            **env,
            **{k: v for k, v in os.environ.items() if k == "LD_LIBRARY_PATH"},
            **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR"), self._sockets.name),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            # Whatever it would fetch from elsewhere ends at our own server.
            "ALL_PROXY": model.url,
            "NO_PROXY": "127.0.0.1",
            **self._prepare(model),
        }

    async def open(self, *arguments):
        command = shlex.join(["exec", *map(str, [*self.command, *arguments])])
        await self._tmux("new-session", "-d", "-x", "200", "-y", "100", "-c", self.project, command)
        pid = await self._tmux("display-message", "-p", "#{pane_pid}")
        self.process = psutil.Process(int(pid))

    async def type(self, text):
        await self._tmux("send-keys", "-l", text)
        await self.expect(text)
        await asyncio.sleep(0.3)  # or Codex takes the Enter as a part of a paste
        await self.press("Enter")

    async def press(self, key):
        await self._tmux("send-keys", key)

    async def screen(self):
        return await self._tmux("capture-pane", "-p", "-J", "-S", "-200")

    async def expect(self, text):
        async def is_shown():
            await asyncio.sleep(0.1)
            return text in await self.screen()

        try:
            await until(is_shown, within=60)
        except TimeoutError:
            raise AssertionError(f"no {text!r} in:\n{(await self.screen()).strip()}") from None

    async def close(self):
        """As closing its window does."""
        await self._tmux("kill-server")
        await until(self._has_ended)

    async def clean_up(self):
        ours = []
        with suppress(AttributeError, psutil.Error):
            ours = [self.process, *self.process.children(recursive=True)]
        await self._tmux("kill-server")
        for process in ours:
            with suppress(psutil.Error):
                process.kill()
        self._sockets.cleanup()

    def _has_ended(self):
        with suppress(psutil.Error):
            return self.process.status() == psutil.STATUS_ZOMBIE
        return True

    async def _tmux(self, *words):
        tmux = await asyncio.create_subprocess_exec(
            *("tmux", "-u", "-f", os.devnull, "-S", f"{self._sockets.name}/tmux", *words),
            env=self.env | {"HTTPS_PROXY": self.env["ALL_PROXY"]},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
        )
        return (await tmux.communicate())[0].decode()


class ClaudeCode(Program):
    name = "claude-code"
    records = "projects/*/*.jsonl"
    command = (
        Path(claude_agent_sdk.__file__).parent / "_bundled/claude",
        "--permission-mode=default",
    )

    async def open(self, *arguments):
        def connections():
            logs = Path(self.env["HOME"]).glob("*/claude-cli-nodejs/*/mcp-logs-checkback/*")
            return sum(log.read_text().count("Connection established") for log in logs)

        earlier = connections()
        await super().open(*arguments)
        await until(lambda: connections() > earlier, within=60)  # it would answer without our tools
        await self.expect("❯")

    def _prepare(self, model):
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        (self.settings / ".claude.json").write_text(json.dumps(state))
        return {
            **model.env("anthropic"),
            "CLAUDE_CONFIG_DIR": str(self.settings),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",
            "ENABLE_TOOL_SEARCH": "true",
        }


class Codex(Program):
    name = "codex"
    records = "sessions/*/*/*/*.jsonl"
    command = (
        codex_cli_bin.bundled_codex_path(),
        "--no-daemon",
        "--no-alt-screen",
        "--config=mcp_servers.checkback.required=true",
    )
    is_trusted = False

    async def open(self, *arguments):
        await super().open(*arguments)
        if not self.is_trusted:
            await self.expect("enter confirm")
            await self._press_while("› 1. Review hooks", "2")
            await self._press_while("› 2. Trust all", "Enter")
            self.is_trusted = True
        await self.expect("scripted")

    async def _press_while(self, shown, key):
        """Codex drops the keys that come just as a dialog opens."""
        async with asyncio.timeout(60):
            while shown in await self.screen():
                await self.press(key)
                await asyncio.sleep(0.3)

    def _prepare(self, model):
        (self.settings / "config.toml").write_text(f"""\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = {{ plugins = false, remote_plugin = false, apps = false }}

[model_providers.scripted]
name = "scripted"
base_url = "{model.url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"

[projects.{json.dumps(str(self.project))}]
trust_level = "trusted"
""")
        return {**model.env("openai"), "CODEX_HOME": str(self.settings)}
