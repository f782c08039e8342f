import asyncio
import json
import os
import socket
import stat
from contextlib import chdir
from unittest import mock

import pytest

from checkback.env_file import load_env_file, update_env_file
from checkback.wiring import configure
from core.errors import Refused


@pytest.fixture
def env_file(tmp_path):
    alone = {"CHECKBACK_HOME": str(tmp_path / "home")}
    with mock.patch.dict(os.environ, alone, clear=True), chdir(tmp_path):
        yield tmp_path / ".env"


@pytest.mark.parametrize(
    ("saved", "value"),
    [
        (b"\xef\xbb\xbfA=one\r\nB=2\r\n", "one"),
        (b"# a note\r\n\r\n  export A = one two  # why\r\n", "one two"),
        (b'A="one # two"', "one # two"),
        (b"A='it\\'s'\n", "it's"),
        (b'A="say \\"hi\\" now"\n', 'say "hi" now'),
        (b"A=pa$$word${B}#1\n", "pa$$word${B}#1"),
        (b"A=C:\\new\\tools\r\n", r"C:\new\tools"),
        (b'A="C:\\new\\tools\\"\r\nB="2"\r\n', "C:\\new\\tools\\"),
        (b"A='\\\\server\\share'\n", r"\\server\share"),
        (b"A=first\nA=last\n", "last"),
        ("A=Zoë\n".encode(), "Zoë"),
    ],
)
def test_env_is_read_as_it_was_meant(env_file, saved, value):
    env_file.write_bytes(saved)
    load_env_file()
    assert os.environ["A"] == value


@pytest.mark.parametrize(
    ("saved", "why"),
    [
        (b"A=1\n\nxoxb-a-pasted-secret\n", "line 3 is not NAME=value"),
        (b'A=1\r\nB="open\r\nC=3\r\n', "line 2 is not NAME=value"),
        (b"set A=1\n", "line 1 is not NAME=value"),
        ("A=1\n".encode("utf-16"), "save it as UTF-8"),
        ("A=1\n".encode("utf-16-le"), "save it as UTF-8"),
    ],
)
def test_a_line_that_cannot_be_read_is_named_and_not_quoted(env_file, saved, why):
    env_file.write_bytes(saved)
    with pytest.raises(Refused, match=why) as refusal:
        load_env_file()
    assert "secret" not in str(refusal.value)


def test_the_environment_wins_over_the_file(env_file):
    env_file.write_text("A=file\nB=file\n")
    os.environ.update(A="shell", B="")
    load_env_file()
    assert (os.environ["A"], os.environ["B"]) == ("shell", "file")


