"""ACP agents in agents.toml: their keys, `doctor`, and the example of the manual."""

import json
import os
import re
import sys
from pathlib import Path
from unittest import mock

import pytest

from checkback.agents_file import load_agents
from checkback.cli import doctor
from checkback.wiring import configure
from core.errors import Refused
from core.ports.runner import Program
from tests.runners.bench import SMALL_AGENT
from tests.support.clock import FakeClock
from tests.support.service import environment, serving

ACP = '[agents.own]\nbackend = "acp"\n'


def load(folder, text):
    (folder / "agents.toml").write_text(text)
    return load_agents(folder / "agents.toml", model="anthropic:any", workdir=folder)[0]


@pytest.mark.parametrize(
    "written",
    [
        """command = "run acp 'a b'"\n""",
        'command = "run"\nargs = ["acp", "a b"]',
        'command = ["run", "acp", "a b"]',
    ],
)
def test_a_command_can_be_written_in_any_usual_way(tmp_path, written):
    agent = load(tmp_path, ACP + written)
    assert agent.program == Program(("run", "acp", "a b"))
    assert (agent.backend, agent.model, agent.operators_only) == ("acp", None, True)


def test_the_entry_can_choose_a_model_and_serve_everyone(tmp_path):
    agent = load(tmp_path, ACP + 'command = "x"\nmodel = "openai:a/b"\nserves = "Everyone"')
    assert (agent.model, agent.operators_only) == ("openai:a/b", False)
    assert not load(tmp_path, "[agents.own]").operators_only
    assert load(tmp_path, '[agents.own]\nserves = "operators"').operators_only


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (ACP, "command: is missing"),
        (ACP + 'command = "run \'acp"', "command: leaves a quote open"),
        (ACP + 'command = "KEY=1 run acp"', "command: no shell reads it, so set its variables"),
        (ACP + 'command = "cd site && run"', "command: no shell reads it, so it cannot chain"),
        (ACP + "command = 7", "command: must be"),
        (ACP + 'command = "x"\nargs = "acp"', "args: must be a list"),
        (ACP + 'command = "x"\nenv = { A = "${" }', "env.A: write a variable as"),
        (ACP + 'command = "x"\nserves = "all"', "serves: 'all' is unknown"),
        ('[agents.own]\ncommand = "x"', 'command: goes with backend = "acp"'),
    ],
)
def test_a_wrong_entry_is_named_by_its_key(tmp_path, text, fault):
    with pytest.raises(Refused, match=re.escape(f"agents.own.{fault}")):
        load(tmp_path, text)


def test_a_key_in_the_entry_is_a_secret_of_the_service(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    load(
        tmp_path / "home", ACP + 'command = "x"\nenv = { A_KEY = "sk-0123456789", B_TOKEN = "$B" }'
    )
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ, environment(tmp_path, B="b-0123456789"), clear=True):
        assert configure().secrets.redact("sk-0123456789 b-0123456789") == "[secret] [secret]"


async def test_doctor_opens_a_session_with_each(tmp_path, monkeypatch):
    small = f'backend = "acp"\ncommand = {json.dumps(SMALL_AGENT.command)}\n'
    (tmp_path / "home").mkdir()
    (tmp_path / "home/agents.toml").write_text(
        f'[agents.good]\n{small}[agents.out]\n{small}env.AGENT_LACKS = "login"\n'
        f'{ACP}command = "nil"'
    )
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ, environment(tmp_path), clear=True):
        found = await doctor._examine()
    good, out, missing = (found[f"Agent {name}"][0] for name in ("good", "out", "own"))
    assert good.text.startswith("small 1.0 speaks ACP; it loads Checkback's tools; it resumes")
    assert (bool(good.fix), bool(out.fix), bool(missing.fix)) == (False, True, True)
    assert "not signed in" in out.text
    assert "'nil' is not a program" in missing.text


async def test_the_example_of_the_manual_checks_back_after_a_restart(tmp_path):
    page = (Path(__file__).parents[2] / "docs/acp.md").read_text().partition("## Your own")[2]
    for name, language in (("work/waiter.py", "python"), ("home/agents.toml", "toml")):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(re.search(rf"(?s)```{language}\n(.*?)```", page)[1])
    settings = {"clock": FakeClock(), "PATH": Path(sys.executable).parent}

    async with serving(tmp_path, **settings) as api:
        chat = await api.new_chat()
        await api.post(f"{chat}/messages", text="is the report in?")
        assert "Waiting on the report" in (await api.message(chat, "Not there yet"))["card"]
    (tmp_path / "work/report.csv").touch()
    settings["clock"].advance(600)
    async with serving(tmp_path, **settings) as api:
        assert (await api.message(chat, "The report is ready"))["pings"] == ["web:owner"]
