"""An agent's servers, rules and worktrees, from the command line."""

import signal

import psutil

from tests.support.model import ScriptedModel, call
from tests.support.waiting import until
from tests.tools.conftest import TRACKER

TOKEN = "token-of-the-tracker"
AGENTS = f"""
[agents.ops]
model = "openai-chat:scripted"

[agents.ops.mcp.tracker]
{TRACKER}
allow = ["ticket", "tickets"]

[agents.ops.mcp.wiki]
command = "sh"
args = ["-c", "echo $WIKI_TOKEN has expired >&2"]
env = {{ WIKI_TOKEN = "${{WIKI_TOKEN}}" }}

[agents.ops.mcp.stubborn]
command = "sh"
args = ["-c", "test -e hang && echo $$ > stubborn && exec sleep 600"]
"""


async def test_doctor_tries_each_server_and_none_outlives_a_killed_service(terminal):
    terminal.home.mkdir(exist_ok=True)
    (terminal.home / "agents.toml").write_text(AGENTS)
    (terminal.folder / "AGENTS.md").write_text("Be brief.")
    async with ScriptedModel() as model:
        model.queue(call("schedule_check_in", delay_seconds=60))
        terminal.env |= model.env("openai") | {"WIKI_TOKEN": TOKEN}
        doctor = await terminal.run("doctor")
    assert doctor.code == 1
    for words in (
        "✓ Agent ops: the MCP server tracker offers 8 tools, 1 of them without approval",
        "✗ Agent ops: the MCP server tracker has no tool 'tickets'",
        "✗ Agent ops: the MCP server wiki is down: it stopped unexpectedly: [secret] has expired",
        "✓ Agent ops: follows AGENTS.md",
    ):
        assert words in doctor.out

    (terminal.folder / "hang").touch()
    serve = await terminal.serve()
    await serve.expect(r"The MCP server wiki is down: .*\[secret\] has expired")
    noted = terminal.folder / "stubborn"
    pid = int(await until(lambda: noted.exists() and noted.read_text()))
    await serve.end(signal.SIGKILL)
    await until(lambda: not psutil.pid_exists(pid))
