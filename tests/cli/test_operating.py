import asyncio
import re
import signal
import subprocess
import sys

import aiohttp
import pytest

from tests.support.service import CHATS, TOKEN, Api


async def sign_in(link):
    root, _, code = link.partition("/#code=")
    asked = {"json": {"code": code, "name": "phone\x1b[2J"}, "headers": {"Origin": root}}
    async with aiohttp.request("POST", f"{root}/api/session", **asked) as response:
        return response.status


@pytest.mark.parametrize(
    ("module", "unneeded"),
    [
        ("checkback.cli", ["aiohttp", "pydantic", "rich", "typer"]),
        ("checkback.cli.waits", ["sqlalchemy", "rich", "mcp"]),
    ],
)
def test_a_command_imports_only_what_it_uses(module, unneeded):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-I", "-c", script], text=True).split()
    assert not set(unneeded) & set(loaded)


def test_an_idle_service_has_imported_nothing_that_it_may_never_need(tmp_path):
    unneeded = """
        acp alembic claude_agent_sdk cryptography ctypes discord googleapiclient httpx mcp PIL
        prometheus_client psutil psycopg pydantic_ai pywebpush rich slack_sdk snowballstemmer
        sqlalchemy.dialects.postgresql telegram typer runners.acp runners.api runners.claude
        runners.codex runners.probes.prober runners.ssh.remote
    """
    script = (
        "import sys; from checkback.cli import main; main(); print(*sys.modules, file=sys.stderr)"
    )
    with subprocess.Popen(
        [sys.executable, "-I", "-c", script, "serve"],
        cwd=tmp_path,
        env={"CHECKBACK_HOME": str(tmp_path), "CHECKBACK_PORT": "0"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as serve:
        assert any("Try next" in line for line in serve.stdout)
        serve.terminate()
        loaded = set(serve.communicate()[1].split())
    assert "core.runtime.engine" in loaded
    assert not set(unneeded.split()) & loaded


async def test_help_and_version_need_no_settings(terminal):
    version, usage = await asyncio.gather(
        *(
            terminal.run(flag, installed=True, CHECKBACK_PORT="x")
            for flag in ("--version", "--help")
        )
    )
    assert re.fullmatch(r"checkback \d+\.\d+\.\d+\n", version.out)
    assert {"serve", "run", "chat", "doctor", "mcp"} <= set(usage.out.split())


async def test_serve_says_how_to_get_in_and_is_found_from_anywhere(terminal, tmp_path):
    serve = await terminal.serve(CHECKBACK_API_TOKEN=TOKEN)
    assert "built-in" in serve.out
    assert await sign_in((await serve.expect(r"Sign in +(\S+)"))[1]) == 201
    api = Api(serve.url)
    async with api.http:
        chat = await api.new_chat()
        for text in ("water \x1b[31m[red]plants", "stretch", "sleep"):
            await api.post(f"{chat}/schedules", text=text, when="in 2 hours")
        reply = await api.post(f"{chat}/posts", text="The moon is cheese.")
        await api.post(f"{chat}/reports", message_id=reply["id"], reason="misleading", note="No.")

        second, listed, devices, reports, link = await asyncio.gather(
            terminal.run("serve"),
            terminal.run("list", cwd=tmp_path, CHECKBACK_PORT="1"),
            terminal.json("link", "--list"),
            terminal.run("reports"),
            terminal.run("link", "--qr"),
        )
        assert (second.code, f"already running at {serve.url}" in second.err) == (1, True)
        assert "water [red]plants" in listed.out
        assert all(words in reports.out for words in ("misleading", "moon is cheese", "No."))
        assert "█" in link.out
        assert await sign_in(link.out.split()[-1]) == 201

        first = re.search(r"(\S+) +reminder.*plants", listed.out)[1]
        cancelled, _ = await asyncio.gather(
            terminal.run("cancel", "no/such", first),
            terminal.run("link", "--revoke", devices["devices"][0]["id"]),
        )
        assert (cancelled.code, "plants" in cancelled.out) == (1, True)
        assert "no/such" in cancelled.err
        assert "Stopped 2 waits" in (await terminal.run("cancel", "--all")).out
        assert (await api.get(f"{chat}/schedules"))["schedules"] == []
        assert len((await api.get("/api/devices"))["devices"]) == 1
        assert len((await api.get(CHATS))["conversations"]) == 1
    assert TOKEN not in (terminal.home / "service.json").read_text()
    assert (await serve.end(signal.SIGTERM)).code == 0


async def test_a_stranger_is_paired_shown_and_removed(terminal, telegram):
    serve = await terminal.serve()
    await serve.expect("Nobody is allowed on Telegram")
    ada = telegram.person("Ada")
    direct = await telegram.direct(ada)
    await telegram.say(direct, ada, "hello")
    code = (await telegram.expect(direct, "checkback pair")).text.split()[-1]

    paired = await terminal.run("pair", code.lower(), "--operator")
    assert f"Ada (telegram:{ada.id}) is in, as an operator" in paired.out
    await telegram.expect(direct, "You are in")
    await telegram.say(direct, ada, "what now?")
    await telegram.expect(direct, "built-in agent")
    direct.gone = True
    ran = await terminal.run("run", "--to", "me", "true")
    assert (ran.code, "could not be delivered" in ran.err) == (0, True)
    status, people = await asyncio.gather(terminal.run("status"), terminal.run("people"))
    assert re.search(r"telegram +connected", status.out)
    assert re.search(rf"telegram:{ada.id} +operator +pairing +Ada", people.out)
    assert (await serve.end(signal.SIGINT)).code == 0

    assert "Removed" in (await terminal.run("people", "remove", f"Telegram:{ada.id}")).out
    status = await terminal.run("status")
    assert (status.code, "not running" in status.out) == (3, True)
    assert re.search(r"no posts:\n +telegram .*deactivated", status.out), status.out


async def test_a_link_made_while_nothing_runs_names_the_port_that_will(terminal):
    link = await terminal.run("link", CHECKBACK_PORT="8123")
    assert link.out.startswith("http://127.0.0.1:8123/#code=")
    assert "not running" in link.err
