"""The one place where the parts are put together."""

import gc
import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from bridges.platform import ChatBridge, PlatformSettings
from checkback.agents_file import (
    API,
    backend_for,
    load_agents,
    load_hosts,
    require_possible_models,
    why_impossible,
)
from checkback.env_file import load_env_file
from checkback.open_files import raise_open_file_limit
from checkback.platforms import PLATFORMS
from checkback.secrets import find_secrets, protected_paths
from checkback.settings import Settings, read, read_platforms
from core.api.jobs import UNBUFFERED
from core.clock import Clock
from core.errors import Refused
from core.model.context import Context
from core.model.file_links import FileLinks, signing_key
from core.model.people import Access
from core.ports.mcp import McpServer
from core.ports.runner import BUILT_IN, Agent, Program
from core.secrets import Secrets
from runners.builtin import BuiltInRunner
from runners.disk import LocalDisk
from runners.folders.local import LocalFolders
from runners.jobs.host import LocalJobHost
from runners.mcp_client.clients import McpClientPool
from runners.on_demand import ModelRunner, RunnerOnDemand
from runners.probes.access import WatchAccess
from runners.probes.on_demand import ProbesOnDemand
from runners.ssh.host import SshHost
from runners.terminal.waking import LocalTerminals
from runners.voice import Endpoint, LocalWhisper
from storage.errors import StorageError
from storage.opening import opened

if TYPE_CHECKING:
    from runners.ssh.remote import SshRemote

MODEL_BACKENDS = {
    "api": "runners.api.runner:ApiRunner",
    "claude-native": "runners.claude.runner:ClaudeRunner",
    "codex-native": "runners.codex.runner:CodexRunner",
    "acp": "runners.acp.runner:AcpRunner",
}

# With the default of 700, a batch's rows are walked again and again while they are in use.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


@dataclass(frozen=True, slots=True)
class Configuration:
    settings: Settings
    platforms: Mapping[str, PlatformSettings]
    agents: Mapping[str, Agent]
    secrets: Secrets
    wrong_platforms: Mapping[str, str]  # left out, so that a typo in one stops no other
    hosts: Mapping[str, SshHost]

    @property
    def protected(self) -> list[Path]:
        return protected_paths(self.settings, self.platforms.values())


@dataclass(frozen=True, slots=True)
class Parts:
    ctx: Context
    bridges: Mapping[str, ChatBridge[Any]]
    model_runners: Mapping[str, ModelRunner]
    mcp: McpClientPool


def configure() -> Configuration:
    """Read and check everything that can be wrong before anything starts."""
    env_file_names = load_env_file()
    settings = read(Settings)
    platforms, wrong = read_platforms()
    agents_file = settings.make_home() / "agents.toml"
    agents = load_agents(agents_file, model=settings.model, workdir=settings.workdir)
    hosts = load_hosts(agents_file)
    require_possible_models(agents)
    prefixes = tuple(PLATFORMS[name].settings.model_config["env_prefix"] for name in wrong)
    unread = {name for name in os.environ if name.startswith(prefixes)}
    servers = [server for agent in agents for server in agent.mcp_servers]
    programs: list[McpServer | Program] = [
        *servers,
        *(agent.program for agent in agents if agent.program),
    ]
    secrets = find_secrets(settings, platforms.values(), env_file_names | unread, programs)
    return Configuration(settings, platforms, {a.id: a for a in agents}, secrets, wrong, hosts)


def model_runner(config: Configuration, backend: str) -> ModelRunner:
    """Import the runner of one of `MODEL_BACKENDS`, and make it."""
    runner: Callable[..., ModelRunner] = resolve_name(MODEL_BACKENDS[backend])
    if backend == API:
        return runner(config.protected)
    state = config.settings.home / backend.removesuffix("-native")
    return runner(os.environ, config.secrets.names, config.protected, state)


def ssh_remotes(config: Configuration) -> dict[str, "SshRemote"]:
    """The `ssh` processes get none of our secrets, so that no SendEnv can pass one on."""
    if not config.hosts:
        return {}
    from runners.ssh.remote import SshRemote

    folder, environment = config.settings.jobs_folder, config.secrets.scrub(os.environ)
    return {name: SshRemote(host, folder, environment) for name, host in config.hosts.items()}


@asynccontextmanager
async def assemble(config: Configuration, clock: Clock) -> AsyncIterator[Parts]:
    raise_open_file_limit()
    settings = config.settings
    uploads = settings.home / "uploads"
    uploads.mkdir(mode=0o700, exist_ok=True)
    job_environment = UNBUFFERED | config.secrets.scrub(os.environ)
    async with AsyncExitStack() as stack:
        try:
            db = await stack.enter_async_context(opened(settings.database, settings.backups))
        except StorageError as error:
            setting = "CHECKBACK_DATABASE_URL" if settings.database_url else "CHECKBACK_HOME"
            raise Refused(f"{setting}: {error}") from None
        runners = {
            backend: RunnerOnDemand(partial(model_runner, config, backend))
            for backend in MODEL_BACKENDS
        }
        remotes = ssh_remotes(config)
        bridges = {
            name: PLATFORMS[name].bridge(platform, clock)
            for name, platform in config.platforms.items()
        }
        prober = ProbesOnDemand(
            clock,
            job_environment,
            _watch_access(settings),
            protected=config.protected,
            jobs_folder=settings.jobs_folder,
            remotes=remotes,
        )
        mcp = McpClientPool(clock, os.environ)
        for close in (prober.close, mcp.close, *(r.close for r in runners.values())):
            stack.push_async_callback(close)
        for remote in remotes.values():
            stack.push_async_callback(remote.close)
        for bridge in bridges.values():
            stack.push_async_callback(bridge.close)
        url = settings.public_url
        file_links = FileLinks(str(url), await db.write(signing_key)) if url else None
        ctx = Context(
            db=db,
            clock=clock,
            rules=settings,
            access=Access(settings.allow, settings.operators),
            secrets=config.secrets,
            agents=config.agents,
            runners={BUILT_IN: BuiltInRunner(), **runners},
            backend_for=backend_for,
            why_impossible=why_impossible,
            bridges=bridges,
            jobs=LocalJobHost(settings.jobs_folder),
            remotes=remotes,
            job_environment=job_environment,
            prober=prober,
            transcribe=_transcriber(settings).transcribe,
            disk=LocalDisk(config.protected),
            folders=LocalFolders(job_environment, config.secrets, config.protected),
            mcp=mcp,
            uploads=uploads,
            file_links=file_links,
            terminals=LocalTerminals(settings.home, job_environment, clock),
            host=f"{settings.host_name}:{settings.home}",  # jobs are kept in the home
            single_connection=[name for name, p in config.platforms.items() if p.single_connection],
        )
        gc.freeze()  # or each full collection would stop everything to walk all that was imported
        stack.callback(gc.unfreeze)
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        yield Parts(ctx, bridges, runners, mcp)


def _watch_access(settings: Settings) -> WatchAccess:
    return WatchAccess(
        os.environ.get("GITHUB_TOKEN", "").strip(),
        os.environ.get("GITHUB_API_URL") or "https://api.github.com",
        settings.github_repos,
        settings.bound_headers,
    )


def _transcriber(settings: Settings) -> Endpoint | LocalWhisper:
    if settings.transcription_url is None:
        return LocalWhisper(settings.whisper_model)
    key = settings.transcription_api_key
    url = str(settings.transcription_url)
    return Endpoint(url, settings.transcription_model, key.get_secret_value() if key else None)
