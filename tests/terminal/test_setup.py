import json
import sys
import tomllib

import pytest

from checkback.cli.doctor_terminals import examine
from checkback.terminal.installing import changes
from core.errors import Refused

THEIR_HOOKS = {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}
THEIRS = {
    "claude-code": {
        ".claude.json": {"mcpServers": {"db": {"env": {"KEY": "hunter2"}}}, "name": "Zoë"},
        "settings.json": {"hooks": THEIR_HOOKS, "permissions": {"allow": ["Bash(ls)"]}},
    },
    "codex": {
        "config.toml": '# Mine.\nmodel = "o9"\n\n[mcp_servers.db]\nenv = { KEY = "hunter2" }\n',
        "hooks.json": {"hooks": THEIR_HOOKS},
    },
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "settings"
    folder.mkdir()
    for name in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.setenv(name, str(folder))
    return folder


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def install(program, home, *, undo=False):
    for change in changes(program, home, undo=undo):
        change.make()


@pytest.mark.parametrize("program", THEIRS)
async def test_setup_shows_its_changes_and_undo_leaves_the_rest(program, terminal, folder):
    async def setup(*flags):
        chosen = dict.fromkeys(("CLAUDE_CONFIG_DIR", "CODEX_HOME"), str(folder))
        return (await terminal.run("setup", program, *flags, **chosen)).out

    for name, theirs in THEIRS[program].items():
        as_json = json.dumps(theirs, indent=2, ensure_ascii=False) + "\n"
        (terminal.folder / name).write_text(theirs if isinstance(theirs, str) else as_json)
        (folder / name).symlink_to(terminal.folder / name)
    before = contents(folder)
    shown = await setup("--dry-run")
    assert ("checkback.terminal.hook" in shown, "hunter2" in shown) == (True, False)
    assert contents(folder) == before

    await setup()
    assert all("checkback" in text for text in contents(folder).values())
    assert "already" in await setup()
    await setup("--undo")
    assert contents(folder) == before
    assert all(path.is_symlink() for path in folder.iterdir())


@pytest.mark.parametrize("program", THEIRS)
def test_new_home_replaces_the_old_entries_and_undo_leaves_no_file(program, folder, tmp_path):
    install(program, tmp_path / "old")
    install(program, tmp_path / "Zoë's new")
    assert not any(str(tmp_path / "old") in text for text in contents(folder).values())
    install(program, tmp_path, undo=True)
    assert contents(folder) == {}


@pytest.mark.parametrize(
    "theirs",
    [
        'mcp_servers = { db = { command = "db" } }',
        '[mcp_servers.db]\r\ncommand = "db"\r\n[tui]\r\n[mcp_servers.checkback]\r\ncommand = "x"',
    ],
)
def test_any_way_to_write_codexs_servers_stays_valid(theirs, folder, tmp_path):
    (folder / "config.toml").write_text(theirs)
    install("codex", tmp_path)
    saved = tomllib.loads(contents(folder)["config.toml"])
    servers = saved.pop("mcp_servers")
    assert (servers["db"], servers["checkback"]["args"][-1]) == ({"command": "db"}, "mcp")
    assert saved == {k: v for k, v in tomllib.loads(theirs).items() if k != "mcp_servers"}


@pytest.mark.parametrize("broken", ["{,}", "[]", '{"hooks": {"Stop": 1}}', '{"hooks": "ab"}'])
def test_file_that_cannot_be_read_is_named_and_nothing_is_written(broken, folder, tmp_path):
    (folder / "settings.json").write_text(broken)
    with pytest.raises(Refused, match=r"settings\.json"):
        install("claude-code", tmp_path)
    assert contents(folder) == {"settings.json": broken}


def test_dotted_keys_that_would_change_their_meaning_are_left_alone(folder, tmp_path):
    (folder / "config.toml").write_text('mcp_servers.db.command = "db"\nmodel = "o9"')
    with pytest.raises(Refused, match="safely"):
        install("codex", tmp_path)


@pytest.mark.parametrize("program", THEIRS)
async def test_doctor_tells_whether_the_hooks_still_work(program, folder, tmp_path, monkeypatch):
    async def verdict(home=tmp_path / "Zoë's home"):
        return [(finding.text, bool(finding.fix)) for finding in await examine(program, home)]

    assert await verdict() == []
    install(program, tmp_path / "Zoë's home")
    assert await verdict() == [("its hooks can be run, and talk to this Checkback", False)]
    [(text, is_fault)] = await verdict(tmp_path)
    assert ("Zoë's home, not to this one" in text, is_fault) == (True, True)

    python = tmp_path / "moved python"
    monkeypatch.setattr(sys, "executable", str(python))
    install(program, tmp_path / "Zoë's home")
    gone = f"its hooks run {python}, which cannot be started: No such file or directory"
    assert await verdict() == [(gone, True)]
    python.write_text("#!/bin/sh\necho No module named checkback >&2; exit 1")
    python.chmod(0o700)
    emptied = f"its hooks run {python}, which cannot load Checkback: No module named checkback"
    assert await verdict() == [(emptied, True)]

    for path in folder.glob("*s.json"):
        path.write_text(path.read_text() + ",")
    [(text, is_fault)] = await verdict()
    assert ("s.json cannot be read" in text, is_fault) == (True, True)
