"""Finding the service's secrets among its settings."""

import os
import re
from collections.abc import Collection, Iterable
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr
from pydantic_settings import BaseSettings

from checkback.settings import Settings
from core.secrets import Secrets

_SECRET_LOOKING = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
# The model SDKs and the GitHub probe read these for themselves.
_OURS = re.compile(r"(CHECKBACK|ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE|GITHUB)_|\w+_API_KEY$")


def find_secrets(
    settings: Settings, others: Iterable[BaseSettings], env_file_names: Collection[str]
) -> Secrets:
    """Other tokens in the environment are the user's, and their commands may need them."""
    names = {
        name
        for name in os.environ
        if _SECRET_LOOKING.search(name) and (_OURS.match(name) or name in env_file_names)
    }
    values = [settings.token, settings.local_key, *(os.environ[name].strip() for name in names)]
    for group in (settings, *others):
        for field, value in group:
            if isinstance(value, SecretStr):
                names.add(f"{group.model_config.get('env_prefix', '')}{field}".upper())
                values.append(value.get_secret_value())
    if password := urlsplit(settings.database).password:
        values += [password, unquote(password)]
    return Secrets(names, values)
