"""HTTP for probes: capped in size and time, and kept to public addresses unless trusted."""

import asyncio
import errno
import os
import socket
from collections.abc import Mapping
from dataclasses import dataclass

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from core.errors import NotAllowed
from runners.probes.addresses import is_plainly_private, is_public
from runners.probes.failures import Broken, Outage, Unanswered

MAX_BYTES = 2 << 20
OPERATORS_ONLY = "Only operators can watch an address that is not public."
_MAX_REDIRECTS = 10
_REDIRECTS = (301, 302, 303, 307, 308)
_OUR_OWN_LIMITS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)


@dataclass(frozen=True, slots=True)
class Page:
    status: int
    headers: Mapping[str, str]
    text: str
    cut_short: bool
    next_page: URL | None

    @property
    def retry_after(self) -> int | None:
        seconds = self.headers.get("Retry-After", "")
        return min(int(seconds[:9]), 3600) if seconds.isdecimal() else None


def origin(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.raw_host, url.port


class _NotPublic(OSError):
    pass


def _public_socket(info: aiohttp.AddrInfoType) -> socket.socket:
    """Judges the very address about to be connected to, so no DNS answer can slip past."""
    family, kind, protocol, _, address = info
    if not is_public(str(address[0])):
        raise _NotPublic(OPERATORS_ONLY)
    return socket.socket(family, kind, protocol)


class Web:
    def __init__(
        self, environment: Mapping[str, str], time_limit: float, resolver: AbstractResolver | None
    ) -> None:
        self._proxies = {
            name.lower().removesuffix("_proxy"): value
            for name, value in sorted(environment.items())
            if name.lower().endswith("_proxy") and value
        }
        self._time_limit = time_limit
        self._resolver = resolver
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def get(
        self,
        url: URL,
        *,
        trusted: bool,
        headers: Mapping[str, str] | None = None,
        max_bytes: int = MAX_BYTES,
        follow: bool = True,
    ) -> Page:
        """Fetch it, giving `headers` to its own origin alone. Raises `Broken` or `NotAllowed`."""
        try:
            async with asyncio.timeout(self._time_limit):
                for _ in range(_MAX_REDIRECTS + 1):
                    async with self._session(trusted).get(
                        url,
                        headers=headers,
                        proxy=self._proxy(url) if trusted else None,
                        allow_redirects=False,
                    ) as response:
                        location = response.headers.get("Location")
                        if not (follow and location and response.status in _REDIRECTS):
                            return await _read(response, max_bytes)
                    earlier, url = url, url.join(URL(location))
                    if origin(url) != origin(earlier):
                        # They stay dropped, or another site could choose where they are sent.
                        headers = None
                    if url.scheme not in ("http", "https"):
                        raise Broken("It redirects to something that is not a web address.")
                    if not trusted and is_plainly_private(url.host or ""):
                        raise NotAllowed(OPERATORS_ONLY)
        except TimeoutError:
            raise Unanswered(f"{url.host} did not answer within {self._time_limit:g} s.") from None
        except (aiohttp.ClientError, ValueError) as error:
            raise _explained(error, url) from error
        raise Broken(f"It redirects more than {_MAX_REDIRECTS} times.")

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    def _session(self, trusted: bool) -> aiohttp.ClientSession:
        if trusted not in self._sessions:
            self._sessions[trusted] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    resolver=self._resolver,
                    socket_factory=None if trusted else _public_socket,
                    force_close=True,  # an old connection says nothing of whether it is up now
                    limit=0,  # or slow sites would make others wait, and so look down
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": "Checkback"},
            )
        return self._sessions[trusted]

    def _proxy(self, url: URL) -> str | None:
        host = url.host or ""
        exempt = [name.strip(" .") for name in self._proxies.get("no", "").lower().split(",")]
        if is_plainly_private(host) or any(
            n == "*" or f".{host}".endswith(f".{n}") for n in exempt
        ):
            return None
        return self._proxies.get(url.scheme)


async def _read(response: aiohttp.ClientResponse, max_bytes: int) -> Page:
    body = bytearray()
    # aiohttp decompresses as it is read, so the cap holds for what a small download unpacks to.
    while max_bytes and len(body) <= max_bytes and (chunk := await response.content.read(1 << 16)):
        body += chunk
    try:
        text = body[:max_bytes].decode(response.charset or "utf-8", errors="replace")
    except LookupError:
        raise Broken(f"Its character set, {response.charset}, is unknown.") from None
    link = response.links.get("next")
    next_page = URL(link["url"]) if link else None
    return Page(response.status, response.headers, text, len(body) > max_bytes, next_page)


def _explained(error: Exception, url: URL) -> Exception:
    match error:
        case aiohttp.ClientConnectorError(os_error=_NotPublic()):
            return NotAllowed(OPERATORS_ONLY)
        case OSError(errno=int(number)) if number in _OUR_OWN_LIMITS:  # the site may well be up
            return Outage(f"Checkback cannot open a connection: {os.strerror(number).lower()}.")
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
            return Outage(f"The proxy would not connect to {url.host}.")
        case aiohttp.ClientConnectorDNSError():
            return Outage(f"The host {url.host} is unknown.")
        case aiohttp.ClientConnectorCertificateError():
            reason = getattr(error.certificate_error, "verify_message", "it is not valid")
            return Broken(f"The certificate of {url.host} was refused: {reason}.")
        case aiohttp.ClientSSLError():
            return Broken(f"No secure connection to {url.host} could be made. Is it http://?")
        case aiohttp.ClientConnectorError(errno=int(number)):
            return Unanswered(f"{url.host} cannot be reached: {os.strerror(number).lower()}.")
        case aiohttp.ClientConnectionError() | aiohttp.ClientPayloadError():
            return Unanswered(f"The connection to {url.host} broke off.")
        case aiohttp.ClientResponseError():
            return Broken(f"What {url.host} answers is not HTTP.")
    return Broken("The address, or one that it redirects to, is not valid.")
