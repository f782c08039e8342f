"""Finding the service's secrets among its settings, and the paths that hold them."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from pydantic import SecretStr
from pydantic_settings import BaseSettings

from checkback.env_file import ENV_FILE
from checkback.settings import Settings
from core.ports.mcp import McpServer
from core.ports.runner import Program
from core.secrets import Secrets
from runners.mcp_client.variables import VARIABLE

_SECRET_LOOKING = re.compile(
    r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|_PASS)$|(^|_)(TOKEN|SECRET|PASSWORD)_", re.IGNORECASE
)
_SECRET_FOR_A_SERVER = re.compile(
    rf"{_SECRET_LOOKING.pattern}|(^|[_-])(AUTH|AUTHORIZATION|COOKIE|CREDENTIALS|DSN|PAT)$",
    re.IGNORECASE,
)
# The model SDKs and the GitHub probe read these for themselves.
_OURS = re.compile(r"(CHECKBACK|ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE|GITHUB)_|\w+_API_KEY$")
_LOGIN = re.compile(r"://([^:/@]*:([^@]+))@")
_PASSWORD_PARAMETER = re.compile(r"[?&]password=([^&]+)")
_PLAIN_WORD = re.compile(r"[A-Za-z_-]{,15}")  # as in TOKEN_TYPE=personal
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{40,}")
# Common as the password of a local database. Hiding one would garble our own hints, and PATH.
_ORDINARY_WORDS = {"checkback", "postgres", "postgresql", "password"}


def find_secrets(
    settings: Settings,
    others: Iterable[BaseSettings],
    also_ours: Collection[str],
    servers: Iterable[McpServer | Program] = (),
) -> Secrets:
    """Only our own count. Other tokens in the environment are left for the user's commands."""
    ours = {
        name: value.strip()
        for name, value in os.environ.items()
        if _OURS.match(name)
        or name in also_ours
        or (name == "PGPASSWORD" and not settings.on_sqlite)
    }
    names = set(filter(_SECRET_LOOKING.search, ours))
    values = [settings.token, settings.local_key, *(ours[name] for name in names)]
    for header in settings.bound_headers:
        values += header.secrets()
    for value in ours.values():
        values += _passwords_in(value)
    for group in (settings, *others):
        for field, value in group:
            name = f"{group.model_config.get('env_prefix', '')}{field}".upper()
            if isinstance(value, SecretStr):
                names.add(name)
                values.append(value.get_secret_value())
            elif isinstance(value, Path) and group is not settings:
                names.add(name)
                values += _key_in(value)
    for server in servers:
        values += _given_to(server)
    return Secrets(names, set(values) - _ORDINARY_WORDS)


def protected_paths(settings: Settings, platforms: Iterable[BaseSettings]) -> list[Path]:
    """What no file tool or file watch may open, beside the usual credential files."""
    database = settings.database.removeprefix("sqlite:///")
    database_files = [Path(database + end) for end in ("", "-wal")] if settings.on_sqlite else []
    key_files = [value for group in platforms for _, value in group if isinstance(value, Path)]
    return [path.absolute() for path in (settings.home, ENV_FILE, *database_files, *key_files)]


def _given_to(server: McpServer | Program) -> Iterator[str]:
    """The values whose key, option or variable suggests a secret. A path is never one."""
    options = [
        word.split("=", 1) if "=" in word else [before if before.startswith("-") else "", word]
        for before, word in pairwise(server.command)
        if not word.startswith("-") or "=" in word
    ]
    url, headers = (server.url, server.headers) if isinstance(server, McpServer) else ("", ())
    parameters = re.findall(r"[?&]([^=&]+)=([^&]*)", url)
    for key, written in (*server.env, *headers, *options, *parameters, ("", url)):
        is_secret = _SECRET_FOR_A_SERVER.search(key)
        names = [name for name, _ in VARIABLE.findall(written)]
        values = {name: os.environ.get(name, "").strip() for name in names}
        found = [v for name, v in values.items() if is_secret or _SECRET_FOR_A_SERVER.search(name)]
        literal = written.rpartition(" ")[2]  # without "Bearer"
        if is_secret and not names and not _PLAIN_WORD.fullmatch(literal):
            found.append(literal)
        yield from (value for value in found if not os.path.lexists(value))
        for text in (VARIABLE.sub("", written), *values.values()):
            yield from _passwords_in(text)


def _passwords_in(url: str) -> Iterator[str]:
    """Each is also given with its user name, since it may be too ordinary to hide alone."""
    logins = (part for login in _LOGIN.findall(url) for part in login)
    for written in (*logins, *_PASSWORD_PARAMETER.findall(url)):
        yield from (written, unquote(written))


def _key_in(path: Path) -> list[str]:
    """The lines of a private key. Taken singly, they are found in both JSON and PEM."""
    with suppress(OSError):  # its bridge says so
        return _KEY_LINE.findall(path.read_text("utf-8", "replace").replace("\\n", "\n"))
    return []
