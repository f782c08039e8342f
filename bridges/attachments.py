"""What the bridges that upload a post's files have in common."""

import asyncio

from bridges.fallback import ContentRefused
from core.ports.bridge import Attachment, Post


def has_words(post: Post) -> bool:
    """A post that is nothing but files needs no message before them."""
    return not post.files or any((post.text, post.folded, post.footer, post.buttons, post.pings))


async def content_of(file: Attachment) -> bytes:
    """Raises `ContentRefused`, so that `Attachment.instead` is sent."""
    try:
        return await asyncio.to_thread(file.path.read_bytes)
    except OSError as error:
        raise ContentRefused(f"{file.name} cannot be read ({error.strerror})") from None