def test_an_update_keeps_every_other_line_and_hides_the_file(env_file):
    env_file.write_bytes(b'\xef\xbb\xbf# mine\r\n\r\nexport A=old\r\nP="C:\\new"')
    update_env_file({"A": "new", "B": "it's here"})
    assert env_file.read_bytes() == b"# mine\r\n\r\nA=new\r\nP=\"C:\\new\"\r\nB='it\\'s here'\r\n"
    assert stat.S_IMODE(env_file.stat().st_mode) == 0o600
    load_env_file()
    assert os.environ["B"] == "it's here"


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("CHECKBACK_PORT", "eighty"),
        ("CHECKBACK_PORT", "70000"),
        ("CHECKBACK_APPROVALS", "never"),
        ("CHECKBACK_APPROVAL_TIMEOUT", "-1"),
        ("CHECKBACK_CHECK_IN_MAX_DELAY", "nan"),
        ("CHECKBACK_CHECK_IN_MIN_DELAY", "90000"),
        ("CHECKBACK_ALLOW", "U123"),
        ("CHECKBACK_OPERATORS", "teams:1"),
        ("CHECKBACK_WORKDIR", "/no/such/folder"),
        ("CHECKBACK_WORKDIR", "~nobody-of-that-name/x"),
        ("CHECKBACK_HOME", "/dev/null/home"),
        ("CHECKBACK_DATABASE_URL", "mysql://me:hunter22@localhost/db"),
        ("CHECKBACK_DATABASE_URL", "sqlite:///:memory:"),
        ("CHECKBACK_PUBLIC_URL", "example.com"),
        ("CHECKBACK_MODEL", "gpt-5"),
        ("CHECKBACK_MODEL", "anthropic:"),
        ("CHECKBACK_MODEL", "antropic:claude"),
        ("SLACK_BOT_TOKEN", "xapp-hunter22"),
        ("TELEGRAM_BOT_TOKEN", "hunter22"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line(env_file, variable, value):
    os.environ[variable] = value
    with pytest.raises(Refused, match=variable) as refusal:
        configure()
    assert "\n" not in str(refusal.value)
    assert "hunter22" not in str(refusal.value)


def test_space_around_a_setting_is_not_part_of_it(env_file):
    os.environ.update(
        CHECKBACK_API_TOKEN="my-token\r", CHECKBACK_HOST=" localhost ", CHECKBACK_PORT="\r"
    )
    settings = configure().settings
    assert (settings.token, settings.host, settings.port) == ("my-token", "localhost", 8765)


@pytest.mark.parametrize(
    "line",
    [
        "CHECKBACK_DATABASE_URL=postgresql://me:hunter22@db/x",
        "CHECKBACK_DATABASE_URL=postgresql://me@db/x?sslmode=require&password=hunter%322",
        "OPENAI_BASE_URL=https://me:hunter22@models.example.com/v1",
        "SECRET_KEY_BASE=hunter22",
        "db_pass=hunter22",
    ],
)
def test_a_secret_in_the_file_reaches_no_job_and_no_text(env_file, line):
    env_file.write_text(f"{line}\nCOLOUR=turquoise\n")
    secrets = configure().secrets
    assert secrets.redact("hunter22 turquoise") == "[secret] turquoise"
    assert line.partition("=")[0] not in secrets.scrub(os.environ)


@pytest.mark.parametrize("password", ["checkback", "pw", "a[b/c#d?e"])
def test_any_database_password_is_hidden_in_its_url_and_garbles_nothing_else(env_file, password):
    url = f"postgresql://checkback:{password}@db/x"
    os.environ.update(PATH="/opt/checkback/bin", CHECKBACK_DATABASE_URL=url, PGPASSWORD="another")
    secrets = configure().secrets
    said = f"checkback pair, {url.removesuffix('/x')}"
    assert secrets.redact(said) == "checkback pair, postgresql://[secret]@db"
    assert secrets.scrub(os.environ).keys() & {"PATH", "PGPASSWORD"} == {"PATH"}


def test_a_service_accounts_key_is_hidden_as_its_file_has_it_and_as_pem(env_file):
    pem = f"-----BEGIN PRIVATE KEY-----\n{'Ab+/' * 16}\n{'Cd19' * 16}\n-----END PRIVATE KEY-----\n"
    key_file = env_file.with_name("key.json")
    key_file.write_text(json.dumps({"private_key": pem}))
    os.environ.update(GOOGLE_CHAT_CREDENTIALS=str(key_file), GOOGLE_CHAT_AUDIENCE="1")
    secrets = configure().secrets
    assert secrets.redact(pem + key_file.read_text()).count("[secret]") == 4
    assert "GOOGLE_CHAT_CREDENTIALS" not in secrets.scrub(os.environ)


async def test_serve_stops_with_one_line_at_what_only_starting_can_show(terminal, tmp_path):
    (tmp_path / "not.db").write_text("This is no database. " * 100)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        wrong = {
            "CHECKBACK_PORT": str(taken.getsockname()[1]),
            "CHECKBACK_HOST": "my..host",
            "CHECKBACK_DATABASE_URL": f"sqlite:///{tmp_path / 'not.db'}",
        }
        ended = await asyncio.gather(
            *(
                terminal.run("serve", CHECKBACK_HOME=str(tmp_path / name), **{name: value})
                for name, value in wrong.items()
            )
        )
    for name, serve in zip(wrong, ended, strict=True):
        (line,) = serve.err.splitlines()
        assert (serve.code, name in line) == (1, True), line
