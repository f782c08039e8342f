"""`${NAME}` and `${NAME:-default}` in a server's entry."""

import re
from collections.abc import Mapping

from core.ports.mcp import ServerDown

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")


def expand(text: str, environment: Mapping[str, str]) -> str:
    """A variable that is not set takes down its own server, and nothing else."""

    def value(found: re.Match[str]) -> str:
        name, default = found.groups()
        if (text := environment.get(name, "").strip() or default) is None:
            raise ServerDown(f"{name} is not set, in .env or in the environment")
        return str(text)

    return VARIABLE.sub(value, text)
