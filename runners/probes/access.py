"""The credentials that an operator lends to watches, and who may use them."""

import re
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

_PORTS = {"https": 443, "http": 80}
_NAME = r"[\w!#$%&*+.^|~-]+"
# A value such as a cookie may hold a semicolon, so a semicolon ends an entry only if another entry
# follows it.
_BETWEEN = re.compile(rf"[;,]?\s*(?:\n|$)|[;,](?=\s*[^\s=]+\s+{_NAME}:)", re.ASCII)
_ENTRY = re.compile(rf"(?P<host>\S+)\s+(?P<name>{_NAME}): *(?P<value>[ -~]+)", re.ASCII)


@dataclass(frozen=True, slots=True)
class BoundHeader:
    origin: tuple[str, str, int]  # scheme, host and port
    name: str
    value: str = field(repr=False)

    def secrets(self) -> Iterator[str]:
        """The value, and the parts of it that a server might repeat."""
        scheme, _, token = self.value.partition(" ")
        yield from (self.value, token)
        yield from re.findall(r"=([^;\s]+)", self.value)
        if scheme.lower() == "basic":
            with suppress(ValueError):
                yield b64decode(token).decode().partition(":")[2]


@dataclass(frozen=True, slots=True)
class WatchAccess:
    github_token: str | None = field(default=None, repr=False)
    github_api_url: str = "https://api.github.com"
    github_repos: Sequence[str] = ()  # where a member's watch may use the token
    headers: Sequence[BoundHeader] = ()

    def members_may_read(self, repo: str) -> bool:
        owner = repo.partition("/")[0]
        return any(name.lower() in self.github_repos for name in (repo, f"{owner}/*", "*"))

    def headers_for(self, origin: tuple[str, str | None, int | None]) -> dict[str, str]:
        return {h.name: h.value for h in self.headers if h.origin == origin}


def read_headers(listed: str) -> tuple[BoundHeader, ...]:
    """Read `HOST Name: value` entries. The `ValueError` repeats nothing that may be secret."""
    entries = filter(None, map(str.strip, _BETWEEN.split(listed)))
    return tuple(_read_header(entry, number) for number, entry in enumerate(entries, 1))


def read_repos(listed: str) -> tuple[str, ...]:
    repos = []
    for entry in re.findall(r"[^\s,;]+", listed.lower()):
        repo = re.sub(r"^(?:https?://[^/]+|github\.com)/|(?:\.git)?/?$", "", entry)
        if not re.fullmatch(r"[\w-]+/(?:[\w.-]+|\*)|\*", repo, re.ASCII):
            raise ValueError(f"{entry} is not owner/name, owner/* or *")
        repos.append(repo)
    return tuple(repos)


def _read_header(entry: str, number: int) -> BoundHeader:
    match = _ENTRY.fullmatch(entry)
    if not match:
        raise ValueError(f"entry {number} is not like “ci.example.com Authorization: Bearer TOKEN”")
    with suppress(ValueError):
        url = urlsplit(match["host"] if "://" in match["host"] else f"https://{match['host']}")
        is_bare = url.path in ("", "/") and not url.query and not re.search(r"[@*]", url.netloc)
        if url.scheme in _PORTS and url.hostname and is_bare:
            origin = (
                url.scheme,
                url.hostname.encode("idna").decode(),
                url.port or _PORTS[url.scheme],
            )
            return BoundHeader(origin, match["name"], match["value"])
    raise ValueError(f"entry {number} must begin with one host, with no path, login or wildcard")
