"""Checks on a platform's settings. Their errors name the variable and never quote its value."""

import re

from pydantic import SecretStr

_AFTER_THE_SCHEME = r"s?://(\[[\da-fA-F:]+\]|[\w.-]+)(:(?P<port>\d{1,5}))?(/\S*)?"


def is_url(text: str, scheme: str = "http") -> bool:
    """Whether it is an address with this scheme, or with its secure form."""
    url = re.fullmatch(scheme + _AFTER_THE_SCHEME, text)
    return url is not None and int(url["port"] or 0) < 2**16


def checked_url(variable: str, url: str, example: str, scheme: str = "http") -> str:
    if not is_url(url, scheme):
        raise ValueError(f"{variable} must be an address such as {example}")
    return url


def checked_secret(
    variable: str, secret: SecretStr | None, pattern: str, wanted: str, pasted_after: str = ""
) -> SecretStr | None:
    """The secret without `pasted_after`, which people tend to copy along with it."""
    if secret is None:
        return None
    value = secret.get_secret_value().strip().removeprefix(pasted_after)
    if not re.fullmatch(pattern, value, re.ASCII):
        raise ValueError(f"{variable} must be {wanted}")
    return SecretStr(value)


def revealed(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""
