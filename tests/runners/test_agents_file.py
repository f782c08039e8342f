import json
import re
from pathlib import Path

import pytest

from checkback.agents_file import backend_for, load_agents, load_hosts
from core.errors import Refused
from core.ports.runner import BUILT_IN, Agent

TEAM = '''
default = "Reviewer"

[agents.ops]
instructions = """
Café deploys.
Be brief."""

[agents.reviewer]
model = "claude-native:opus"
profile = "read-only"
tools = ["shell"]
workdir = "site"
'''


@pytest.fixture
def load(tmp_path):
    (tmp_path / "site").mkdir()

    def load(text, model=None):
        path = tmp_path / "agents.toml"
        if text is not None:
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_agents(path, model=model, workdir=tmp_path)

    return load


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (None, (BUILT_IN, None)),
        (" ", (BUILT_IN, None)),
        ("built-in", (BUILT_IN, None)),
        ("Claude-Native ", ("claude-native", None)),
        ("claude-native:opus", ("claude-native", "opus")),
        ("codex-native:gpt-oss:20b", ("codex-native", "gpt-oss:20b")),
        ("openai-chat:Qwen3:8b", ("api", "openai-chat:Qwen3:8b")),
    ],
)
def test_a_model_string_selects_the_back_end(model, expected):
    assert backend_for(model) == expected


@pytest.mark.parametrize("text", [None, "", "# nothing yet\n"])
def test_with_no_agents_named_the_model_setting_makes_one(load, tmp_path, text):
    built_in = Agent("checkback", BUILT_IN, tmp_path)
    assert load(text) == [built_in]
    assert load(text, "openai:x") == [Agent("assistant", "api", tmp_path, "openai:x"), built_in]


@pytest.mark.parametrize("saved", [TEAM, "\ufeff" + TEAM.replace("\n", "\r\n")])
def test_a_file_is_read_with_its_default_first_however_it_was_saved(load, tmp_path, saved):
    reviewer, ops, built_in = load(saved, "openai:x")
    assert ops == Agent("ops", "api", tmp_path, "openai:x", "Café deploys.\nBe brief.")
    assert (reviewer.backend, reviewer.model) == ("claude-native", "opus")
    assert reviewer.workdir == tmp_path / "site"
    assert reviewer.has("shell") and reviewer.has("read")
    assert not reviewer.has("edit") and not reviewer.has("start_job")
    assert built_in.id == "checkback"


@pytest.mark.parametrize(
    ("table", "setting", "expected"),
    [
        ('backend = "codex-native"', "openai:x", ("codex-native", None)),
        ('backend = "claude-native"', "claude-native:opus", ("claude-native", "opus")),
        ('backend = "claude-native"\nmodel = "haiku"', None, ("claude-native", "haiku")),
        ('backend = "api"', "google:x", ("api", "google:x")),
        ('model = "google:x"', "codex-native", ("api", "google:x")),
        ('backend = ""\nprofile = " "', "google:x", ("api", "google:x")),
        ("", None, (BUILT_IN, None)),
    ],
)
def test_back_end_and_model_follow_from_each_other(load, table, setting, expected):
    agent = load(f"[agents.a]\n{table}", setting)[0]
    assert (agent.backend, agent.model) == expected


@pytest.mark.parametrize("profile", ["full", "read-only", "chat"])
def test_check_ins_are_in_every_profile_until_removed(load, profile):
    table = f'[agents.a]\nprofile = "{profile}"\n'
    assert load(table)[0].has("schedule_check_in")
    agent = load(table + 'without = ["schedule_check_in"]')[0]
    gone = ("schedule_check_in", "list_check_ins", "cancel_check_in", "watch")
    assert not any(map(agent.has, gone))
    assert agent.has("ask_questions")


@pytest.mark.parametrize(
    ("table", "runs"),
    [
        ("", True),
        ('without = ["watch"]', True),
        ('profile = "read-only"', False),
        ('profile = "chat"', False),
        ('without = ["start_job"]', False),
    ],
)
def test_only_an_agent_that_can_start_jobs_runs_commands(load, table, runs):
    assert load(f"[agents.a]\n{table}")[0].has("run_command") is runs


@pytest.mark.parametrize(
    ("table", "sends"),
    [('profile = "read-only"', True), ('profile = "chat"', False), ('without = ["read"]', False)],
)
def test_only_an_agent_that_can_read_sends_files(load, table, sends):
    agent = load(f"[agents.a]\n{table}")[0]
    assert (agent.has("send_file"), agent.has("read_attachment")) == (sends, True)


@pytest.mark.parametrize(
    "pattern", ["squeue *", "./sq -o '%i|%T $x' *", 'grep "a;b" *.log', r"find . -name \(x\)"]
)
def test_an_allowed_pattern_is_kept_as_written(load, pattern):
    assert load(f"[agents.a]\nallow = [{json.dumps(f' {pattern} ')}]")[0].allow == (pattern,)


