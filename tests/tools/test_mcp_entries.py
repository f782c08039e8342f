"""A server's entry, and what is made of the names and schemas of its tools."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from checkback.agents_file import load_agents
from checkback.secrets import find_secrets
from checkback.settings import Settings
from core.errors import Refused
from core.turns.tools.mcp_names import is_allowed, offered_name
from core.turns.tools.mcp_schemas import portable

VALUE = "0123456789abcdef"
TEXT = {"type": "string"}


@pytest.fixture
def load(tmp_path):
    def load(entry, agent=""):
        path = tmp_path / "agents.toml"
        path.write_text(f"[agents.a]\n{agent}\n[agents.a.mcp.t]\n{entry}")
        found = load_agents(path, model="openai:x", workdir=tmp_path)[0]
        return found, found.mcp_servers[0]

    return load


@pytest.mark.parametrize(
    ("entry", "command"),
    [
        ('command = "npx"\nargs = ["-y", "a b", 80]', ("npx", "-y", "a b", "80")),
        ("command = \" npx -y 'a b' \"\ntype = 'STDIO'", ("npx", "-y", "a b")),
        ('command = "my server"', ("{folder}/my server",)),
        ('command = "./bin/serve"\nargs = ["~/notes"]', ("{folder}/bin/serve", "{home}/notes")),
    ],
)
def test_a_command_is_read_as_people_write_it(load, tmp_path, entry, command):
    (tmp_path / "my server").touch()
    expected = tuple(word.format(folder=tmp_path, home=Path.home()) for word in command)
    assert load(entry)[1].command == expected


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("", "command: is missing"),
        ('comand = "x"', "comand: 'comand' is unknown; did you mean 'command'?"),
        ('command = "x"\nurl = "https://x"', "url: a server has a `command` or a `url`, not both"),
        ('command = "x \'y"', "command: leaves a quote open"),
        ("command = \"''\"", "command: is missing"),
        ('command = "x"\nargs = "-y"', "args: must be a list"),
        ('command = "x"\nargs = ["\\u0000"]', "args: cannot hold a NUL"),
        ('command = "x"\nenv = ["A"]', "env: must be a table"),
        ('command = "x"\nenv.A = true', "env.A: must be text"),
        ('command = "x"\nenv.A = "${B"', "env.A: write a variable as ${NAME}"),
        (f'command = "x"\nenv.A = x{VALUE}', "env.A: Invalid value"),
        ('command = "x"\ncwd = "nowhere"', "cwd: "),
        ('command = "x"\nheaders.A = "b"', "headers: goes with a `url`"),
        ('command = "x"\ntype = "sse"', "type: must be stdio"),
        ('command = "x"\ntimeout = "5m"', "timeout: must be a number"),
        ('command = "x"\ntimeout = 0', "timeout: "),
        ('command = "x"\nallow = ["a, b"]', "allow: must be names of tools"),
        ('command = "x"\nworktree = true', "worktree: belongs under [agents.a]"),
        (f'url = "example.com/{VALUE}"', "url: must be an address"),
        ('url = "https://x"\nenv.A = "b"', "env: goes with a `command`"),
        (f'url = "https://x"\nheaders.A = "{VALUE}\\nB: c"', "headers.A: must be one line"),
    ],
)
def test_a_wrong_entry_is_refused_by_its_key_and_shows_no_secret(load, entry, words):
    with pytest.raises(Refused) as refused:
        load(entry)
    [line] = str(refused.value).splitlines()
    assert f"agents.toml: agents.a.mcp.t.{words}" in line and VALUE not in line


@pytest.mark.parametrize(
    ("entry", "is_secret"),
    [
        ('command = "x"\nenv.JIRA_TOKEN = "${THEIRS}"', True),
        ('command = "x"\nenv.LOGIN = "$THEIR_PAT"', True),
        (f'command = "x"\nenv.API_KEY = "{VALUE}"', True),
        (f'command = "x"\nargs = ["--api-key", "{VALUE}"]', True),
        (f'command = "x"\nargs = ["postgresql://me:{VALUE}@db/x"]', True),
        ('url = "https://x"\nheaders.Authorization = "Bearer $THEIRS"', True),
        (f'url = "https://x"\nheaders.Authorization = "Bearer {VALUE}"', True),
        (f'url = "https://x/mcp?token={VALUE}"', True),
        ('command = "x"\nenv.GIT_AUTHOR_NAME = "${THEIRS}"', False),
        (f'command = "x"\nargs = ["--project", "{VALUE}"]', False),
    ],
)
def test_a_servers_secret_is_kept_from_jobs_and_chat(load, tmp_path, monkeypatch, entry, is_secret):
    for name in ("THEIRS", "THEIR_PAT"):
        monkeypatch.setenv(name, VALUE)
    secrets = find_secrets(Settings(home=tmp_path), [], [], [load(entry)[1]])
    assert (secrets.redact(VALUE) == "[secret]") is is_secret
    assert (secrets.scrub({"THEIRS": VALUE}) == {}) is is_secret


@pytest.mark.parametrize(
    ("pattern", "on_the_server", "on_the_agent"),
    [
        *((name, True, True) for name in ("ticket", "t.ticket", "t__tick*", "mcp__t__*")),
        *((wildcard, True, False) for wildcard in ("*", "tick*")),
        *((other, False, False) for other in ("tick", "u.ticket", "t.close", "t_*")),
    ],
)
def test_allow_names_a_tool(load, pattern, on_the_server, on_the_agent):
    allow = f'allow = ["{pattern}"]'
    assert is_allowed(*load(f'command = "x"\n{allow}'), "ticket") is on_the_server
    assert is_allowed(*load('command = "x"', allow), "ticket") is on_the_agent


def test_the_example_in_the_docs_loads(tmp_path):
    page = (Path(__file__).parents[2] / "docs/tools.md").read_text()
    (tmp_path / "site/.git").mkdir(parents=True)
    (tmp_path / "agents.toml").write_text(re.findall(r"```toml\n(.*?)```", page, re.DOTALL)[0])
    ops = load_agents(tmp_path / "agents.toml", model="openai:x", workdir=tmp_path)[0]
    assert [server.transport for server in ops.mcp_servers] == ["stdio", "http"]


def test_every_tool_gets_a_name_of_its_own_that_vendors_take():
    wanted = [("t", "get.it"), ("t", "get_it"), ("u", "get_it"), ("mcp", "get_it")]
    wanted += [("1password", "get_it"), ("büro", "get_it"), ("s" * 60, "get_it")]
    wanted += [("t", "a" + "x" * 90 + "get_it"), ("t", "b" + "x" * 90 + "get_it")]
    names = []
    for server, tool in wanted:
        names.append(offered_name(server, tool, names))
    assert names[0] == "t__get_it" and len(set(names)) == len(wanted)
    assert all(re.fullmatch(r"(?!mcp__)[a-z][a-z0-9_]{,57}get_it", name) for name in names)


@pytest.mark.parametrize(
    ("schema", "properties"),
    [
        ({}, {}),
        ({"properties": {"title": TEXT | {"title": "T", "maxLength": 9}}}, {"title": TEXT}),
        ({"properties": {"a": TEXT, "b": {"$ref": "#/properties/a"}}}, {"a": TEXT, "b": TEXT}),
        ({"properties": {"a": {"$ref": "#/none"}, "b": True}}, {"a": {}, "b": {}}),
        ({"properties": {"a": {"type": "array"}}}, {"a": {"type": "array", "items": {}}}),
        ({"properties": {"a": {"const": 1, "type": "int"}}, "required": 3}, {"a": {"enum": [1]}}),
        ({"oneOf": [{"properties": {n: TEXT}} for n in "ab"]}, {"a": TEXT, "b": TEXT}),
        ({"allOf": [{"properties": {n: TEXT}} for n in "ab"]}, {"a": TEXT, "b": TEXT}),
    ],
)
def test_a_schema_is_made_portable(schema, properties):
    assert portable(schema) == {"type": "object", "properties": properties}


def test_an_argument_whose_name_a_vendor_refuses_is_described_instead():
    made = portable({"properties": {"$filter": TEXT, "top": TEXT}, "required": ["$filter", "top"]})
    assert (made["properties"], made["required"]) == ({"top": TEXT}, ["top"])
    assert '"$filter": {"type": "string"}' in made["description"]


def test_a_schema_that_refers_to_itself_stays_small_and_takes_what_it_took():
    branches = {f"p{number}": {"$ref": f"#/$defs/d{number}"} for number in range(9)}
    node = {"type": "object", "properties": branches}
    made = portable(node | {"required": ["p1"], "$defs": {f"d{n}": node for n in range(9)}})
    assert made["required"] == ["p1"] and len(json.dumps(made)) < 30_000
    assert "$ref" not in json.dumps(made)
    jsonschema.validate({"p1": {"p1": {"p1": {"p2": {}}}}}, made)
