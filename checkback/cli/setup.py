"""`checkback setup`: from nothing to a bot that knows its operator."""

import asyncio
import getpass
import inspect
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from bridges.platform import Finding, Platform, PlatformSettings, Question
from checkback.cli.doctor import diagnose, show
from checkback.cli.screen import BOLD, RED, YELLOW, indented, say
from checkback.cli.setup_pairing import pair_operator
from checkback.cli.setup_terminal import set_up_terminal
from checkback.client import Client, NotRunning
from checkback.env_file import ENV_FILE, load_env_file, update_env_file
from checkback.platforms import PLATFORMS
from checkback.settings import read
from core.api.responses import Status
from core.errors import Refused
from core.ports.bridge import DeliveryError
from core.ports.terminal import PROGRAMS

_NAMES = ", ".join(name.replace("_", "-") for name in (*PLATFORMS, *PROGRAMS))


def setup(
    platform: str, pair: bool | None, undo: bool, dry_run: bool, yes: bool, **flags: str | None
) -> None:
    """Connect a chat platform: make the app, check its tokens, write .env, and pair with you.

    With the answers as flags it asks nothing.

    Or put Checkback's tools and hooks into Claude Code or Codex, so that it can be woken.
    """
    given = {flag: value for flag, value in flags.items() if value is not None}
    for name, program in PROGRAMS.items():
        if platform.lower().replace("_", "-") in (name, program.command):
            for flag in given:
                raise typer.BadParameter(f"{program.title} has no {_typed(flag)}")
            return set_up_terminal(name, undo=undo, dry_run=dry_run, yes=yes)
    if undo or dry_run:
        raise typer.BadParameter(f"--undo and --dry-run are for {' and '.join(PROGRAMS)}")
    return _set_up_platform(platform, pair, given)


def _set_up_platform(platform: str, pair: bool | None, given: dict[str, str]) -> None:
    chosen = PLATFORMS.get(platform.lower().replace("-", "_"))
    if chosen is None:
        raise typer.BadParameter(f"{platform!r} is not one of {_NAMES}")
    variables = {_flag(chosen, question): question.variable for question in chosen.questions}
    for flag in given.keys() - variables.keys():
        raise typer.BadParameter(f"{chosen.title} has no {_typed(flag)}")
    overriding = dict(os.environ)
    load_env_file()
    if given:
        answers = {variables[flag]: _cleaned(value) for flag, value in given.items()}
        settings = _checked(chosen, answers)
    else:
        answers, settings = _interview(chosen)
    update_env_file(answers)
    say(f"Saved in {ENV_FILE.absolute()}, which only you can read.")
    for name, value in answers.items():
        if overriding.get(name, "") not in ("", value):
            say(f"{name} is also set in this shell, which wins over .env. Unset it.", YELLOW)
    _show_steps("What is left", asyncio.run(_last_steps(chosen, settings)))
    if not given if pair is None else pair:
        raise typer.Exit(asyncio.run(pair_operator(chosen)))
    say("Start `checkback serve` in this folder, or restart it. Then send the bot a direct")
    say("message, and run `checkback pair CODE --operator` with the code that it gives.")


def _interview(platform: Platform[Any]) -> tuple[dict[str, str], PlatformSettings]:
    _show_steps(f"Make the {platform.title} app", platform.steps())
    answers: dict[str, str] = {}
    while True:
        for question in platform.questions:
            if answer := _ask(question):
                answers[question.variable] = answer
        try:
            return answers, _checked(platform, answers)
        except Refused as refusal:
            if not sys.stdin.isatty():
                raise
            say(f"{refusal}\nTry again, or leave with Ctrl-C.", RED)


def _ask(question: Question) -> str:
    known = os.environ.get(question.variable)
    hint = " [Enter keeps the last one]" if known else "" if question.required else " [optional]"
    prompt = f"{question.prompt}{hint}: "
    try:
        if sys.stdin.isatty():
            return _cleaned(getpass.getpass(prompt) if question.secret else input(prompt))
    except EOFError:
        raise typer.Abort from None
    say(prompt)
    # Unbuffered, so that a pairing code further down the pipe stays there.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as pipe:
        return _cleaned(pipe.readline().decode("utf-8-sig", errors="replace"))


