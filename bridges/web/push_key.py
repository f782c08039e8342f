"""The key that signs every push. Its functions import cryptography only when they are called."""

import asyncio
import base64

from core.api import pushes
from core.model.context import Context


async def signing_key(ctx: Context) -> str:
    """The stored key, which is made at the first call."""
    return await pushes.keep_key(ctx, await asyncio.to_thread(_new_key))


def _new_key() -> str:
    from cryptography.hazmat.primitives.asymmetric import ec

    number = ec.generate_private_key(ec.SECP256R1()).private_numbers().private_value
    return _encoded(number.to_bytes(32))


def public_half(private_key: str) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
    from py_vapid import Vapid

    key = Vapid.from_string(private_key).public_key
    return _encoded(key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint))


def _encoded(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).rstrip(b"=").decode()