@pytest.mark.parametrize(
    "pattern",
    [
        *("ls; rm *", "ls && rm *", "ls | wc", "ls &", "ls\nrm *", "(ls)", "ls > x", "wc < x"),
        *("ls $(pwd)", "ls `pwd`", "ls $HOME", 'ls "$(pwd)"', "ls 'open", "ls \\", " "),
    ],
)
def test_a_pattern_that_is_not_one_simple_command_is_refused(load, pattern):
    with pytest.raises(Refused, match=r"agents\.a\.allow: .* must be one command"):
        load(f'[agents.a]\nallow = ["pwd", {json.dumps(pattern)}]')


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[agents.a\n", "line 1"),
        ("[agents.a]".encode("utf-16"), "save it as UTF-8"),
        ("[agent.a]", "agent: 'agent' is unknown; did you mean 'agents'?"),
        ("[[agents]]", "agents: write each agent as a table"),
        ('[agents]\nmodel = "x"', "agents.model: write each agent as a table"),
        ('default = "b"\n[agents.a]', "default: 'b' is unknown; use one of a, checkback"),
        ('[agents.a]\ndefault = "a"', "agents.a.default: belongs above the first table"),
        ('[agents."two\\nwords"]', "a name is a letter"),
        ("[agents.Checkback]", "another agent has that name"),
        ("[agents.a]\n[agents.A]", "agents.A: another agent"),
        ('[agents.a]\nmodle = "x"', "agents.a.modle: 'modle' is unknown; did you mean 'model'?"),
        ("[agents.a]\nmodel = 4", "agents.a.model: must be text"),
        ('[agents.a]\nbackend = "api"', "agents.a.model: the back end"),
        ('[agents.a]\nbackend = "claude"', "did you mean 'claude-native'?"),
        ('[agents.a]\nbackend = "api"\nmodel = "codex-native"', "does not run on"),
        ('[agents.a]\nbackend = "codex-native"\nmodel = "openai:gpt-6"', "write it as 'gpt-6'"),
        ('[agents.a]\nprofile = "readonly"', "did you mean 'read-only'?"),
        ('[agents.a]\nallow = "squeue *"', "agents.a.allow: must be a list"),
        ('[agents.a]\nwithout = "shell"', "agents.a.without: must be a list"),
        ('[agents.a]\nwithout = ["start-job"]', "did you mean 'start_job'?"),
        ('[agents.a]\ntools = ["watch"]\nwithout = ["schedule_check_in"]', "'watch' is added"),
        ('[agents.a]\nworkdir = "nowhere"', "nowhere' is not a folder"),
        (f'[agents.a]\nworkdir = "{"x" * 300}"', "agents.a.workdir: "),
        ("[agents.a]\nworktree = true", "agents.a.worktree: "),
        ('[agents.a]\nrules = "AGENTS.md"', "agents.a.rules: must be true or false"),
        (
            "[agents.a]\nmodel = openai:x",
            "agents.a.model: Invalid value (at line 2, column 9); put",
        ),
        ("[agents.a]\nmodel = “x”", "use straight quotes"),
        ("[agents.a]\nworktree = True", "write true or false"),
        ("[agents.a]\nworktree\u00a0= true", "an unusual space"),
        ('[agents.a]\r\nallow = [\r\n"ls"\r\n"pwd"]', "agents.a.allow: Unclosed array (at line 4"),
        ('[agents.a]\nworkdir = "C:\\work"', "in 'single quotes'"),
        ("[agents.a]\nrules = true\nrules = false", "agents.a.rules: Cannot overwrite"),
        ("[agents.a.mcp_servers.t]", "agents.a.mcp_servers: write each server as a table"),
        ("[mcp.t]", "mcp: write each server as a table, [agents.NAME.mcp.SERVER]"),
        ('[agents.a.mcp]\ncommand = "x"', "agents.a.mcp.command: write each server as a table"),
        ("[[agents.a.mcp]]", "agents.a.mcp: write each server as a table"),
        ('[agents.a.mcp."t t"]', "agents.a.mcp.t t: a name is"),
        ('[agents.a]\nbackend = "built-in"\nmcp.t.command = "x"', "agents.a.mcp: the built-in"),
    ],
)
def test_a_wrong_file_is_refused_in_one_line(load, tmp_path, text, words):
    with pytest.raises(Refused) as refused:
        load(text)
    [line] = str(refused.value).splitlines()
    assert line.startswith(f"{tmp_path / 'agents.toml'}: ")
    assert words in line


def test_the_example_in_the_docs_loads(load):
    page = (Path(__file__).parents[2] / "docs/agents.md").read_text()
    [example] = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert [agent.id for agent in load(example)] == ["ops", "reviewer", "coder", "checkback"]


@pytest.mark.parametrize(
    ("written", "destination"),
    [(" me@gpu1 ", "me@gpu1"), ("gpu1:2222", "ssh://gpu1:2222"), ("me@fd00::1", "me@fd00::1")],
)
def test_a_host_is_found_in_any_letter_case(tmp_path, written, destination):
    (tmp_path / "agents.toml").write_text(f'[hosts.GPU]\nssh = "{written}"')
    assert load_hosts(tmp_path / "agents.toml")["gpu"].destination == destination


@pytest.mark.parametrize(
    ("table", "why"),
    [
        ('ssh = "-v"', "hosts.gpu.ssh: '-v' must be HOST"),
        ('ssh = "me@-v"', "must be HOST"),
        ('ssh = "gpu1 -p 22"', "options go in"),
        ('ssh = "gpu$N"', "must be HOST"),
        ('workdir = "x"', "hosts.gpu.ssh: is missing"),
        ('ssh = "a"\nworkdr = "x"', "did you mean 'workdir'"),
        ('ssh = "a"\nssh_config = "none"', "is not a file"),
    ],
)
def test_a_wrong_host_is_refused(tmp_path, table, why):
    (tmp_path / "agents.toml").write_text(f"[hosts.gpu]\n{table}")
    with pytest.raises(Refused, match=why):
        load_hosts(tmp_path / "agents.toml")
