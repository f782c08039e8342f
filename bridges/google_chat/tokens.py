"""Proof that an HTTP request comes from Google Chat, and is meant for this app."""

import asyncio
import math
from collections.abc import Mapping
from typing import Any

from google.auth import jwt
from pydantic import TypeAdapter, ValidationError

from bridges.downloads import download
from bridges.google_chat.settings import GoogleChatSettings
from core.clock import Clock
from core.ports.bridge import DeliveryError, RetryAfter

CHAT_ACCOUNT = "chat@system.gserviceaccount.com"
_CHAT_CERTS = f"https://www.googleapis.com/service_accounts/v1/metadata/x509/{CHAT_ACCOUNT}"
_SIGN_IN_CERTS = "https://www.googleapis.com/oauth2/v1/certs"
_SIGN_IN_ISSUERS = ("accounts.google.com", "https://accounts.google.com")
_ADD_ON_DOMAIN = "@gcp-sa-gsuiteaddons.iam.gserviceaccount.com"

_SKEW_SECONDS = 60
_KEEP_SECONDS = 3600.0
_REFETCH_SECONDS = 60.0  # so that made-up key ids cannot keep us fetching
_RETRY_SECONDS = 2.0

_CERTIFICATES = TypeAdapter(dict[str, str])


class Untrusted(Exception):
    """Why a request is refused, in words for the log. It never holds the token."""


class Misaddressed(Untrusted):
    """Google Chat did sign the token, so the likely fault is in the settings."""


class Certificates:
    """Google's public keys at one address, kept for an hour."""

    def __init__(self, url: str, clock: Clock) -> None:
        self._url = url
        self._clock = clock
        self._lock = asyncio.Lock()
        self._by_id: dict[str, str] = {}
        self._fetched = self._failed = -math.inf
        self._failure = ""

    async def find(self, key_id: str) -> str | None:
        """Raises `RetryAfter` if the key is unknown and Google cannot be asked."""
        if key_id in self._by_id and self._lock.locked():
            return self._by_id[key_id]
        async with self._lock:
            now = self._clock.steady()
            fresh_for = _KEEP_SECONDS if key_id in self._by_id else _REFETCH_SECONDS
            if now - self._fetched >= fresh_for and now - self._failed >= _RETRY_SECONDS:
                await self._fetch()
        if self._failure and key_id not in self._by_id:
            raise RetryAfter(f"Google's certificates at {self._url}: {self._failure}")
        return self._by_id.get(key_id)

    async def _fetch(self) -> None:
        try:
            self._by_id = _CERTIFICATES.validate_json(await download(self._url))
        except (DeliveryError, ValidationError) as error:
            self._failed = self._clock.steady()
            self._failure = str(error) if isinstance(error, DeliveryError) else "none are there"
        else:
            self._fetched, self._failure = self._clock.steady(), ""


def certificates_url(settings: GoogleChatSettings, signed_by_chat: bool) -> str:
    return settings.certs_url or (_CHAT_CERTS if signed_by_chat else _SIGN_IN_CERTS)


class Verifier:
    """Chat signs a token for a project number itself; one for a URL is a Google ID token."""

    def __init__(self, settings: GoogleChatSettings, clock: Clock) -> None:
        self._settings = settings
        self._certificates = {
            by_chat: Certificates(certificates_url(settings, by_chat), clock)
            for by_chat in (True, False)
        }

    async def verify(self, authorization: str) -> None:
        """Check an Authorization header. Raises `Untrusted`, or `RetryAfter` if it cannot tell."""
        if not self._settings.audience:
            raise Untrusted("GOOGLE_CHAT_AUDIENCE is not set, so no event is taken over HTTP")
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise Untrusted("it has no bearer token")
        self._check_parties(await self._signed_claims(token.strip()))

    async def _signed_claims(self, token: str) -> Mapping[str, Any]:
        try:
            header = jwt.decode_header(token)  # type: ignore[no-untyped-call]
            issuer = jwt.decode(token, verify=False).get("iss")  # type: ignore[no-untyped-call]
        except (ValueError, RecursionError):
            raise Untrusted("its token is not a JWT") from None  # the library's words quote it
        if issuer != CHAT_ACCOUNT and issuer not in _SIGN_IN_ISSUERS:
            raise Untrusted(f"its token was issued by {issuer!r:.200}, not by Google Chat")
        if header.get("alg") != "RS256":
            raise Untrusted("its token is not signed with RS256")
        certificate = await self._certificates[issuer == CHAT_ACCOUNT].find(str(header.get("kid")))
        if certificate is None:
            raise Untrusted("its token names a key that Google does not publish")
        try:
            claims: Mapping[str, Any] = jwt.decode(  # type: ignore[no-untyped-call]
                token, certs=certificate, clock_skew_in_seconds=_SKEW_SECONDS
            )
        except (ValueError, TypeError) as error:
            raise Untrusted(f"its token is not valid: {error}") from None
        return claims

    def _check_parties(self, claims: Mapping[str, Any]) -> None:
        settings, by_chat = self._settings, claims["iss"] == CHAT_ACCOUNT
        if not by_chat and claims.get("email_verified") is not True:
            raise Untrusted("its token has no verified email")
        account = CHAT_ACCOUNT if by_chat else str(claims.get("email"))
        if account != CHAT_ACCOUNT and not account.endswith(_ADD_ON_DOMAIN):
            raise Untrusted(f"its token belongs to {account!r:.200}, not to Google Chat")
        if claims.get("aud") != settings.audience:
            raise Misaddressed(
                f"its token's audience is {claims.get('aud')!r:.300}, "
                f"but GOOGLE_CHAT_AUDIENCE is {settings.audience!r}"
            )
        # The whole address counts: Google signs such tokens for everybody's add-ons.
        if account != (settings.add_on_account or CHAT_ACCOUNT):
            raise Misaddressed(
                f"its token belongs to the account {account!r:.200}, "
                f"but GOOGLE_CHAT_ADD_ON_ACCOUNT is {settings.add_on_account or 'not set'}"
            )
        if by_chat == bool(settings.endpoint_url):
            raise Untrusted("its token's issuer does not sign for this kind of audience")
