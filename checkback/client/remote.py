"""A command's own connection to a host, for what it does without the service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from checkback.agents_file import load_hosts
from checkback.client import Client
from checkback.secrets import find_secrets
from checkback.settings import configured_platforms
from core.errors import Refused
from core.ports.remotes import OutOfReach, find_host
from runners.ssh.remote import SshRemote


@asynccontextmanager
async def connected(client: Client, name: str) -> AsyncIterator[SshRemote]:
    """Raises `Refused` if the host is unknown or out of reach."""
    settings = client.settings
    host = find_host(load_hosts(settings.home / "agents.toml"), name)
    secrets = find_secrets(settings, configured_platforms().values(), client.env_file_names)
    remote = SshRemote(host, settings.jobs_folder, secrets.scrub(client.environment))
    try:
        yield remote
    except OutOfReach as failure:
        raise Refused(failure.about(host.name)) from None
    finally:
        await remote.close()
