"""`checkback doctor`."""

import asyncio
import difflib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import typer
from pydantic_settings import BaseSettings

from bridges.platform import Finding, PlatformSettings
from checkback.cli import doctor_agents, doctor_terminals
from checkback.cli.app import Json
from checkback.cli.screen import GREEN, RED, indented, say
from checkback.client import Client
from checkback.discovery import Mode
from checkback.env_file import ENV_FILE
from checkback.platforms import PLATFORMS
from checkback.settings import Settings
from checkback.wiring import Configuration, configure, ssh_remotes
from core.api.responses import People, Status
from core.errors import Refused
from core.model.people import platform_of
from core.ports.remotes import OutOfReach
from core.ports.terminal import PROGRAMS
from core.wording import counted
from runners.ssh.connection import RequestFailed
from runners.ssh.remote import SshRemote

Findings = Mapping[str, Sequence[Finding]]  # by subject

_CHECK_TIMEOUT = 60


def doctor(as_json: Json = False) -> None:
    """Check the settings, the database, each agent, host, terminal hook and bridge.

    Exits with 1 on a fault.
    """
    found = asyncio.run(_examine())
    faults = sum(bool(finding.fix) for findings in found.values() for finding in findings)
    if as_json:
        listed = [{"subject": s, **asdict(f)} for s, findings in found.items() for f in findings]
        print(json.dumps({"faults": faults, "findings": listed}, indent=2))
    else:
        for subject, findings in found.items():
            show(subject, findings)
        say()
        say(f"{counted(faults, 'fault')} found." if faults else "No faults.")
    raise typer.Exit(1 if faults else 0)


def show(subject: str, findings: Sequence[Finding]) -> None:
    for finding in findings:
        say(
            f"{'✗' if finding.fix else '✓'} {subject}: {finding.text}",
            RED if finding.fix else GREEN,
        )
        if finding.fix:
            say(indented(f"Fix: {finding.fix}", 2))


async def diagnose(name: str, settings: PlatformSettings, running: bool) -> Sequence[Finding]:
    try:
        async with asyncio.timeout(_CHECK_TIMEOUT):
            return await PLATFORMS[name].diagnose(settings, running)
    except TimeoutError:
        return [Finding(f"no answer within {_CHECK_TIMEOUT} s", "Check this machine's network.")]


async def _examine() -> Findings:
    try:
        config = configure()
    except Refused as refusal:
        fix = "Correct it, and run `checkback doctor` again for the other checks."
        return {"Settings": [Finding(str(refusal), fix)]}
    found: dict[str, Sequence[Finding]] = {"Settings": _settings(config)}
    running: set[str] = set()
    let_in = None
    try:
        async with Client(Mode.API_ONLY) as client:
            status, service = await client.get(Status, "/api/status"), await client.service()
            let_in = await client.get(People, "/api/people")
    except Refused as refusal:
        fix = "Start the database or correct CHECKBACK_DATABASE_URL; see that its disk has room."
        found["Database"] = [Finding(str(refusal), fix)]
    else:
        kind = "SQLite" if config.settings.on_sqlite else "PostgreSQL"
        found["Database"] = [Finding(f"{kind} answers, and its schema is current")]
        found["Service"] = [Finding("not running; `checkback serve` starts it")]
        if service and service.lasting:
            running = {bridge.platform for bridge in status.bridges}
            found["Service"] = [Finding(f"running at {service.url}"), *_service(config, status)]
    checks = {
        f"Agent {agent.id}": doctor_agents.examine(config, agent)
        for agent in config.agents.values()
    }
    checks |= {f"Host {name}": try_host(remote) for name, remote in ssh_remotes(config).items()}
    for program, about in PROGRAMS.items():
        checks[about.title] = doctor_terminals.examine(program, config.settings.home)
    for name, settings in config.platforms.items():
        checks[PLATFORMS[name].title] = _bridge(name, settings, name in running, let_in)
    found |= zip(checks, await asyncio.gather(*checks.values()), strict=True)
    if not config.platforms:
        found["Bridges"] = [Finding("none is set up; `checkback setup` connects one")]
    redact = config.secrets.redact
    return {
        subject: [Finding(redact(f.text), f.fix and redact(f.fix)) for f in findings]
        for subject, findings in found.items()
    }


def _settings(config: Configuration) -> list[Finding]:
    source = (
        f"{ENV_FILE.absolute()} and the environment" if ENV_FILE.is_file() else "the environment"
    )
    findings = [Finding(f"read from {source}; the home is {config.settings.home}")]
    fix = "Correct it and restart Checkback. Until then that platform is left out."
    findings += [Finding(why, fix) for why in config.wrong_platforms.values()]
    groups: list[type[BaseSettings]] = [Settings, *(p.settings for p in PLATFORMS.values())]
    for group in groups:
        prefix = group.model_config["env_prefix"]
        known = [field.upper() for field in group.model_fields]
        for rest in (name.removeprefix(prefix) for name in os.environ if name.startswith(prefix)):
            if rest not in known and (meant := difflib.get_close_matches(rest, known, 1, 0.8)):
                fix = f"Rename it to {prefix}{meant[0]}, if that is what was meant."
                findings.append(Finding(f"{prefix}{rest} is not a setting", fix))
    return findings


def _service(config: Configuration, status: Status) -> list[Finding]:
    findings = [
        Finding(
            f"the {bridge.platform} bridge is down: {bridge.detail}",
            "It reconnects by itself. If its settings have changed, restart Checkback.",
        )
        for bridge in status.bridges
        if not bridge.connected
    ]
    findings += [
        Finding(f"it started without the {name} bridge", "Restart Checkback, in this folder.")
        for name in config.platforms.keys() - {bridge.platform for bridge in status.bridges}
    ]
    findings += [
        Finding(f"fault in the {source}: {why}", "It is retried. The log has the details.")
        for source, why in status.faults.items()
    ]
    return findings


async def try_host(remote: SshRemote) -> Sequence[Finding]:
    fix = "Make that folder there, or correct `workdir` in agents.toml."
    try:
        there = await remote.connection.ask("describe", workdir=remote.workdir)
    except OutOfReach as failure:
        return [Finding(f"out of reach: {failure.cause}", failure.fix)]
    except RequestFailed as error:
        return [Finding(f"its folder {remote.workdir} cannot be used: {error}", fix)]
    finally:
        await remote.close()
    if not there["has_workdir"]:
        return [Finding(f"it has no folder {remote.workdir}", fix)]
    return [Finding(f"answers, with Python {there['python']}; jobs run in {remote.workdir}")]


async def _bridge(
    name: str, settings: PlatformSettings, running: bool, let_in: People | None
) -> Sequence[Finding]:
    findings = list(await diagnose(name, settings, running))
    if let_in and all(platform_of(person.id) != name for person in let_in.people):
        fix = (
            "With Checkback running, send the bot a direct message and run "
            "`checkback pair CODE --operator` with the code it gives. Or set CHECKBACK_ALLOW."
        )
        findings.append(Finding("nobody is allowed", fix))
    return findings
