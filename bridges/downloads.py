"""Fetching a file that someone attached, without ever holding more than the limit."""

import mimetypes
from collections.abc import Mapping
from http import HTTPStatus

import aiohttp

from core.ports.bridge import MAX_FILE_BYTES, BadRequest, RetryAfter

_TIMEOUT = aiohttp.ClientTimeout(total=120, sock_connect=15, sock_read=30)


def media_type_of(name: str, declared: str | None) -> str:
    """What the service says that a file is, or else what its name suggests."""
    media_type = declared or mimetypes.guess_type(name)[0] or "application/octet-stream"
    return media_type.partition(";")[0]


def too_large(limit: int = MAX_FILE_BYTES) -> BadRequest:
    return BadRequest(f"the file is larger than {limit / 2**20:g} MB")


async def download(
    url: str, headers: Mapping[str, str] | None = None, limit: int = MAX_FILE_BYTES
) -> bytes:
    """The body at `url`. Its `DeliveryError`s never quote the address, which may be signed."""
    try:
        async with (
            aiohttp.ClientSession(
                timeout=_TIMEOUT, raise_for_status=True, trust_env=True
            ) as session,
            session.get(url, headers=headers) as response,
        ):
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if max(len(body), response.content_length or 0) > limit:
                    raise too_large(limit)
            return bytes(body)
    except aiohttp.ClientResponseError as error:
        why = f"the file could not be fetched (HTTP {error.status})"
        if error.status == HTTPStatus.TOO_MANY_REQUESTS or error.status >= 500:
            raise RetryAfter(why) from None
        raise BadRequest(why) from None
    except aiohttp.InvalidURL:
        raise BadRequest("the file has no valid address") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise RetryAfter(f"the file could not be fetched ({type(error).__name__})") from None
