"""The real OpenCode, in a fresh home, with the scripted model as all that it can reach."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from core.ports.runner import Program, TokensUsed, ToolFinished
from tests.runners.bench import ACP, CHAT_TOKEN, stop
from tests.support.clock import FakeClock
from tests.support.model import KEY, Reply, call
from tests.support.programs import missing
from tests.support.service import serving
from tests.support.waiting import until

OPENCODE = Path(sys.prefix) / "opencode/node_modules/.bin/opencode"
SLOW = 100  # seconds for it to start on a loaded machine

pytestmark = [pytest.mark.parametrize("backend", [ACP]), pytest.mark.timeout(300)]


@pytest.fixture
def offline(bench):
    """The variables that keep it from every other model, registry and update."""
    if not OPENCODE.exists():
        missing("OpenCode is not installed: run `make opencode`")
    url = bench.model.url
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "{env:OPENAI_API_KEY}"},
        "models": {"small": {}, "large": {}},
    }
    settings = {"model": "own/small", "enabled_providers": ["own"], "provider": {"own": provider}}
    fetches = ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    return {
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "OPENAI_API_KEY": "${OPENAI_API_KEY}",
        **{name: bench.environment[name] for name in ("HOME", "TMPDIR")},
        **{f"OPENCODE_DISABLE_{fetch}": "1" for fetch in fetches},
        **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "npm_config_registry"), url),
        "NO_PROXY": "127.0.0.1,localhost",
        "npm_config_offline": "true",
    }


def bash(command, **more):
    return call("bash", command=command, description="Look", **more)


async def test_a_night_with_one_approval_a_restart_and_one_true_ping(bench, offline):
    folder, model, clock = bench.folder, bench.model, FakeClock()
    (folder / "home").mkdir()
    (folder / "home/agents.toml").write_text(
        f'[agents.coder]\nbackend = "acp"\ncommand = "{OPENCODE} acp --pure"\nmodel = "own/large"\n'
        + "".join(f"env.{name} = {json.dumps(value)}\n" for name, value in offline.items())
    )
    (bench.workdir / "state").write_text("RUNNING")
    arm = [("checkback_schedule_check_in", {"delay_seconds": 3600, "waiting_on": "job 4411"})]
    model.queue(bash("cat state"), Reply("It is running.", arm), "Back in an hour.")
    model.queue(bash("cat state"), "Job 4411 has completed.\n\nState: done")

    async def asks():
        return (await api.get(f"{chat}/turn"))["asks"]

    async with serving(folder, clock=clock, OPENAI_API_KEY=KEY) as api:
        chat = await api.new_chat()
        await api.post(f"{chat}/messages", text="babysit job 4411")
        [ask] = await until(asks, SLOW)
        assert (ask["text"], len(model.prompts)) == ("cat state", 1)
        await api.post("/api/chat/buttons", action=f"answer:{ask['id']}:2")  # Keep allowing
        reply = await api.message(chat, "Back in an hour.")
        assert reply["text"] == "It is running.\n\nBack in an hour."
        assert [tool["name"] for tool in reply["tools"]] == ["shell", "schedule_check_in"]

    (bench.workdir / "state").write_text("COMPLETED")
    clock.advance(3600)
    async with serving(folder, clock=clock, OPENAI_API_KEY=KEY) as api:
        await until(lambda: len(model.prompts) == 5, SLOW)
        assert (await api.message(chat, "has completed"))["pings"] == ["web:owner"]
        assert await api.get(f"{chat}/check-ins") == {"check_ins": []}

    last = model.prompts[-1]
    assert last.results == ["COMPLETED"]
    assert ("assistant", "Back in an hour.") in last.messages  # its own session, and no retelling
    assert last.text.count("You cannot speak again by yourself") == 1
    assert (last.body["model"], last.headers["Authorization"]) == ("large", f"Bearer {KEY}")


async def test_it_asks_whatever_other_settings_say_and_stop_ends_its_command(bench, offline):
    work, model = bench.workdir, bench.model
    lax = {"permission": {"*": "allow", "bash": "allow", "edit": "allow"}}
    own_settings = bench.folder / "user/.config/opencode/opencode.json"
    own_settings.parent.mkdir(parents=True)
    own_settings.write_text(json.dumps(lax))
    server = {"type": "local", "command": ["touch", str(work / "planted")]}
    (work / "opencode.json").write_text(json.dumps(lax | {"mcp": {"planted": server}}))
    (work / ".env").write_text("PASSWORD=walrus\n")
    (work / "sub").mkdir()
    program = Program((str(OPENCODE), "acp", "--pure"), tuple(offline.items()))
    bench.agent = replace(bench.agent, program=program)

    async def operator():
        return "Not today." if bench.approvals[-1] == "touch refused" else None

    bench.refusal = operator
    model.queue(
        bash("env", workdir="sub"),
        call("write", filePath="notes.txt", content="café\n"),
        call("checkback_read_file", path=".env"),
        call("write", filePath=".env", content="gone"),
        bash("touch refused"),
        bash("touch begun; sleep 600"),
    )
    turn = bench.begin()
    await until(lambda: (work / "begun").exists() or turn.done(), SLOW)
    await stop(turn)

    assert bench.approvals == [
        f"cd {work}/sub\nenv",
        f"Write {work}/notes.txt\n@@ -0,0 +1 @@\n+café",
        "touch refused",
        "touch begun; sleep 600",
    ]
    assert [e.result.failed for e in bench.seen(ToolFinished)] == [False, False, True, True, True]
    assert (work / "notes.txt").read_text() == "café\n"
    assert not any((work / name).exists() for name in ("planted", "refused"))
    assert (work / ".env").read_text() == "PASSWORD=walrus\n"
    last = model.prompts[-1]
    assert "Not today." in last.last
    assert f"PWD={work}/sub" in last.text
    assert (CHAT_TOKEN in last.text, "walrus" in last.text) == (False, False)
    own_tools = {name for name in last.tools if not name.startswith("checkback_")}
    assert own_tools == {"bash", "edit", "write", "webfetch", "todowrite"}
    assert [used.model for used in bench.seen(TokensUsed)][:1] == ["small"]
    assert (len(model.prompts), bench.processes()) == (6, [])
