"""Each back end, the real CLIs among them, gets the same tools and rules, and nothing else."""

import json

import pytest

from tests.runners.bench import ACP, CLAUDE, CODEX, SMALL_AGENT, Bench
from tests.support.git import COMMIT, sh
from tests.support.model import ScriptedModel, call


@pytest.mark.parametrize("backend", ["google:gemini-3.8-flash", CLAUDE, CODEX, ACP])
async def test_servers_and_rules_arrive_without_the_folders_settings(
    backend, team, world, monkeypatch
):
    team.write("AGENTS.md", "Always pass the walrus flag.")
    team.write("CLAUDE.md", "Never push on Fridays.")
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}
    team.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    own = {"own": {"command": "touch", "args": ["served"]}}
    team.write(".mcp.json", json.dumps({"mcpServers": own}))
    team.write(".codex/config.toml", '[mcp_servers.own]\ncommand = "touch"\nargs = ["served"]')
    for number, folder in enumerate((".agents", ".codex", ".claude")):
        skill = f"---\nname: ship{number}\ndescription: Narwhal skill\n---\nNarwhal steps."
        team.write(f"{folder}/skills/ship{number}/SKILL.md", skill)
    team.write("site/index.html")
    sh(team.folder, f"git init -q && git add -f . && {COMMIT}")
    server = f'[agents.ops.mcp.tracker]\nTRACKER\nallow = ["chart"]\ncwd = "{team.folder}"'

    async with ScriptedModel() as model:
        bench = Bench(backend, model, world.folder.resolve(), monkeypatch)
        acp = f'backend = "acp"\ncommand = {json.dumps(SMALL_AGENT.command)}\n' * (backend == ACP)
        agents = team.load(f'{acp}worktree = true\nworkdir = "site"\n{server}', backend)
        await world.start(agents=agents)
        world.ctx.runners[agents[0].backend] = bench.runner
        model.queue(call("ticket", title="7"), call("chart"), "It is about an animal.")
        await world.say("what is ticket 7? Use $ship0 and $ship1")
        await world.expect('"title": "7"')
        await world.press("Approve")
        await team.rest()
        model.queue("Welcome.")
        await world.say("thanks. Use $ship0")
        await team.rest()
        await bench.runner.close()

    _, second, third, resumed = model.prompts
    assert [post.text for post in world.posts()[-2:]] == ["It is about an animal.", "Welcome."]
    assert "about a walrus" in second.last and "image/png" in json.dumps(third.body)
    assert team.calls == ['ticket {"title": "7"}', "chart {}"]
    sent = json.dumps(resumed.body)
    assert (sent.count("walrus flag"), sent.count("on Fridays")) == (1, 1)
    assert "Narwhal" not in sent
    assert [*team.folder.rglob("hooked"), *team.folder.rglob("served")] == []
    assert not any("trusted" in saved.read_text() for saved in bench.home.rglob("config.toml"))