def _cleaned(pasted: str) -> str:
    return pasted.strip().strip("\"'").strip()


def _checked(platform: Platform[Any], answers: dict[str, str]) -> PlatformSettings:
    """Tries the answers against the service. A path among them is made absolute."""
    os.environ.update(answers)
    for question in platform.questions:
        if question.required and not os.environ.get(question.variable):
            flag = _typed(_flag(platform, question))
            raise Refused(f"{question.variable} is needed ({flag}). Nothing was written.")
    settings: PlatformSettings = read(platform.settings)
    prefix = settings.model_config["env_prefix"]
    for field, value in settings:
        if isinstance(value, Path) and (variable := f"{prefix}{field}".upper()) in answers:
            os.environ[variable] = answers[variable] = str(value.absolute())
    say(f"Checking with {platform.title}…")
    findings = asyncio.run(_diagnose(platform.name, settings))
    show(platform.title, findings)
    if _blames_the_answers(findings, prefix):
        raise Refused(f"The check with {platform.title} failed. Nothing was written.")
    return settings


def _blames_the_answers(findings: Sequence[Finding], prefix: str) -> bool:
    """Whether the sign-in, which comes first, failed, or a fix names one of our variables."""
    return bool(findings[0].fix) or any(prefix in (finding.fix or "") for finding in findings)


async def _diagnose(name: str, settings: PlatformSettings) -> Sequence[Finding]:
    return await diagnose(name, settings, running=name in (await _served_bridges() or ()))


async def _served_bridges() -> list[str] | None:
    """None if `checkback serve` is not running."""
    async with Client(None) as client:
        with suppress(NotRunning):
            if await client.is_lasting():
                return [b.platform for b in (await client.get(Status, "/api/status")).bridges]
    return None


async def _last_steps(platform: Platform[Any], settings: PlatformSettings) -> Sequence[str]:
    try:
        return await platform.last_steps(settings)
    except DeliveryError as error:
        return [f"{platform.title} has stopped answering ({error}). Run `checkback doctor`."]


def _show_steps(title: str, steps: Sequence[str]) -> None:
    say()
    say(title, BOLD)
    for number, step in enumerate(steps, 1):
        say(f"{number:>2}. {indented(step, 4).lstrip()}")
    say()


def _flag(platform: Platform[Any], question: Question) -> str:
    return question.variable.removeprefix(platform.settings.model_config["env_prefix"]).lower()


def _typed(flag: str) -> str:
    return f"--{flag.replace('_', '-')}"


def _parameters() -> list[inspect.Parameter]:
    """Typer reads a command's signature, and this one has a flag for each platform's question."""
    helps: dict[str, list[str]] = {}
    for platform in PLATFORMS.values():
        for question in platform.questions:
            helps.setdefault(_flag(platform, question), []).append(question.variable)
    pairing = typer.Option(help="End by pairing. The default unless answers are given as flags.")
    options: dict[str, Any] = {"pair": Annotated[bool | None, pairing]}
    for flag, variables in helps.items():
        option = typer.Option(help=f"Sets {' or '.join(variables)}.", rich_help_panel="Answers")
        options[flag] = Annotated[str | None, option]
    switches = {
        "undo": "Take Checkback out of its settings again.",
        "dry_run": "Only show what would change.",
        "yes": "Do not ask before changing them.",
    }
    for flag, text in switches.items():
        switch = typer.Option(_typed(flag), help=text, rich_help_panel="Claude Code and Codex")
        options[flag] = Annotated[bool, switch]
    named = inspect.Parameter.KEYWORD_ONLY
    return [
        inspect.Parameter(
            "platform", named, annotation=Annotated[str, typer.Argument(help=_NAMES)]
        ),
        *(
            inspect.Parameter(n, named, default=False if n in switches else None, annotation=a)
            for n, a in options.items()
        ),
    ]


_PARAMETERS = _parameters()
setup.__signature__ = inspect.Signature(_PARAMETERS)  # type: ignore[attr-defined]
setup.__annotations__ = {parameter.name: parameter.annotation for parameter in _PARAMETERS}
