"""Saying the same words more plainly when a service refuses their rich form."""

import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from core.ports.bridge import BadRequest, PartT

log = logging.getLogger(__name__)

T = TypeVar("T")


class ContentRefused(BadRequest):
    """The fault may lie in the message's markup, blocks, buttons or file."""


async def with_fallback(
    call: Callable[[PartT], Awaitable[T]], part: PartT, *simplifiers: Callable[[PartT], PartT]
) -> T:
    """Make the call with `part`, and after each refusal with the next simpler form of it."""
    try:
        return await call(part)
    except ContentRefused as refusal:
        for number, simplify in enumerate(simplifiers, 1):
            if (simpler := simplify(part)) != part:
                log.warning("A message is sent in a plainer form: %s", refusal)
                return await with_fallback(call, simpler, *simplifiers[number:])
        raise
