"""Telling a file's type from its bytes, because its name and declared type are often wrong."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

OPAQUE = "application/octet-stream"

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "application/pdf": rb"%PDF-",
}
# PowerShell writes its logs in UTF-16.
_UTF16_BY_BOM = {BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be"}


def media_type_of(content: bytes, claimed: str) -> str:
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return media_type
    claimed = claimed.partition(";")[0].strip().lower()
    return OPAQUE if claimed in _SIGNATURES else claimed or OPAQUE


def encoding_of(content: bytes) -> str | None:
    """None if the content is not text. Like Git, this looks for a NUL only near the start."""
    if media_type_of(content, "") != OPAQUE:
        return None
    return _UTF16_BY_BOM.get(content[:2]) or (None if b"\0" in content[:8000] else "utf-8")


def text_of(content: bytes) -> str | None:
    if encoding := encoding_of(content):
        return content.decode(encoding, "replace").removeprefix("\ufeff").replace("\0", "")
    return None
