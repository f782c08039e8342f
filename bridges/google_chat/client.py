"""Google's blocking client, called from the event loop."""

import asyncio
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import google.auth
import httplib2
from google.auth.exceptions import DefaultCredentialsError
from google.oauth2.service_account import Credentials
from google_auth_httplib2 import AuthorizedHttp, Request
from googleapiclient.discovery import build

from bridges.downloads import download
from bridges.google_chat.errors import translated
from bridges.google_chat.settings import GoogleChatSettings
from core.ports.bridge import TokenRefused

SCOPES = {
    "chat": "https://www.googleapis.com/auth/chat.bot",
    "pubsub": "https://www.googleapis.com/auth/pubsub",
}
_CALL_SECONDS = 30.0

Json = dict[str, Any]
T = TypeVar("T")


class Client:
    """One of the APIs in `SCOPES`, used as the configured service account and nobody else."""

    def __init__(self, name: str, settings: GoogleChatSettings, scope: str = "") -> None:
        self._name = name
        self._scope = scope or SCOPES[name]
        self._settings = settings
        self._lock = threading.Lock()
        self._credentials: Any = None
        self._collections: dict[str, Any] = {}

    async def sign_in(self) -> str:
        """Get a new token, and return the service account's address."""
        self._credentials = None
        credentials = await _in_thread(self._signed_in)
        return str(credentials.service_account_email)

    async def call(self, method: str, *, within: float = _CALL_SECONDS, **arguments: Any) -> Json:
        """Call a method by its name in Google's reference, such as `spaces.messages.create`."""

        def execute() -> Json:
            credentials = self._signed_in()
            # httplib2 is not thread-safe, so no two calls share a connection.
            with closing(AuthorizedHttp(credentials, httplib2.Http(timeout=within))) as http:
                reply = self._request(credentials, method, arguments).execute(http=http)
            if not isinstance(reply, dict):
                raise ValueError("the reply is not a JSON object")
            return reply

        try:
            return await _in_thread(execute)
        except TokenRefused:
            self._credentials = None  # the token that is kept would look valid for up to an hour
            raise

    async def download(self, resource: str) -> bytes:
        """An attachment. httplib2 would read all of it into memory, whatever its size."""

        def prepare() -> tuple[str, dict[str, str]]:
            credentials = self._signed_in()
            request = self._request(credentials, "media.download_media", {"resourceName": resource})
            return request.uri, {"Authorization": f"Bearer {credentials.token}"}

        return await download(*await _in_thread(prepare))

    def _signed_in(self) -> Any:
        with self._lock:
            credentials = self._credentials
            if credentials is None or not credentials.valid:
                # The file is read for each new token, so a replaced key needs no restart.
                credentials = self._load_credentials()
                with closing(httplib2.Http(timeout=_CALL_SECONDS)) as http:
                    credentials.refresh(Request(http))
                self._credentials = credentials
            return credentials

    def _load_credentials(self) -> Any:
        path = self._settings.credentials
        if path is None:
            raise TokenRefused("GOOGLE_CHAT_CREDENTIALS is not set")
        if not isinstance(path, Path):
            return _default_credentials(self._scope)
        try:
            return Credentials.from_service_account_info(  # type: ignore[no-untyped-call]
                json.loads(path.read_bytes()), scopes=[self._scope]
            )
        except OSError as error:
            raise TokenRefused(
                f"GOOGLE_CHAT_CREDENTIALS: cannot read {path}: {error.strerror}"
            ) from None
        except (ValueError, AttributeError, TypeError):
            raise TokenRefused(
                f"GOOGLE_CHAT_CREDENTIALS: {path} is not a service account's JSON key"
            ) from None

    def _request(self, credentials: Any, method: str, arguments: Json) -> Any:
        path, _, verb = method.rpartition(".")
        with self._lock:
            # Building a collection is slow: the client writes a docstring for every schema.
            if path not in self._collections:
                root = self._settings.api_url
                service = build(
                    self._name,
                    "v1",
                    credentials=credentials,  # without them it would search the machine
                    client_options={"api_endpoint": f"{root.rstrip('/')}/"} if root else None,
                    static_discovery=True,
                    cache_discovery=False,
                )
                self._collections[path] = reduce(
                    lambda parent, name: getattr(parent, name)(), path.split("."), service
                )
        return getattr(self._collections[path], verb)(**arguments)


def _default_credentials(scope: str) -> Any:
    """Find Application Default Credentials.

    This runs only if they are configured, since the search ends with a request to the machine's
    metadata server.
    """
    try:
        credentials, _ = google.auth.default(scopes=[scope])
    except DefaultCredentialsError as error:
        raise TokenRefused(
            f"No usable Application Default Credentials were found: {error.args[0]!s:.200}"
        ) from None
    if not getattr(credentials, "service_account_email", None):
        raise TokenRefused("The Application Default Credentials are not a service account's")
    return credentials


async def _in_thread(work: Callable[[], T]) -> T:
    """Run `work` on a daemon thread: on an executor's, a long pull would hold up the exit."""
    outcome: Future[T] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                with translated():
                    result = work()
            except Exception as error:
                outcome.set_exception(error)
            else:
                outcome.set_result(result)

    threading.Thread(target=run, name="google-chat", daemon=True).start()
    return await asyncio.wrap_future(outcome)
