"""A folder's AGENTS.md and CLAUDE.md."""

import os

import pytest

from core.ports.folders import MOST_RULE_BYTES
from core.secrets import Secrets
from runners.folders.rules import read_rules
from tests.support.world import SECRET

RULES = "# Café\n\nRun `make test`."


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "repository/.git").mkdir(parents=True)
    return tmp_path / "repository"


def read(folder):
    return {file.name: file.text for file in read_rules(folder, [], Secrets([], [SECRET]))}


async def test_rules_are_read_for_each_turn_unless_the_agent_opts_out(team):
    team.write("AGENTS.md", f"Pass the walrus flag, and {SECRET}.")
    await team.start('instructions = "Be brief."\n[agents.plain]\nrules = false')
    told = (await team.turn()).instructions
    assert told.index("Be brief.") < told.index("Pass the walrus flag, and [secret].")
    assert (await team.turn()).instructions == told

    team.write("AGENTS.md", "Pass the narwhal flag.\n" * 5000)
    told = (await team.turn()).instructions
    assert "narwhal" in told and "walrus" not in told and "the rest of it is left out" in told

    await team.world.say("/checkin agent plain")
    run = await team.turn()
    assert run.agent.id == "plain" and "narwhal" not in run.instructions


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(folder, encoding):
    (folder / "AGENTS.md").write_text(f"{RULES}\n", encoding, newline="\r\n")
    (folder / "CLAUDE.md").write_text(RULES)
    assert read(folder) == {"AGENTS.md": RULES}


def test_imports_and_the_folders_above_count_within_the_repository(folder):
    (folder / "site").mkdir()
    files = {
        "../AGENTS.md": "Outside.",
        "AGENTS.md": "All. Ask @ada.",
        "site/CLAUDE.md": "See @style.md. Not `@x @quoted.md`.\n```\n@quoted.md\n```",
        "site/style.md": "Tabs. @CLAUDE.md @../AGENTS.md",
        "site/quoted.md": "Quoted.",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    assert list(read(folder / "site")) == ["../AGENTS.md", "CLAUDE.md", "style.md"]


@pytest.mark.parametrize("target", [".env", "../notes.md", ".git/config", "pipe", "loop", ".git"])
def test_no_link_or_import_leads_to_a_secret_or_out_of_the_repository(folder, target):
    for name in (".env", "../notes.md", ".git/config"):
        (folder / name).write_text("private")
    os.mkfifo(folder / "pipe")
    (folder / "loop").symlink_to("loop")
    (folder / "AGENTS.md").symlink_to(target)
    (folder / "CLAUDE.md").write_text(f"See @{target}")
    assert list(read(folder)) == ["CLAUDE.md"]


def test_a_long_file_is_cut_and_crowds_out_no_other(folder):
    (folder / "AGENTS.md").write_text("é" * 1_000_000)
    (folder / "CLAUDE.md").write_text(RULES)
    long, short = read_rules(folder, [], Secrets())
    assert (long.is_cut, set(long.text), short.is_cut, short.text) == (True, {"é"}, False, RULES)
    assert MOST_RULE_BYTES - 2 < len((long.text + short.text).encode()) <= MOST_RULE_BYTES
